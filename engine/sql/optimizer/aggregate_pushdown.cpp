// Finds the columns of which a plan uses only the sum, so that inner joins can keep totals in place of rows.

#include "sql/optimizer/passes.h"

namespace tideline::sql {
namespace {

/// For each of a node's columns, whether all that reads it only sums it.
using OnlySummed = std::vector<bool>;

void rule_out(const expr::Expr& value, OnlySummed& columns) {
    expr::for_each_column(value, [&](const expr::Expr& column) { columns[column.column] = false; });
}

void rule_out(const plan::Columns& used, OnlySummed& columns) {
    for (const auto column : used) columns[column] = false;
}

void note_uses(const plan::Reduce& reduce, OnlySummed& input) {
    rule_out(reduce.key, input);
    for (const plan::Aggregate& call : reduce.aggregates) {
        if (!call.is_linear()) rule_out(call.arguments, input);
        if (call.filter) input[*call.filter] = false;
        for (const SortKey& key : call.order) input[key.column] = false;
    }
}

void note_uses(const plan::Map& map, const OnlySummed& output, OnlySummed& input) {
    for (const expr::ExprPtr& filter : map.filters) rule_out(*filter, input);
    for (std::size_t i = 0; i < map.outputs.size(); ++i) {
        if (!output[i] || !without_relabels(map.outputs[i])->is(expr::Kind::Column))
            rule_out(*map.outputs[i], input);
    }
}

void sum_within(plan::Join& join, const OnlySummed& output, std::span<OnlySummed* const> inputs) {
    OnlySummed both(join.left.columns.size() + join.right.columns.size(), true);
    for (const expr::ExprPtr& filter : join.filters) rule_out(*filter, both);
    for (std::size_t i = 0; i < join.outputs.size(); ++i) {
        if (!output[i]) both[join.outputs[i]] = false;
    }
    for (plan::JoinSide* side : {&join.left, &join.right}) {
        if (side->index) continue;
        const std::size_t first = side == &join.left ? 0 : join.left.columns.size();
        for (std::uint32_t column = 0; column < side->columns.size(); ++column) {
            const Type& type = side->columns[column].type;
            if (both[first + column] && plan::is_summable(type) &&
                std::ranges::count(side->key, column) == 0) {
                side->summed.push_back(column);
            } else {
                (*inputs.front())[column] = false;
            }
        }
        inputs = inputs.subspan(1);
    }
}

}  // namespace

void push_sums_into_joins(plan::Plan& plan) {
    std::vector<OnlySummed> summed;
    summed.reserve(plan.nodes.size());
    for (const plan::Node& node : plan.nodes)
        summed.emplace_back(node.columns.size(), &node != &plan.nodes.back());

    // A node's readers all come after it, but for a loop's, and a loop sums nothing.
    for (std::size_t id = plan.nodes.size(); id-- > 0;) {
        plan::Node& node = plan.nodes[id];
        std::vector<OnlySummed*> inputs;
        inputs.reserve(node.inputs.size());
        for (const plan::NodeId input : node.inputs) inputs.push_back(&summed[input]);
        auto* join = std::get_if<plan::Join>(&node.op);
        const auto* map = std::get_if<plan::Map>(&node.op);
        if (const auto* reduce = std::get_if<plan::Reduce>(&node.op)) {
            note_uses(*reduce, *inputs.front());
        } else if (map != nullptr && !map->is_random()) {
            note_uses(*map, summed[id], *inputs.front());
        } else if (join != nullptr && join->delta == plan::DeltaStep::None && !join->left.preserved &&
                   !join->left.lower && !join->left.key.empty()) {
            // With no key, rows go to workers by all their columns, and a total would not meet its parts.
            sum_within(*join, summed[id], inputs);
        } else {
            for (OnlySummed* input : inputs) input->assign(input->size(), false);
        }
    }
}

}  // namespace tideline::sql
