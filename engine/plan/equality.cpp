#include "plan/equality.h"

#include "core/overloaded.h"

namespace tideline::plan {
namespace {

bool same_op(const Constant& a, const Constant& b) {
    return std::ranges::equal(a.rows, b.rows, [](const BlockPtr& first, const BlockPtr& second) {
        bool is_equal = std::ranges::equal(first->diffs(), second->diffs());
        for (std::size_t row = 0; is_equal && row < first->size(); ++row)
            is_equal = first->row(row) == second->row(row);
        return is_equal;
    });
}
bool same_op(const Scan& a, const Scan& b) {
    return a.object == b.object && a.columns == b.columns;
}
bool same_op(const Map& a, const Map& b) {
    return expr::equal(a.filters, b.filters) && expr::equal(a.outputs, b.outputs);
}
bool same_op(const TemporalFilter& a, const TemporalFilter& b) {
    return expr::equal(*a.condition, *b.condition);
}
bool same_op(const FlatMap& a, const FlatMap& b) {
    return a.kept == b.kept && a.ordinality == b.ordinality &&
           std::ranges::equal(a.calls, b.calls, [](const TableCall& first, const TableCall& second) {
               return first.function == second.function && expr::equal(first.arguments, second.arguments);
           });
}
bool same_op(const Join& a, const Join& b) {
    const auto identity = [](const JoinSide& side) {
        return std::tie(side.index, side.key, side.preserved, side.summed);
    };
    const auto ranges = [](const Join& join) {
        return join.left.lower
                   ? expr::Exprs{join.left.lower, join.left.upper, join.right.lower, join.right.upper}
                   : expr::Exprs();
    };
    return identity(a.left) == identity(b.left) && identity(a.right) == identity(b.right) &&
           expr::equal(ranges(a), ranges(b)) && a.delta == b.delta && a.nulls_match == b.nulls_match &&
           a.outputs == b.outputs && expr::equal(a.filters, b.filters);
}
bool same_op(const Reduce& a, const Reduce& b) {
    return a.key == b.key && a.aggregates == b.aggregates && a.is_distinct == b.is_distinct;
}
bool same_op(const Window& a, const Window& b) {
    return a.key == b.key && a.order == b.order && a.calls == b.calls;
}
bool same_op(const Iterate& a, const Iterate& b) {
    return a.distinct_key == b.distinct_key && a.iteration_limit == b.iteration_limit;
}
template <OneOf<TopK, Exchange, Sessions, AsOfJoin, EmitOnClose> Plain>
bool same_op(const Plain& a, const Plain& b) {
    return a == b;
}
template <OneOf<Union, Repeat, Feedback> Bare>
bool same_op(const Bare& /*a*/, const Bare& /*b*/) {
    return true;
}

}  // namespace

bool is_same(const Node& first, const Node& second) {
    return first.inputs == second.inputs && first.op.index() == second.op.index() &&
           types_of(first.columns) == types_of(second.columns) &&
           std::visit([&]<class Op>(const Op& op) { return same_op(op, std::get<Op>(second.op)); }, first.op);
}

}  // namespace tideline::plan
