// How far a materialized view has got, as a workspace file keeps it.
//
// The file is written only after the view has had work to do. In between, its frontier is derived from its
// stored inputs, in the same way before a crash and after one.

#include "compute/controller.h"

namespace tideline::compute {
namespace {

/// The first time for which `saved` does not vouch.
Time end_of(const Progress& saved, const StoredInputs& stored_inputs) {
    Time end = saved.quiet_until;
    // The view's holds keep every change that it has yet to see out of the inputs' snapshots.
    for (const auto& [id, input] : stored_inputs)
        end = std::min(end, input->next_change(std::max(saved.upper, input->since() + 1)));
    return std::max(saved.upper, end);
}

}  // namespace

Progress Controller::progress(ObjectId view) const {
    const Flow& flow = flows_.at(view);
    std::set<const Flow*> involved = indexes_under(flow.request);
    involved.insert(&flow);
    Progress progress{upper(flow)};
    for (const auto& [replica, own_run] : flow.runs) {
        Time quiet = kEndOfTime;
        for (const Flow* each : involved) {
            const Run& run = each->runs.at(replica);
            quiet = std::min(quiet, run.is_working() || run.failure ? run.completed : next_due(*each, run));
        }
        progress.quiet_until = std::max(progress.quiet_until, quiet);
    }
    return progress;
}

void Controller::set_saved(ObjectId view, std::optional<Progress> saved) {
    Flow& flow = flows_.at(view);
    if (flow.saved.has_value() != saved.has_value()) {
        if (saved) flow.stored_inputs = stored_inputs(flow.request);
        for (const auto& [input, trace] : flow.stored_inputs) {
            std::set<ObjectId>& views = saved_readers_[input];
            saved ? void(views.insert(view)) : void(views.erase(view));
            if (views.empty()) saved_readers_.erase(input);
        }
    }
    flow.saved = saved;
    unsaved_.erase(view);
    if (saved && end_of(*saved, flow.stored_inputs) < kEndOfTime) unsaved_.insert(view);
}

std::vector<ObjectId> Controller::views_ahead_of_saved() const {
    std::vector<ObjectId> views;
    for (const ObjectId id : unsaved_) {
        const Flow& flow = flows_.at(id);
        if (saved_upper(flow) < upper(flow)) views.push_back(id);
    }
    return views;
}

Time Controller::resumption(const DataflowRequest& view, const Progress& saved) const {
    const StoredInputs inputs = stored_inputs(view);
    Time known = end_of(saved, inputs);
    for (const auto& [id, input] : inputs) known = std::min(known, input->upper());
    return std::max(saved.upper, known);
}

Time Controller::saved_upper(const Flow& flow) const {
    return std::min(upper(flow), flow.saved ? end_of(*flow.saved, flow.stored_inputs) : kEndOfTime);
}

std::set<const Flow*> Controller::indexes_under(const DataflowRequest& request) const {
    std::set<const Flow*> found;
    for (std::vector<const DataflowRequest*> open{&request}; !open.empty();) {
        const std::vector<ObjectId> indexes = open.back()->spec.plan->indexes();
        open.pop_back();
        for (const ObjectId id : indexes) {
            const Flow& index = flows_.at(id);
            if (found.insert(&index).second) open.push_back(&index.request);
        }
    }
    return found;
}

StoredInputs Controller::stored_inputs(const DataflowRequest& request) const {
    StoredInputs inputs;
    const auto add = [&](const DataflowRequest& reader) {
        for (const auto& [id, collection] : reader.collections) inputs[id] = collection.get();
    };
    add(request);
    for (const Flow* index : indexes_under(request)) add(index->request);
    return inputs;
}

}  // namespace tideline::compute
