// Typed scalar expressions. They are immutable, so plans and threads share them freely.
#pragma once

#include <functional>
#include <memory>
#include <span>

#include "core/sql_span.h"
#include "core/type.h"
#include "core/value.h"

namespace tideline::expr {

struct ScalarFunction;
struct Expr;
using ExprPtr = std::shared_ptr<const Expr>;
using Exprs = std::vector<ExprPtr>;

enum class Kind : std::uint8_t {
    Column,
    Literal,
    Parameter,  ///< `$n` in a statement that is being described. It is never evaluated.
    Now,        ///< `mz_now()`
    Watermark,  ///< `current_watermark()` in a maintained query. A temporal filter gives it its value.
    Call,
    // These evaluate an argument only for the rows that need it.
    And,
    Or,
    Case,  ///< Conditions and results in turn, then the result otherwise.
    Coalesce,
    InSet,    ///< `arguments[0] IN (members…)`, comparing bytes.
    ErrorOf,  ///< The message with which its argument fails, or NULL. It never fails itself.
    Try,      ///< Its argument, or NULL where that fails.
};

/// A function that has state of its own, such as a sequence's counter or the catalog. Any thread may call it.
struct Closure {
    std::string name;  ///< Two with the same name give the same results.
    std::function<Value(const Row& arguments)> call;
    bool is_strict = true;
    bool is_volatile = false;
};

struct Expr {
    bool is(Kind other) const { return kind == other; }
    bool is_clock() const { return kind == Kind::Now || kind == Kind::Watermark; }
    /// Whether this calls the function or operator of that name.
    bool calls(std::string_view name) const;

    Kind kind = Kind::Literal;
    Type type;
    Exprs arguments;
    /// A Column's position in its input; or, until a plan is lowered, its id.
    std::uint32_t column = 0;
    Value literal;
    const ScalarFunction* function = nullptr;
    /// Of an InSet; sorted, so any NULL comes last. For a Watermark, the ids of the relations that hold it.
    std::shared_ptr<const std::vector<Value>> members;
    std::shared_ptr<Type> inferred;          ///< Where coercing a Parameter records its type.
    std::shared_ptr<const Closure> closure;  ///< Of a call of one.
    SqlSpanPtr span;  ///< Of a whole condition, which keeps it wherever the optimizer moves it.
};

ExprPtr column(std::uint32_t column, Type type);
ExprPtr literal(Value value, Type type);
ExprPtr null(Type type = {});
ExprPtr boolean(bool value);
ExprPtr bigint(Word value);
ExprPtr now();
/// `ticks_per_ms` is as in `plan::Clock`, and is kept as its literal.
ExprPtr watermark(std::span<const ObjectId> relations, Word ticks_per_ms, Type type);
/// A call with exactly these arguments. `calls.h` chooses among overloads.
ExprPtr apply(const ScalarFunction& function, Exprs arguments, Type result);
ExprPtr apply(Closure closure, Exprs arguments, Type result);
ExprPtr combine(Kind kind, Exprs arguments, Type result);
/// Flattened; true and false respectively when given nothing.
ExprPtr all_of(const Exprs& conditions);
ExprPtr any_of(const Exprs& conditions);
ExprPtr in_set(ExprPtr needle, std::vector<Value> members);
ExprPtr error_of(ExprPtr value);
/// The value, or NULL where it would fail.
ExprPtr null_on_error(const ExprPtr& value);

/// The conditions that `condition` joins with AND.
Exprs conjuncts(const ExprPtr& condition);
bool equal(const Expr& a, const Expr& b);
bool equal(std::span<const ExprPtr> a, std::span<const ExprPtr> b);
bool contains(const Expr& root, const std::function<bool(const Expr&)>& test);
void for_each_column(const Expr& root, const std::function<void(const Expr&)>& visit);

bool can_fail(const Expr& root);
bool can_any_fail(std::span<const ExprPtr> roots);
/// Whether it may differ each time that it is evaluated, as `random()` does.
bool is_random(const Expr& root);
bool is_any_random(std::span<const ExprPtr> roots);
/// Whether it reads `mz_now()` or a watermark.
bool reads_now(const Expr& root);
/// Whether its value is known without a row or a time.
bool is_constant(const Expr& root);

/// Replaces the outermost subexpressions for which `replace` returns non-null.
ExprPtr rewrite(const ExprPtr& root, const std::function<ExprPtr(const ExprPtr&)>& replace);
ExprPtr with_arguments(const ExprPtr& original, Exprs arguments);
ExprPtr with_span(const ExprPtr& original, SqlSpanPtr span);

/// As SQL, for EXPLAIN.
std::string to_string(const Expr& root, const std::function<std::string(std::uint32_t)>& column_name);

}  // namespace tideline::expr
