// Describes every object: for the window, and as the rows of the built-in relations.

#include "adapter/coordinator/sinks/delivery.h"
#include "adapter/coordinator/sources/ingestion.h"
#include "adapter/introspection/introspection.h"

namespace tideline::adapter {
namespace {

/// Less than this is just the time that the work takes.
constexpr Time kNotableLag = 250;
/// Less than this comes from any quick restart.
constexpr std::int64_t kNotableSkew = 5000;

/// The status of what a transaction has created, as that transaction sees it.
constexpr const char* kUncommitted = "uncommitted";

api::ObjectKind public_kind(catalog::Kind kind) {
    switch (kind) {
        case catalog::Kind::Table: return api::ObjectKind::Table;
        case catalog::Kind::Source: return api::ObjectKind::Source;
        case catalog::Kind::View: return api::ObjectKind::View;
        case catalog::Kind::MaterializedView: return api::ObjectKind::MaterializedView;
        case catalog::Kind::Sink: return api::ObjectKind::Sink;
        case catalog::Kind::Check: return api::ObjectKind::Check;
        case catalog::Kind::Index:
        case catalog::Kind::Sequence:
        case catalog::Kind::Type:
        case catalog::Kind::Domain:
        case catalog::Kind::Function:
        case catalog::Kind::Aggregate:
        case catalog::Kind::Secret:
        case catalog::Kind::Connection: break;
    }
    return api::ObjectKind::Index;
}

api::Replica describe_replica(const Coordinator& coordinator, const catalog::Replica& replica) {
    const compute::Replica& running = *coordinator.replicas().find(replica);
    api::Replica described{replica.name, replica.sizing.size_name(), running.spec().workers, running.memory(),
                           running.spec().memory_limit};
    for (const auto& [id, flow] : coordinator.controller().flows()) {
        const auto found = flow.runs.find(running.spec().id);
        const bool runs_once = flow.request.spec.until != kEndOfTime;
        if (found == flow.runs.end() || runs_once) continue;
        ++described.dataflows;
        if (!found->second.is_hydrating()) ++described.hydrated;
    }
    return described;
}

}  // namespace

std::vector<api::Id> public_ids(const std::vector<ObjectId>& ids) {
    std::vector<api::Id> numbers;
    numbers.reserve(ids.size());
    for (const ObjectId id : ids) numbers.push_back(static_cast<api::Id>(id));
    return numbers;
}

std::pair<std::string, std::string> status_of(const Coordinator& coordinator, const catalog::Object& object) {
    if (const auto* broken = object.as<catalog::Broken>()) return {"failed", broken->cause};
    if (object.kind() == catalog::Kind::View || is_declaration(object.kind())) return {};
    if (coordinator.catalog().find(object.id) == nullptr) return {kUncommitted, ""};
    if (const Ingestion* source =
            coordinator.source(object.is<catalog::Subsource>() ? *object.owner : object.id)) {
        // One table of a database may be in error while its source runs on.
        const std::string_view status = source->status();
        if (object.owner && (status == "running" || status == "starting")) {
            const ErrorCounts& errors = coordinator.collection(object.id)->latest_errors();
            if (!errors.empty())
                return {errors.first().state == sqlstate::kCannotConnectNow ? "starting" : "failed",
                        explain_in_line(errors.first())};
        }
        return {std::string(status), source->message()};
    }
    if (const auto* sink = object.as<catalog::Sink>()) {
        const Delivery& delivery = *coordinator.sink(object.id);
        if (delivery.is_held()) return {"held", std::string(kHeldMessage)};
        if (const auto trouble = delivery.trouble()) return {"stalled", explain_in_line(*trouble)};
        if (!delivery.has_populated())
            return {"starting", sink->writes_history ? "" : "populating its table"};
        return {"running", delivery.latency()
                               ? fmt::format("the last change was written after {} ms", *delivery.latency())
                               : ""};
    }
    if (!object.is<catalog::Maintained>()) return {"running", ""};
    const compute::Flow& flow = coordinator.controller().flows().at(object.id);
    if (flow.failure) {
        const Error failure = name_memory_holders(coordinator, *flow.failure);
        return {"failed", failure.detail.empty() ? failure.message : failure.message + ". " + failure.detail};
    }
    if (const Error* obstacle = coordinator.workspace().frontiers().obstacle_to(object.id))
        return {"stalled", obstacle->message};
    const Trace& trace = *coordinator.trace(object.id);
    if (flow.runs.empty() && trace.upper() < kEndOfTime)
        return {"stalled", fmt::format("cluster {} has no replica", object.cluster)};
    if (const Error* error = coordinator.controller().latest_error(object.id))
        return {"in error", explain_in_line(*error)};
    return {trace.upper() > trace.since() ? "running" : "starting",
            is_long_past(flow, object.timeline) ? std::string(kLongPastAdvice) : ""};
}

std::vector<std::string> warnings_of(const Coordinator& coordinator) {
    std::vector<std::string> warnings = coordinator.workspace().warnings();
    const storage::ClockState clock = coordinator.clock().state();
    if (static_cast<double>(clock.skew) > kNotableSkew * std::max(clock.rate, 1.0)) {
        warnings.emplace_back(
            "the computer's clock was set back, and Tideline's cannot go back, so it runs at half speed "
            "until they meet; tideline.clock says how far ahead it is");
    }
    return warnings;
}

std::optional<std::string> system_setting(const Coordinator& coordinator, std::string_view name) {
    constexpr std::array kModes{"manual", "running", "wall"};
    if (name == catalog::Setting::kHistoryBudget)
        return fmt::format("{}MB", coordinator.history_budget() >> 20);
    if (name == catalog::Setting::kMemoryBudget)
        return fmt::format("{}MB", coordinator.memory_budget().limit() >> 20);
    if (name == "clock_rate") return fmt::to_string(coordinator.clock().state().rate);
    if (name == "clock") return kModes.at(static_cast<std::size_t>(coordinator.time().mode()));
    return {};
}

std::string replica_status(const Coordinator& coordinator, const catalog::Replica& replica) {
    const compute::Replica* running = coordinator.replicas().find(replica);
    if (running == nullptr) return kUncommitted;
    return coordinator.controller().is_hydrated(running->spec().id) ? "ready" : "hydrating";
}

api::Timeline describe_timeline(const Coordinator& coordinator, const catalog::Catalog& catalog,
                                const std::string& name) {
    api::Timeline on_the_clock{name, true, coordinator.time().oracle(name).upper()};
    if (catalog::is_present_tense(name)) return on_the_clock;
    std::optional<Time> furthest;
    bool has_dates = false;
    for (const catalog::Object* member : catalog.members_of<catalog::Timeline>(name)) {
        const auto* source = member->as<catalog::Source>();
        if (source == nullptr) continue;
        if (!source->carries_times) return on_the_clock;
        has_dates |= member->event_time.is_timeline;
        const Trace* trace = coordinator.trace(member->id);
        const Time upper = trace != nullptr ? trace->upper() : 0;
        furthest = std::max(furthest.value_or(0), upper == kEndOfTime ? trace->last_complete() + 1 : upper);
    }
    return furthest ? api::Timeline{name, has_dates, *furthest, false} : on_the_clock;
}

api::Frontiers describe_frontiers(const Coordinator& coordinator, ObjectId id, const std::string& timeline,
                                  Time since, Time upper, const std::deque<Trace::Change>& changes) {
    const api::Timeline line = describe_timeline(coordinator, coordinator.catalog(), timeline);
    const Time lag = line.now - std::min(line.now, upper);
    // Where the clock does not move time on, standing still is no sign of trouble, but its cause is always of
    // interest.
    const bool waits = !line.follows_clock || lag >= kNotableLag || upper <= since ||
                       (lag > 0 && coordinator.clock().is_frozen());
    std::optional<api::Cause> cause =
        waits && upper < kEndOfTime ? root_cause(coordinator, id) : std::nullopt;
    return {since, upper, lag, cause ? waiting_on(coordinator, *cause) : "", {}, activity_of(changes), cause};
}

api::Object describe_object(const Coordinator& coordinator, const catalog::Object& object) {
    auto [status, error] = status_of(coordinator, object);
    api::Object described{static_cast<std::uint64_t>(object.id),
                          object.name.schema,
                          object.name.name,
                          public_kind(object.kind()),
                          object.timeline,
                          static_cast<api::Volatility>(object.volatility.level),
                          object.volatility.reason,
                          object.cluster,
                          std::move(status),
                          std::move(error),
                          object.definition};
    described.dependencies = public_ids(object.dependencies);
    described.owner = static_cast<api::Id>(object.owner.value_or(ObjectId{}));
    described.comments = object.comments;
    described.is_loading = is_loading(coordinator, object);
    if (const auto* table = object.as<catalog::Table>(); table != nullptr && table->partition) {
        if (const catalog::Object* parent = coordinator.catalog().find(table->partition->parent))
            described.partition_of = static_cast<api::Id>(parent->id);
    }
    describe_event_time(coordinator, object, described);
    if (const CheckMonitor* monitor = coordinator.check(object.id)) described.check = monitor->record();
    for (const Field& column : object.columns) {
        if (object.is_readable()) described.columns.emplace_back(column.name, column.type.name());
    }
    if (const Delivery* sink = coordinator.sink(object.id)) {
        const auto [since, upper] = sink->shown_frontiers();
        described.frontiers = describe_frontiers(coordinator, sink->dataflow().value_or(object.id),
                                                 object.timeline, since, upper, sink->recent_changes());
        if (sink->error()) {
            described.frontiers->waiting_on =
                fmt::format("{}, which has stalled: {}", object.name.to_string(), sink->error()->message);
        }
    }
    if (const Trace* trace = coordinator.trace(object.id)) {
        described.frontiers = describe_frontiers(coordinator, object.id, object.timeline, trace->since(),
                                                 coordinator.write_frontier(object.id), trace->changes());
        Holders holders = trace->holders();
        holders.merge(Holders(coordinator.time().holders(coordinator.catalog().timeline(object.timeline))));
        for (const auto& [time, holder] : holders) described.frontiers->holds.push_back({time, holder});
    }
    return described;
}

api::Overview take_overview(const Coordinator& coordinator, const QueryLog& queries) {
    const catalog::Catalog& catalog = coordinator.catalog();
    api::Overview overview;
    for (const auto* timeline : catalog.all<catalog::Timeline>()) {
        if (timeline->name == catalog::kIntrospectionTimeline) continue;
        const auto place = timeline->name == catalog::kSystemTimeline ? overview.timelines.begin()
                                                                      : overview.timelines.end();
        overview.timelines.insert(place, describe_timeline(coordinator, catalog, timeline->name));
    }
    for (const catalog::Object* object : catalog.objects()) {
        if (is_declaration(object->kind())) {
            overview.declarations.push_back({static_cast<api::Id>(object->id), object->name.schema,
                                             object->name.name, std::string(to_string(object->kind())),
                                             object->definition, status_of(coordinator, *object).second,
                                             object->comments});
        }
        if (object->is_builtin() || is_declaration(object->kind())) continue;
        overview.objects.push_back(describe_object(coordinator, *object));
        if (object->is<catalog::Connector>() && overview.objects.back().status == "held")
            overview.held.push_back(coordinator.workspace().describe_reach(object->definition));
    }
    for (const auto& [id, reader] : coordinator.readers()) {
        if (reader.subscription && reader.subscription->describe)
            overview.objects.push_back(reader.subscription->describe());
    }
    for (const auto* cluster : catalog.all<catalog::Cluster>()) {
        if (cluster->name == catalog::kIntrospectionCluster) continue;
        overview.clusters.push_back({cluster->name});
        for (const catalog::Replica* replica : catalog.replicas_of(cluster->name))
            overview.clusters.back().replicas.push_back(describe_replica(coordinator, *replica));
    }
    overview.queries = queries.describe(coordinator);
    const storage::ClockState clock = coordinator.clock().state();
    overview.clock = {clock.frozen, clock.rate, clock.offset, coordinator.time().last_step()};
    overview.warnings = warnings_of(coordinator);
    overview.workspace = coordinator.workspace().path();
    return overview;
}

}  // namespace tideline::adapter
