#include "sql/optimizer/plan_writer.h"

#include <ranges>

#include "core/overloaded.h"
#include "plan/equality.h"

namespace tideline::sql {
namespace {

/// Whether a second node that is the same would give the same rows, and is worth sharing.
bool can_share(const plan::Node& node) {
    return std::visit(
        Overloaded{
            [](const plan::Map& map) { return !map.is_random(); },
            [](const plan::Join& join) { return !expr::is_any_random(join.filters); },
            // A HOP is shared for the sake of the aggregate above it.
            [](const plan::FlatMap& flat_map) {
                const plan::TableCall& call = flat_map.calls.front();
                return call.function->name == "hop" && !expr::is_any_random(call.arguments);
            },
            [](const OneOf<plan::Scan, plan::TemporalFilter, plan::Reduce, plan::TopK, plan::Window,
                           plan::Sessions, plan::AsOfJoin, plan::EmitOnClose, plan::Union> auto&) {
                return true;
            },
            [](const OneOf<plan::Constant, plan::Repeat, plan::Iterate, plan::Feedback,
                           plan::Exchange> auto&) { return false; },
        },
        node.op);
}

}  // namespace

plan::NodeId PlanWriter::add(plan::Node node) {
    std::vector<plan::NodeId>& siblings = by_inputs_[node.inputs];
    for (const plan::NodeId id : siblings) {
        if (plan::is_same(nodes_[id], node)) return id;
    }
    const auto id = static_cast<plan::NodeId>(nodes_.size());
    if (shares_ && can_share(node)) siblings.push_back(id);
    if (!node.span) node.span = span_;
    nodes_.push_back(std::move(node));
    return id;
}

plan::Plan PlanWriter::finish(plan::NodeId root) && {
    plan::Plan plan;
    std::vector<std::optional<plan::NodeId>> places(nodes_.size());
    std::vector<plan::NodeId> feedbacks;
    const std::function<plan::NodeId(plan::NodeId)> place = [&](plan::NodeId id) {
        // Reading a collection again is free. A shared scan would reach some join before that join's other
        // side, and so have to be stored there.
        const auto* scan = std::get_if<plan::Scan>(&nodes_[id].op);
        if (places[id] && (scan == nullptr || scan->is_index)) return *places[id];
        plan::Node node = nodes_[id];
        if (std::holds_alternative<plan::Feedback>(node.op)) {
            feedbacks.push_back(static_cast<plan::NodeId>(plan.nodes.size()));
        } else {
            for (plan::NodeId& input : std::views::reverse(node.inputs)) input = place(input);
        }
        places[id] = static_cast<plan::NodeId>(plan.nodes.size());
        plan.nodes.push_back(std::move(node));
        return *places[id];
    };
    place(root);
    for (const plan::NodeId feedback : feedbacks) {
        plan::NodeId& loop = plan.nodes[feedback].inputs.front();
        loop = *places[loop];
    }
    return plan;
}

}  // namespace tideline::sql
