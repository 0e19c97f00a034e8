// The controller's dealings with replicas that come, go and fail.

#include "compute/controller.h"

namespace tideline::compute {

void Controller::add_replica(const ReplicaSpec& spec) {
    const auto on_report = [this, id = spec.id](std::size_t worker, Report report) {
        executors_.owner.post([this, id, worker, report = std::move(report)]() mutable {
            receive(id, worker, std::move(report));
        });
    };
    Replica& replica =
        *replicas_.emplace(spec.id, std::make_shared<Replica>(runtime_, budget_, spec, on_report))
             .first->second;
    for (auto& [id, flow] : flows_) {
        if (flow.request.cluster == spec.cluster) add_run(flow, replica);
    }
}

void Controller::add_run(Flow& flow, Replica& replica) {
    const DataflowSpec& spec = flow.request.spec;
    flow.supplied = upper(flow);
    if (!flow.index && flow.supplied >= spec.until) return;
    const Time as_of = flow.index ? flow.index->since() : std::max(flow.supplied, spec.as_of + 1) - 1;
    Run& run = flow.runs.try_emplace(replica.spec().id, replica, as_of).first->second;
    for (const ObjectId index : spec.plan->indexes()) {
        if (const auto& failure = flows_.at(index).runs.at(replica.spec().id).failure) run.failure = failure;
    }
    waiting_.insert(spec.id);
}

void Controller::drop_replica(ObjectId id) {
    for (auto& [flow_id, flow] : flows_) flow.supplied = upper(flow);
    for (auto& [flow_id, flow] : flows_) flow.runs.erase(id);
    // It may be in the middle of a turn, and has much to free.
    executors_.background.post([replica = std::move(replicas_.extract(id).mapped())] {});
    successors_.erase(id);
    for (const auto& [retiring, successor] : std::map(successors_)) {
        if (successor == id) drop_replica(retiring);
    }
}

void Controller::abandon(ObjectId cluster, const Error& error) {
    for (auto& [id, flow] : flows_) {
        if (flow.request.cluster == cluster) flow.abandonment = error;
    }
    review_failures();
}

void Controller::hand_over(ObjectId id, ObjectId successor) {
    for (auto& [retiring, awaited] : successors_) {
        if (awaited == id) awaited = successor;
    }
    successors_[id] = successor;
}

bool Controller::is_hydrated(ObjectId replica) const {
    return std::ranges::none_of(flows_, [&](const auto& entry) {
        const auto run = entry.second.runs.find(replica);
        return run != entry.second.runs.end() && run->second.is_hydrating();
    });
}

/// An index takes its readers on that replica with it.
void Controller::stop(ObjectId id, ObjectId replica, const Error& error) {
    Flow& flow = flows_.at(id);
    const auto run = flow.runs.find(replica);
    if (run == flow.runs.end() || run->second.failure) return;
    flow.supplied = upper(flow);
    if (const auto readers = readers_.find(id); flow.index && readers != readers_.end()) {
        for (const ObjectId reader : readers->second) stop(reader, replica, error);
    }
    run->second.failure = error;
    run->second.replica->drop(id);
    may_have_failures_ = true;
}

const Error* Controller::obstacle(const Flow& flow) const {
    const Time reached = upper(flow);
    if (reached >= flow.request.spec.until) return nullptr;
    if (flow.abandonment) return &*flow.abandonment;
    const auto has_failed = [](const auto& entry) { return entry.second.failure.has_value(); };
    if (!flow.runs.empty() && std::ranges::all_of(flow.runs, has_failed))
        return &*flow.runs.begin()->second.failure;
    for (const Flow::Input& input : flow.inputs) {
        const auto writer = flows_.find(input.id);
        if (writer != flows_.end() && writer->second.failure && input.trace->upper() <= reached)
            return &*writer->second.failure;
    }
    return nullptr;
}

/// A dataflow has a greater id than those that it reads, so one pass carries a failure all the way down.
void Controller::review_failures() {
    may_have_failures_ = false;
    for (auto& [id, flow] : flows_) {
        may_have_failures_ |= flow.abandonment.has_value();
        for (const auto& [replica, run] : flow.runs) may_have_failures_ |= run.failure.has_value();
        const Error* error = obstacle(flow);
        if (error != nullptr && !flow.failure && flow.request.on_failure) flow.request.on_failure(*error);
        flow.failure = error != nullptr ? std::optional(*error) : std::nullopt;
    }
}

}  // namespace tideline::compute
