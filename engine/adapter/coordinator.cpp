// The coordinator's objects: adding them, reading them and letting them go.

#include "adapter/coordinator.h"

#include "adapter/epsio/attachment.h"
#include "adapter/introspection/introspection.h"
#include "adapter/session.h"
#include "adapter/sinks/delivery.h"
#include "adapter/sources/ingestion.h"
#include "adapter/workspace/workspace.h"

namespace tideline::adapter {
namespace {

/// Saved objects keep their ids, so those up to here are left for what later versions build in.
constexpr ObjectId kLastBuiltinId{1000};

}  // namespace

Retention default_retention(std::string_view timeline) {
    if (timeline == catalog::kSystemTimeline) return {.span = 60'000};
    return {.distinct_times = 1000};
}

Coordinator::Coordinator(Runtime& runtime, Limits limits, Persistence persistence, SourceAdapter adapt_source)
    : runtime(runtime),
      limits(limits),
      adapt_source(std::move(adapt_source)),
      executor_(runtime.start_executor("coordinator")),
      background_(runtime.start_executor("storage")),
      wall_clock_(runtime),
      clock(runtime),
      controller(runtime, memory_budget, {*executor_, *background_}),
      clusters(catalog, controller, limits.replica_bytes),
      drop_cleanups(runtime, *executor_),
      workspace(std::make_unique<Workspace>(*this, std::move(persistence))) {
    controller.on_progress = [this] { advance(); };
    add_timeline(catalog::kSystemTimeline, clock, workspace->earliest_time());
    add_timeline(catalog::kIntrospectionTimeline, wall_clock_, 0);
    introspection = std::make_unique<Introspection>(*this);
    catalog.reserve_ids_through(kLastBuiltinId);
    executor_->post([this] {
        workspace->restore();
        compact();
    });
}

Coordinator::~Coordinator() {
    executor_->stop();
    background_->stop();
    sessions.clear();
    attachment.reset();
    sinks.clear();
}

const std::shared_ptr<storage::Collection>& Coordinator::add_collection(ObjectId id, std::vector<Type> types,
                                                                        Time since, Retention retention) {
    return collections[id] = std::make_shared<storage::Collection>(
               std::move(types), since, retention, storage::Executors{*executor_, *background_});
}

void Coordinator::add_following_collection(const catalog::Object& object, Retention retention) {
    storage::Timeline& times = timeline(object.timeline).times;
    // It was empty before it existed, so transactions that are already reading can read it too.
    const Time since = times.holders().empty() ? times.seal_present() : times.holders().begin()->first;
    workspace->open_collection(object, since, retention).follow([&times] { return times.upper(); });
}

Trace* Coordinator::trace(ObjectId id) const {
    if (const auto stored = collections.find(id); stored != collections.end()) return stored->second.get();
    const auto flow = controller.flows().find(id);
    return flow != controller.flows().end() ? flow->second.index.get() : nullptr;
}

Time Coordinator::write_frontier(ObjectId id) const {
    const auto flow = controller.flows().find(id);
    return std::max(trace(id)->upper(), flow != controller.flows().end() ? flow->second.inherited_upper : 0);
}

Time Coordinator::inputs_frontier(const catalog::Object& object) {
    Time least = kEndOfTime;
    for (const ObjectId input : with_ticker(object.plan->inputs(), *object.plan, object.timeline))
        least = std::min(least, write_frontier(input));
    return least;
}

std::set<ObjectId> Coordinator::upstream_of(std::span<const ObjectId> objects) const {
    std::set<ObjectId> found(objects.begin(), objects.end());
    for (std::vector<ObjectId> open(objects.begin(), objects.end()); !open.empty();) {
        const catalog::Object& object = catalog.get(open.back());
        open.pop_back();
        for (const ObjectId dependency : object.dependencies) {
            if (found.insert(dependency).second) open.push_back(dependency);
        }
    }
    return found;
}

void Coordinator::append(ObjectId id, Delta delta) {
    if (delta.empty()) return;
    collections.at(id)->append(std::move(delta));
    controller.notify(id);
}

std::vector<ObjectId> Coordinator::with_ticker(std::vector<ObjectId> inputs, const plan::Plan& plan,
                                               std::string_view timeline_name) {
    if (plan.follows_time() && is_present_tense(timeline_name))
        inputs.push_back(timeline(timeline_name).ticker);
    return inputs;
}

void Coordinator::supply_inputs(compute::DataflowRequest& request, std::string_view timeline_name) {
    const plan::Plan& plan = *request.spec.plan;
    for (const ObjectId input : with_ticker(plan.collections(), plan, timeline_name)) {
        if (!request.snapshots.contains(input)) request.collections[input] = collections.at(input);
    }
}

void Coordinator::start_dataflow(compute::DataflowRequest request, std::string_view timeline_name) {
    supply_inputs(request, timeline_name);
    controller.create(std::move(request));
    introspection->keep_fresh();
    advance();
}

const storage::Secrets& Coordinator::secrets_of(ObjectId id) const {
    static const storage::Secrets none;
    if (sources.contains(id)) return sources.at(id)->secrets();
    return sinks.contains(id) ? sinks.at(id)->prepared().secrets : none;
}

void Coordinator::drop(ObjectId id) {
    const catalog::Object object = catalog.remove(id);
    for (auto& [reader_id, reader] : readers) {
        if (std::ranges::count(reader.dependencies, id) == 0) continue;
        reader.interrupt(Error(sqlstate::kUndefinedTable, "{} \"{}\" was dropped", to_string(object.kind),
                               object.name.to_string()));
    }
    retire(object);
}

void Coordinator::drop_all(std::vector<ObjectId> ids) {
    std::erase_if(ids, [&](ObjectId id) { return catalog.find(id) == nullptr; });
    for (const ObjectId id : catalog.plan_drop(ids, true)) drop(id);
}

void Coordinator::retire(const catalog::Object& object) {
    const auto stored = collections.extract(object.id);
    if (controller.flows().contains(object.id)) {
        controller.drop(object.id);
    } else if (stored) {
        stored.mapped()->follow([] { return kEndOfTime; });
    }
    if (object.key.unique && catalog.find(*object.owner) != nullptr) {
        auto& keys = catalog.edit(*object.owner).constraints.keys;
        const auto key = std::ranges::find(keys, object.name.name, &catalog::UniqueKey::name);
        tables.at(*object.owner).remove_key(key - keys.begin());
        keys.erase(key);
    }
    tables.erase(object.id);
    if (attachment && attachment->source() == object.id) attachment.reset();
    connectors::DropCleanup cleanup;
    if (const auto source = sources.extract(object.id)) cleanup = source.mapped()->dismiss();
    if (const auto sink = sinks.extract(object.id)) cleanup = sink.mapped()->dismiss();
    if (!workspace->is_restoring()) drop_cleanups.add(std::move(cleanup));
    workspace->forget(object.id);

    const auto shares_timeline = [&](const auto& entry) { return entry.second.timeline == object.timeline; };
    if (object.kind == catalog::Kind::Source && !object.owner &&
        object.timeline.starts_with(catalog::kOwnTimelinePrefix) &&
        std::ranges::none_of(catalog.objects(), shares_timeline)) {
        drop_timeline(object.timeline);
    }
}

ReaderHandle::ReaderHandle(Coordinator& coordinator, compute::DataflowRequest request,
                           std::string_view timeline, Reader reader)
    : coordinator_(coordinator), id_(coordinator.catalog.allocate_id()) {
    request.spec.id = id_;
    request.on_failure = reader.interrupt;
    coordinator.start_dataflow(std::move(request), timeline);
    coordinator.readers[id_] = std::move(reader);
}

ReaderHandle::~ReaderHandle() {
    coordinator_.readers.erase(id_);
    coordinator_.controller.drop(id_);
}

}  // namespace tideline::adapter
