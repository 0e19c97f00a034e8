// What a scalar, aggregate or set-returning function is. `registry.h` lists them all.
#pragma once

#include <memory>
#include <span>

#include "core/error.h"
#include "core/rows/block.h"
#include "core/values/times/local_zone.h"
#include "expr/expr.h"
#include "expr/signature.h"

namespace tideline::expr {

/// A row that could not be evaluated. Its result is NULL, and the error takes its place as data.
struct RowError {
    std::uint32_t row;
    Error error;
};
using RowErrors = std::vector<RowError>;

struct Argument {
    std::size_t index(std::size_t row) const { return repeated ? 0 : row; }
    Datum datum(std::size_t row) const { return column->datum(index(row)); }

    const Column* column;
    const Type* type;
    /// One value stands for every row. Only bytes are repeated, so that loops over words stay plain.
    bool repeated = false;
};

/// One call of a kernel, which must push exactly `size` values onto the empty `result`.
struct Invocation {
    std::span<const Argument> arguments;
    std::size_t size;
    const Type& result_type;
    Column& result;
    RowErrors& errors;
    const Closure* closure = nullptr;
};

using Kernel = void (*)(const Invocation&);

struct Function {
    std::string name;  ///< Or an operator's symbol.
    Signature signature;
    std::string summary;             ///< One sentence, for the reference.
    const TimeZone* zone = nullptr;  ///< Whoever runs it makes this the `LocalZone`.
};

struct ScalarFunction : Function {
    Kernel kernel = nullptr;
    bool strict = true;    ///< A NULL argument gives NULL.
    bool can_fail = true;  ///< If false, the optimizer may evaluate it on rows that SQL would not.
    bool random = false;
    /// Its only argument's bits are its result, as in integer to bigint.
    bool relabels = false;
    /// Recognises calls that cannot fail though others can, as `x / 2` cannot.
    bool (*is_safe_with)(const Exprs& arguments) = nullptr;
};

/// Numbers a group, densely. An emptied group's number is used again.
using GroupId = std::uint32_t;

/// The running state of an aggregate that can be undone, for all the groups of one operator.
///
/// A result depends only on the multiset of inputs, never on their order or batching. Retracting all
/// that was added restores the initial state. Between results, retractions may come before additions.
class Accumulator {
public:
    virtual ~Accumulator() = default;

    /// Groups below `count` may be used from now on. It never shrinks.
    virtual void resize(std::size_t count) = 0;
    /// Adds `diffs[i]` copies, possibly zero, of row `i` of `arguments` to `groups[i]`.
    virtual void update(std::span<const GroupId> groups, ColumnRefs arguments,
                        std::span<const Diff> diffs) = 0;
    /// Appends one result for each group. An error's row is its group's place in `groups`.
    virtual void results(std::span<const GroupId> groups, Column& out, RowErrors& errors) = 0;
    virtual std::size_t memory() const = 0;
};

/// A whole group, for an aggregate that depends on order. It may be empty.
struct OrderedGroup {
    Chunk rows;  ///< The arguments, in the aggregate's order, each with its positive count.
    std::span<const Type> argument_types;
};

/// Has either `make_accumulator` or `fold`. Only min, max and $any_value have neither: the operator that
/// reduces keeps their inputs in order itself.
struct AggregateFunction : Function {
    std::unique_ptr<Accumulator> (*make_accumulator)() = nullptr;
    Value (*fold)(const OrderedGroup&) = nullptr;
    /// Written `f(direct…) WITHIN GROUP (ORDER BY x)`, whose arguments are `direct…, x`.
    bool within_group = false;
};

/// Yields the rows of a set-returning function, one call after another.
class RowGenerator {
public:
    virtual ~RowGenerator() = default;

    /// The arguments stay valid until the next start. Only this may throw.
    virtual void start(std::span<const Datum> arguments) = 0;
    /// Appends `limit` rows, or fewer once they run out, and says how many.
    virtual std::size_t next(std::span<Column> out, std::size_t limit) = 0;
};

struct TableFunction : Function {
    std::unique_ptr<RowGenerator> (*make_generator)(std::span<const Type> arguments) = nullptr;
};

}  // namespace tideline::expr
