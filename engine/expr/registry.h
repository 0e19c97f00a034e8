// Every function and operator. Calls, completion and the function reference all draw on this one list.
#pragma once

#include <deque>
#include <map>

#include "expr/calls.h"

namespace tideline::expr {

/// The part of a scalar function that is code. `lift.h` makes one from a function of single values.
struct Implementation {
    Implementation safe_with(bool (*test)(const Exprs&)) const { return {kernel, strict, random, test}; }
    Implementation as_random() const { return {kernel, strict, true, is_safe_with}; }

    Kernel kernel = nullptr;
    bool strict = true;
    bool random = false;
    bool (*is_safe_with)(const Exprs&) = nullptr;
};

/// Whether a name is an operator's symbol.
bool is_operator(std::string_view name);

class Registry {
public:
    struct Overloads {
        FunctionKind kind;
        std::vector<const Function*> functions;
    };
    struct Chapter {
        std::string title;
        std::vector<const Function*> functions;  ///< Those that users can call.
    };

    static const Registry& instance();

    const Overloads* find(std::string_view name) const;
    /// The names that users can call, in order, without operators.
    std::vector<std::string> function_names() const;
    const std::vector<Chapter>& chapters() const { return chapters_; }

    // Each of these adds a row. A declaration is a name and a signature (see Signature::parse), and may
    // stand for several: "abs(T) -> T for int4 int8". An empty summary repeats the row before's.

    /// A function with a result for all arguments. The limit on a value's size does not count against it.
    void total(std::string_view declaration, Implementation code, std::string_view summary = {});
    /// A function that throws for some.
    void partial(std::string_view declaration, Implementation code, std::string_view summary = {});
    /// A function that does what the operator with the same parameters does.
    void name_operator(std::string_view declaration, std::string_view symbol);
    void aggregate(std::string_view declaration, const AggregateFunction& code,
                   std::string_view summary = {});
    void table(std::string_view declaration, decltype(TableFunction::make_generator) make,
               std::string_view summary = {});

private:
    Registry();

    void scalar(std::string_view declaration, Implementation code, std::string_view summary, bool can_fail);
    template <class Kind>
    void add(std::deque<Kind>& store, FunctionKind kind, Kind function, std::string_view declaration,
             std::string_view summary);

    std::deque<ScalarFunction> scalars_;
    std::deque<AggregateFunction> aggregates_;
    std::deque<TableFunction> tables_;
    std::map<std::string, Overloads, std::less<>> by_name_;
    std::vector<Chapter> chapters_;
    std::string last_summary_;
};

}  // namespace tideline::expr
