// The coordinator's collections and dataflows, and the verbs that only pass on to its parts.

#include "adapter/coordinator/coordinator.h"

#include "adapter/coordinator/event_tables.h"
#include "adapter/coordinator/sinks/delivery.h"
#include "adapter/coordinator/sources/ingestion.h"

namespace tideline::adapter {
namespace {

/// A ticker never has a row. A dataflow that depends on time alone reads it, to have a frontier to follow.
/// Only the two timelines whose times are a clock's have one, and they take the last of the built-in ids.
ObjectId ticker_of(std::string_view timeline) {
    return ObjectId{static_cast<std::uint64_t>(catalog::kLastBuiltinId) -
                    (timeline == catalog::kIntrospectionTimeline ? 1 : 0)};
}

template <class Owners>
auto* pointee_of(const Owners& owners, ObjectId id) {
    const auto found = owners.find(id);
    return found != owners.end() ? found->second.get() : nullptr;
}

}  // namespace

Coordinator::Coordinator(Runtime& runtime, Limits limits, Persistence persistence, SourceAdapter adapt_source)
    : runtime_(runtime),
      limits_(limits),
      adapt_source_(std::move(adapt_source)),
      executor_(start_loop(*this)),
      background_(runtime.start_executor("storage")),
      time_(runtime, *executor_,
            [this] {
                for (const auto& [id, source] : sources_) source->clock_changed();
                for (const auto& [id, retainer] : retainers_) retainer->wake();
            }),
      controller_(runtime, memory_budget_, {*executor_, *background_}),
      replicas_(controller_, limits.replica_bytes, [this] { return allocate_id(); }),
      cleanups_(*this),
      workspace_({runtime, *executor_, time_.clock_, time_.oracle_, controller_,
                  [this](const Error& error) { interrupt_users_readers(error); }},
                 std::move(persistence)) {
    const auto reserve = [&](ObjectId id) { last_id_ = std::max(last_id_, static_cast<std::uint64_t>(id)); };
    for (const catalog::Definition& definition : workspace_.contents().definitions) reserve(definition.id);
    for (const storage::Cleanup& cleanup : workspace_.contents().cleanups) reserve(cleanup.id);
    for (const auto& [id, object] : workspace_.contents().objects) reserve(id);
    time_.seal_past();
    for (const std::string_view timeline : {catalog::kSystemTimeline, catalog::kIntrospectionTimeline})
        add_collection(ticker_of(timeline), {}, 0, {}).follow([&oracle = time_.oracle(timeline)] {
            return oracle.upper();
        });
}

Coordinator::~Coordinator() {
    stop();
    sinks_.clear();
}

void Coordinator::stop() {
    executor_->stop();
    background_->stop();
}

std::size_t Coordinator::history_budget() const {
    const auto* setting = catalog_.find<catalog::Setting>(catalog::Setting::kHistoryBudget);
    return setting != nullptr ? setting->bytes : limits_.history_bytes;
}

Trace* Coordinator::find_trace(ObjectId id) const {
    if (storage::Collection* stored = pointee_of(collections_, id)) return stored;
    const auto flow = controller_.flows().find(id);
    return flow != controller_.flows().end() ? flow->second.index.get() : nullptr;
}

const storage::Collection* Coordinator::collection(ObjectId id) const {
    return pointee_of(collections_, id);
}

const TableState* Coordinator::table(ObjectId id) const {
    const auto found = tables_.find(id);
    return found != tables_.end() ? &found->second : nullptr;
}

const Ingestion* Coordinator::source(ObjectId id) const {
    return pointee_of(sources_, id);
}

const Delivery* Coordinator::sink(ObjectId id) const {
    return pointee_of(sinks_, id);
}

Time Coordinator::write_frontier(ObjectId id) const {
    const auto flow = controller_.flows().find(id);
    return std::max(trace(id)->upper(), flow != controller_.flows().end() ? flow->second.inherited_upper : 0);
}

Time Coordinator::inputs_frontier(const catalog::Object& object) const {
    Time least = kEndOfTime;
    for (const ObjectId input : with_ticker(object.plan()->inputs(), *object.plan(), object.timeline))
        least = std::min(least, write_frontier(input));
    return least;
}

Time Coordinator::earliest_start(const plan::Plan& plan) const {
    Time start = 0;
    for (const ObjectId input : plan.inputs())
        start = std::max({start, trace(input)->since(), workspace_.frontiers().promised_since(input)});
    return start;
}

bool Coordinator::is_resuming_files(const std::string& timeline) const {
    return !time_.is_standing_still() && std::ranges::any_of(resuming_sources_, [&](ObjectId id) {
        return source(id)->status() == "starting" && catalog_.get(id).timeline == timeline;
    });
}

bool Coordinator::is_any_source_catching_up() const {
    return std::ranges::any_of(sources_, [](const auto& source) { return source.second->is_catching_up(); });
}

storage::Collection& Coordinator::add_collection(ObjectId id, std::vector<Type> types, Time since,
                                                 Retention retention) {
    return *(collections_[id] = std::make_shared<storage::Collection>(
                 std::move(types), since, retention, storage::Executors{*executor_, *background_}));
}

/// A source may still have updates for a relation that has been dropped.
void Coordinator::append(ObjectId id, Delta delta) {
    storage::Collection* stored = pointee_of(collections_, id);
    if (stored == nullptr || delta.empty()) return;
    stored->append(std::move(delta));
    controller_.notify(id);
}

std::vector<ObjectId> Coordinator::with_ticker(std::vector<ObjectId> inputs, const plan::Plan& plan,
                                               std::string_view timeline) const {
    if (plan.follows_time() && catalog::is_present_tense(timeline)) inputs.push_back(ticker_of(timeline));
    return inputs;
}

/// Gives the request its collections, but for those that it has snapshots of.
void Coordinator::supply_inputs(compute::DataflowRequest& request, std::string_view timeline) const {
    const plan::Plan& plan = *request.spec.plan;
    for (const ObjectId input : with_ticker(plan.collections(), plan, timeline)) {
        if (!request.snapshots.contains(input)) request.collections[input] = collections_.at(input);
    }
}

void Coordinator::start_dataflow(compute::DataflowRequest request, std::string_view timeline) {
    supply_inputs(request, timeline);
    controller_.create(std::move(request));
    if (timeline == catalog::kIntrospectionTimeline) keep_builtins_fresh();
}

TableMarks* Coordinator::marks_of(ObjectId id) {
    if (tables_.contains(id)) return &tables_.at(id).marks;
    return sequences_.contains(id) ? &sequences_.at(id) : nullptr;
}

std::shared_ptr<Counter> Coordinator::counter(ObjectId holder, std::uint32_t slot) {
    TableMarks* marks = marks_of(holder);
    if (marks == nullptr || (collection(holder) != nullptr && slot >= collection(holder)->types().size()))
        return nullptr;
    std::shared_ptr<Counter>& counter = marks->counters[slot];
    if (!counter) counter = std::make_shared<Counter>();
    return counter;
}

void Coordinator::drive_source(ObjectId id, connectors::ManualCommand command,
                               std::function<void(const Error*)> done) {
    sources_.at(id)->drive(std::move(command), std::move(done));
}

void Coordinator::hasten_sink(ObjectId id, Time time) {
    sinks_.at(id)->hasten(time);
}

Async Coordinator::suspend_sink(ObjectId id) {
    return sinks_.at(id)->stop();
}

void Coordinator::resume_sink(ObjectId id) {
    sinks_.at(id)->start();
}

ReaderHandle::ReaderHandle(Coordinator& coordinator, compute::DataflowRequest request,
                           std::string_view timeline, Reader reader)
    : coordinator_(coordinator), id_(coordinator.allocate_id()) {
    request.spec.id = id_;
    request.on_failure = reader.interrupt;
    coordinator.start_dataflow(std::move(request), timeline);
    coordinator.readers_[id_] = std::move(reader);
}

ReaderHandle::~ReaderHandle() {
    coordinator_.readers_.erase(id_);
    coordinator_.controller_.drop(id_);
}

void ReaderHandle::supersede() const {
    Reader& reader = coordinator_.readers_.at(id_);
    reader = {{}, reader.interrupt};
}

}  // namespace tideline::adapter
