#include "plan/distribution.h"

#include <numeric>

#include "core/overloaded.h"

namespace tideline::plan {
namespace {

using Route = std::optional<Exchange>;

/// An index is spread by its key already, so the other side only has to follow it.
Exchange route_into_join(const Join& join, std::size_t port) {
    const bool is_left = port == 0 && !join.left.index;
    const JoinSide& side = is_left ? join.left : join.right;
    if (!side.key.empty() || join.left.index || join.right.index || join.right.preserved) return {side.key};
    return is_left ? by_whole_row(side.columns) : Exchange{.to_all = true};
}

Exchange route_into_reduce(const Reduce& reduce, const Schema& input) {
    if (!std::ranges::all_of(reduce.aggregates, &Aggregate::is_linear)) return {reduce.key};
    Columns summed;
    for (std::uint32_t column = 0; column < input.size(); ++column) {
        if (is_summable(input[column].type) && std::ranges::count(reduce.key, column) == 0)
            summed.push_back(column);
    }
    return {.key = reduce.key, .summed = summed};
}

/// Nothing if the node can take any row on any worker.
Route route_into(const Node& node, std::size_t port, const Schema& input) {
    return std::visit(
        Overloaded{
            [&](const Join& join) -> Route { return route_into_join(join, port); },
            [&](const Reduce& reduce) -> Route { return route_into_reduce(reduce, input); },
            [](const TopK& top) -> Route {
                return top.key.empty() ? Exchange{.top = top} : Exchange{top.key};
            },
            [](const Window& window) -> Route { return Exchange{window.key}; },
            [&](const OneOf<TemporalFilter, EmitOnClose> auto&) -> Route {
                return port == 0 ? by_whole_row(input) : Exchange{.to_all = true};
            },
            [](const Sessions& sessions) -> Route { return Exchange{sessions.key}; },
            [&](const AsOfJoin& join) -> Route { return Exchange{(port == 0 ? join.left : join.right).key}; },
            [&](const Map& map) { return map.is_random() ? Route(by_whole_row(input)) : std::nullopt; },
            [&](const Iterate& iterate) -> Route {
                return iterate.distinct_key ? Exchange{*iterate.distinct_key} : by_whole_row(input);
            },
            [](const OneOf<Constant, Scan, FlatMap, Union, Repeat, Feedback, Exchange> auto&) {
                return Route();
            },
        },
        node.op);
}

/// An input, as it is or through the exchange with this number among those that follow it.
struct Edge {
    NodeId producer;
    std::optional<NodeId> exchange;
};

}  // namespace

Exchange by_whole_row(const Schema& columns) {
    Exchange exchange{Columns(columns.size())};
    std::iota(exchange.key.begin(), exchange.key.end(), 0);
    return exchange;
}

std::vector<NodeId> original_numbers(const Plan& distributed) {
    const auto is_exchange = [](const Node& node) { return std::holds_alternative<Exchange>(node.op); };
    NodeId original = 0;
    auto added = static_cast<NodeId>(std::ranges::count_if(distributed.nodes, std::not_fn(is_exchange)));
    std::vector<NodeId> numbers;
    numbers.reserve(distributed.nodes.size());
    for (const Node& node : distributed.nodes) numbers.push_back(is_exchange(node) ? added++ : original++);
    return numbers;
}

Plan distribute(const Plan& plan, const std::optional<Exchange>& result) {
    std::vector<std::vector<Exchange>> following(plan.nodes.size());
    std::vector<std::vector<Edge>> edges(plan.nodes.size());
    for (NodeId id = 0; id < plan.nodes.size(); ++id) {
        for (const NodeId input : plan.nodes[id].inputs) {
            const Route route = route_into(plan.nodes[id], edges[id].size(), plan.nodes[input].columns);
            Edge& edge = edges[id].emplace_back(Edge{input, {}});
            if (!route) continue;
            std::vector<Exchange>& known = following[input];
            edge.exchange = std::ranges::find(known, *route) - known.begin();
            if (edge.exchange == known.size()) known.push_back(*route);
        }
    }
    if (result) following.back().push_back(*result);

    // An exchange comes straight after its input, so that one side of a join is whole before the other
    // starts.
    std::vector<NodeId> moved{0};
    for (const auto& exchanges : following) moved.push_back(moved.back() + 1 + exchanges.size());
    Plan spread;
    for (NodeId id = 0; id < plan.nodes.size(); ++id) {
        Node& node = spread.nodes.emplace_back(plan.nodes[id]);
        node.inputs.clear();
        for (const auto& [producer, exchange] : edges[id])
            node.inputs.push_back(moved[producer] + (exchange ? *exchange + 1 : 0));
        for (const Exchange& exchange : following[id])
            spread.nodes.push_back({exchange, {moved[id]}, plan.nodes[id].columns, plan.nodes[id].span});
    }
    return spread;
}

}  // namespace tideline::plan
