#include "plan/plan.h"

#include <set>

namespace tideline::plan {
namespace {

constexpr std::array<std::string_view, 11> kWindowFunctionNames{
    "row_number", "rank", "dense_rank",  "percent_rank", "cume_dist", "ntile",
    "lag",        "lead", "first_value", "last_value",   "nth_value"};

}  // namespace

bool Map::is_random() const {
    return expr::is_any_random(filters) || expr::is_any_random(outputs);
}

std::vector<ObjectId> Plan::collections() const {
    std::set<ObjectId> found;
    for (const Node& node : nodes) {
        const auto* scan = std::get_if<Scan>(&node.op);
        if (scan != nullptr && !scan->is_index) found.insert(scan->object);
    }
    return {found.begin(), found.end()};
}

std::vector<ObjectId> Plan::inputs() const {
    std::vector<ObjectId> all = collections();
    std::ranges::copy(indexes(), std::back_inserter(all));
    return all;
}

std::vector<ObjectId> Plan::indexes() const {
    std::set<ObjectId> found;
    for (const Node& node : nodes) {
        if (const auto* scan = std::get_if<Scan>(&node.op)) {
            if (scan->is_index) found.insert(scan->object);
        } else if (const auto* join = std::get_if<Join>(&node.op)) {
            if (join->left.index) found.insert(*join->left.index);
            if (join->right.index) found.insert(*join->right.index);
        }
    }
    return {found.begin(), found.end()};
}

bool Plan::follows_time() const {
    return std::ranges::any_of(nodes, [](const Node& node) {
        const auto* filter = std::get_if<TemporalFilter>(&node.op);
        const auto* closing = std::get_if<EmitOnClose>(&node.op);
        return (filter != nullptr && filter->clock.ticks_per_ms > 0) ||
               (closing != nullptr && closing->clock.ticks_per_ms > 0);
    });
}

/// A Reduce replaces each group's row once. So it is enough that all its columns come through.
bool Plan::is_consolidated() const {
    const auto keeps_every_column = [&](const Map& map, const Node& input) {
        std::set<std::uint32_t> kept;
        for (const expr::ExprPtr& output : map.outputs) {
            if (output->is(expr::Kind::Column)) kept.insert(output->column);
        }
        return kept.size() == input.columns.size() && !map.is_random();
    };
    const Node* node = &nodes.back();
    for (; !std::holds_alternative<Reduce>(node->op); node = &nodes[node->inputs.front()]) {
        const auto* map = std::get_if<Map>(&node->op);
        if (map == nullptr || !keeps_every_column(*map, nodes[node->inputs.front()])) return false;
    }
    return true;
}

std::string_view to_string(WindowFunction function) {
    return function == WindowFunction::Aggregate
               ? ""
               : kWindowFunctionNames.at(static_cast<std::size_t>(function));
}

std::optional<WindowFunction> window_function_named(std::string_view name) {
    const auto* found = std::ranges::find(kWindowFunctionNames, name);
    if (found == kWindowFunctionNames.end()) return {};
    return static_cast<WindowFunction>(found - kWindowFunctionNames.begin());
}

}  // namespace tideline::plan
