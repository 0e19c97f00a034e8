#include "expr/aggregates/running_extremum.h"

#include "expr/aggregates/accumulate.h"

namespace tideline::expr {
namespace {

template <class Beats>
struct ExtremeSoFar {
    void add(ColumnRefs arguments, std::size_t row, Diff diff) {
        const Word value = arguments[0]->word(row);
        if (diff > 0 && (!extreme || Beats()(value, *extreme))) extreme = value;
    }
    std::optional<Word> result() const { return extreme; }

    std::optional<Word> extreme;
};

template <class Beats>
const AggregateFunction* extreme_so_far(const char* name) {
    static const AggregateFunction function{
        {name}, accumulate<ExtremeSoFar<Beats>, &ExtremeSoFar<Beats>::result>().make_accumulator};
    return &function;
}

}  // namespace

const AggregateFunction* running_extremum(const AggregateFunction& function, const Type& type) {
    if (type.physical() != Physical::Word || type.is_float()) return nullptr;
    if (function.name == "min") return extreme_so_far<std::less<>>("min");
    return function.name == "max" ? extreme_so_far<std::greater<>>("max") : nullptr;
}

}  // namespace tideline::expr
