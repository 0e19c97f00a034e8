#include "compute/controller.h"

namespace tideline::compute {

/// Stands for an arrangement that lives on each replica.
class Controller::IndexTrace final : public Trace {
public:
    explicit IndexTrace(const Flow& flow)
        : Trace(flow.request.spec.as_of, flow.request.retention), flow_(flow) {}

    using Trace::record;

private:
    void forget(std::size_t /*count*/) override {
        for (const auto& [id, run] : flow_.runs) run.replica->compact(flow_.request.spec.id, since());
    }

    const Flow& flow_;
};

void Controller::create(DataflowRequest request) {
    const ObjectId id = request.spec.id;
    const Time as_of = request.spec.as_of;
    std::vector<Flow::Input> inputs;
    inputs.reserve(request.collections.size());
    for (const auto& [input, collection] : request.collections)
        inputs.push_back({input, collection, collection.get(), collection->hold(as_of, request.description)});
    for (const ObjectId input : request.spec.plan->indexes()) {
        const std::shared_ptr<Trace>& index = flows_.at(input).index;
        inputs.push_back({input, index, nullptr, index->hold(as_of, request.description)});
    }

    const Time supplied = std::max(as_of, request.supplied);
    Flow& flow =
        flows_[id] = {.request = std::move(request), .inputs = std::move(inputs), .supplied = supplied};
    for (const Flow::Input& input : flow.inputs) readers_[input.id].insert(id);
    if (flow.request.spec.index_key) flow.index = std::make_shared<IndexTrace>(flow);
    if (Trace* output = flow.index ? flow.index.get() : flow.request.destination.get())
        output->follow([this, &flow] { return saved_upper(flow); });
    for (const auto& [replica_id, replica] : replicas_) {
        if (replica->spec().cluster == flow.request.cluster) add_run(flow, *replica);
    }
}

void Controller::drop(ObjectId id) {
    Flow& doomed = flows_.at(id);
    doomed.dropped = true;
    set_saved(id, {});
    if (has_readers(id)) return;
    if (doomed.request.destination) doomed.request.destination->follow({});
    const Flow flow = std::move(flows_.extract(id).mapped());
    waiting_.erase(id);
    for (const auto& [replica, run] : flow.runs) {
        if (run.has_started()) run.replica->drop(id);
    }
    for (const Flow::Input& input : flow.inputs) {
        readers_[input.id].erase(id);
        if (!readers_[input.id].empty()) continue;
        readers_.erase(input.id);
        if (const auto writer = flows_.find(input.id); writer != flows_.end() && writer->second.dropped)
            drop(input.id);
    }
}

void Controller::rename(ObjectId id, const std::string& description) {
    Flow& flow = flows_.at(id);
    flow.request.description = description;
    for (Flow::Input& input : flow.inputs) input.hold.rename(description);
}

void Controller::notify(ObjectId input) {
    if (const auto readers = readers_.find(input); readers != readers_.end()) {
        waiting_.insert(readers->second.begin(), readers->second.end());
    }
    if (const auto views = saved_readers_.find(input); views != saved_readers_.end())
        unsaved_.insert(views->second.begin(), views->second.end());
}

Time Controller::next_due(const Flow& flow, const Run& run) {
    if (run.is_working() || run.failure) return kEndOfTime;
    Time due = run.next_time;
    for (const Flow::Input& input : flow.inputs) due = std::min(due, input.trace->next_change(run.completed));
    return due < flow.request.spec.until ? due : kEndOfTime;
}

/// An index counts only as far as this replica has built it.
Time Controller::inputs_upper(const Flow& flow, const Run& run) const {
    if (derivation_depth_++ == 0) ++derivation_;
    Time least = flow.request.spec.until;
    for (const Flow::Input& input : flow.inputs) {
        const Flow* index = input.collection == nullptr ? &flows_.at(input.id) : nullptr;
        least = std::min(least, index != nullptr ? upper(*index, index->runs.at(run.replica->spec().id))
                                                 : input.trace->upper());
    }
    --derivation_depth_;
    return least;
}

Time Controller::upper(const Flow& flow, const Run& run) const {
    if (run.is_working() || run.failure) return run.completed;
    if (derivation_depth_ == 0 || run.remembered_upper.first != derivation_) {
        const Time derived = std::max(run.completed, std::min(next_due(flow, run), inputs_upper(flow, run)));
        run.remembered_upper = {derivation_, derived};
    }
    return run.remembered_upper.second;
}

Time Controller::upper(const Flow& flow) const {
    Time greatest = flow.supplied;
    for (const auto& [replica, run] : flow.runs) greatest = std::max(greatest, upper(flow, run));
    return greatest;
}

const Error* Controller::latest_error(ObjectId id) const {
    const Flow& flow = flows_.at(id);
    const auto furthest =
        std::ranges::max_element(flow.runs, {}, [](const auto& run) { return run.second.completed; });
    if (flow.index && furthest == flow.runs.end()) return nullptr;
    const ErrorCounts& errors =
        flow.index ? furthest->second.index_errors : flow.request.destination->latest_errors();
    return errors.empty() ? nullptr : &errors.first();
}

void Controller::dispatch() {
    for (auto id = waiting_.begin(); id != waiting_.end();) {
        Flow& flow = flows_.at(*id);
        bool still_waits = false;
        for (auto& [replica, run] : flow.runs) still_waits |= !dispatch(flow, run);
        id = still_waits ? std::next(id) : waiting_.erase(id);
    }
    if (may_have_failures_) review_failures();
    for (const auto& [retiring, successor] : std::map(successors_)) {
        if (replicas_.contains(retiring) && is_hydrated(successor)) drop_replica(retiring);
    }
}

/// False if it has work that its inputs do not yet allow.
bool Controller::dispatch(Flow& flow, Run& run) {
    const Time due = next_due(flow, run);
    if (due == kEndOfTime) return true;
    const Time upper = inputs_upper(flow, run);
    if (upper <= due) return false;
    run.completed = due;
    send_work(flow, run, upper);
    return true;
}

void Controller::send_work(const Flow& flow, Run& run, Time upper) {
    const bool is_first = !run.has_started();
    Advance advance{flow.request.spec.id, {}, upper};
    for (const Flow::Input& input : flow.inputs) {
        if (input.collection == nullptr) continue;
        Batch batch = input.collection->read(is_first ? run.as_of + 1 : run.completed, upper);
        if (is_first) {
            batch.deltas.insert(batch.deltas.begin(), input.collection->snapshot(run.as_of));
            batch.lower = run.as_of;
        }
        if (!batch.deltas.empty()) advance.inputs.emplace_back(input.id, std::move(batch));
    }
    if (is_first) {
        for (const auto& [input, contents] : flow.request.snapshots)
            advance.inputs.emplace_back(
                input, Batch{run.as_of, upper, {{run.as_of, contents.blocks, contents.errors}}});
        DataflowSpec spec = flow.request.spec;
        spec.as_of = run.as_of;
        spec.sends_snapshot = run.as_of >= flow.supplied;
        run.probe = run.replica->create(std::move(spec));
    }
    run.replica->advance(std::move(advance));
    run.promised = upper;
}

void Controller::receive(ObjectId replica, std::size_t worker, Report report) {
    const ObjectId id = report.id;
    const auto found = flows_.find(id);
    if (found == flows_.end() || !found->second.runs.contains(replica)) return;
    Run& run = found->second.runs.at(replica);
    if (report.failure) stop(id, replica, *report.failure);
    if (!run.failure) {
        found->second.ages.add(report.ages);
        report = run.merger.add(worker, std::move(report));
        if (found->second.index) {
            for (const Delta& delta : std::exchange(report.output.deltas, {}))
                run.index_errors.add(delta.errors);
        }
        const Time upper = report.output.upper;
        const Time next_time = report.next_time;
        // The output goes first, so that nobody sees the frontier pass updates that have yet to arrive.
        supply(found->second, std::move(report));
        if (flows_.contains(id)) {
            run.completed = std::max(run.completed, upper);
            run.next_time = next_time;
            found->second.supplied = std::max(found->second.supplied, upper);
            waiting_.insert(id);
        }
    }
}

/// Passes on what no other replica has.
void Controller::supply(Flow& flow, Report report) {
    if (report.output.upper <= flow.supplied) return;
    const auto is_known = [&](const auto& change) { return change.time < flow.supplied; };
    std::erase_if(report.changes, is_known);
    std::erase_if(report.output.deltas, is_known);
    report.output.lower = flow.supplied;

    if (!report.changes.empty() || !report.output.deltas.empty()) notify(report.id);
    for (const Trace::Change& change : report.changes) static_cast<IndexTrace&>(*flow.index).record(change);
    if (flow.request.destination) {
        for (Delta& delta : report.output.deltas) flow.request.destination->append(std::move(delta));
    } else if (const auto deliver = flow.request.on_output) {
        deliver(std::move(report.output));
    }
}

Time Controller::next_work(Time from) const {
    Time next = kEndOfTime;
    for (const ObjectId id : waiting_) {
        const Flow& flow = flows_.at(id);
        for (const auto& [replica, run] : flow.runs) {
            if (const Time due = next_due(flow, run); due >= from) next = std::min(next, due);
        }
    }
    return next;
}

void Controller::release_history() {
    for (auto& [id, flow] : flows_) {
        // A new replica or a restart must be able to start it: an index from its own `since`, and others
        // where they stand.
        flow.supplied = upper(flow);
        Time needed = flow.index ? flow.index->since() : std::max<Time>(saved_upper(flow), 1) - 1;
        for (auto& [replica, run] : flow.runs) {
            if (run.failure) continue;
            run.completed = upper(flow, run);
            needed = std::min(needed, std::max(run.completed, run.as_of + 1) - 1);
        }
        for (Flow::Input& input : flow.inputs) input.hold.advance(needed);
    }
}

}  // namespace tideline::compute
