// The part of a dataflow that only a worker with peers needs. lockstep.h gives the idea.

#include "compute/dataflow.h"
#include "plan/distribution.h"

namespace tideline::compute {

DataflowSpec distribute(DataflowSpec spec) {
    std::optional<plan::Exchange> result;
    if (spec.index_key) {
        result = {*spec.index_key};
    } else if (!spec.order.empty()) {
        result.emplace();  // One worker sorts it.
    } else if (!spec.plan->is_consolidated()) {
        result = plan::by_whole_row(spec.plan->columns());
    }
    spec.plan = std::make_shared<plan::Plan>(plan::distribute(*spec.plan, result));
    return spec;
}

bool Dataflow::is_at_barrier() const {
    return is_congested() || (stack_.empty() && (awake_.empty() || awake_.top() >= barrier_));
}

Position Dataflow::next_position() const {
    if (!in_step_) return {std::min(next_time(), target_)};
    if (awake_.empty()) return {step_.time};
    return {step_.time, awake_.top(), vertices_[awake_.top()].op->stage()};
}

plan::NodeId Dataflow::barrier_from(plan::NodeId node) const {
    const std::vector<plan::Node>& nodes = spec_.plan->nodes;
    while (node < nodes.size() && vertices_[node].channel == nullptr &&
           !std::holds_alternative<plan::Iterate>(nodes[node].op)) {
        ++node;
    }
    return node;
}

/// False if there is nothing to do for now.
bool Dataflow::pass_barrier() {
    if (upper_ == target_) return false;
    if (!lockstep_.has_voted()) {
        const auto congested = is_congested() ? std::optional(congestion_.back().exchange) : std::nullopt;
        lockstep_.vote({next_position(), target_, congested},
                       in_step_ ? std::exchange(step_.errors, {}) : ErrorCounts());
    }
    const std::optional<Vote> agreed = lockstep_.tally(step_.errors);
    if (!agreed) return false;
    for (const auto& [exchange, channel] : lockstep_.channels()) {
        if (!channel.arrived.empty()) wake(exchange);
    }

    if (const auto exchange = agreed->congested) {
        if (is_congested() && congestion_.back().exchange == exchange) congestion_.pop_back();
        stack_.push_back({*exchange, vertices_[*exchange].op->complete(step_)});
    } else if (!in_step_) {
        barrier_ = barrier_from(0);
        begin_step(agreed->next.time, agreed->target);
    } else if (agreed->next.node == kNoNode) {
        end_step();
    } else {
        // An iteration wakes earlier nodes again.
        const bool loops = std::holds_alternative<plan::Iterate>(spec_.plan->nodes[agreed->next.node].op);
        barrier_ = loops ? 0 : barrier_from(agreed->next.node + 1);
        if (next_position() == agreed->next) complete_next();
    }
    return true;
}

}  // namespace tideline::compute
