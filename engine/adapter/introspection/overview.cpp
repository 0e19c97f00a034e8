// Describes every object: for the window, and as the rows of the built-in relations.

#include "adapter/introspection/introspection.h"
#include "adapter/session.h"
#include "adapter/sinks/delivery.h"
#include "adapter/sources/ingestion.h"
#include "adapter/workspace/definitions.h"
#include "adapter/workspace/workspace.h"

namespace tideline::adapter {
namespace {

/// Less than this is just the time that the work takes.
constexpr Time kNotableLag = 250;
/// Less than this comes from any quick restart.
constexpr std::int64_t kNotableSkew = 5000;

api::ObjectKind public_kind(catalog::Kind kind) {
    switch (kind) {
        case catalog::Kind::Table: return api::ObjectKind::Table;
        case catalog::Kind::Source: return api::ObjectKind::Source;
        case catalog::Kind::View: return api::ObjectKind::View;
        case catalog::Kind::MaterializedView: return api::ObjectKind::MaterializedView;
        case catalog::Kind::Sink: return api::ObjectKind::Sink;
        case catalog::Kind::Index: break;
    }
    return api::ObjectKind::Index;
}

api::Replica describe_replica(const Coordinator& coordinator, const Cluster::Replica& replica) {
    const compute::Replica& running = coordinator.controller.replica(replica.id);
    api::Replica described{replica.name, std::string(kReplicaSizes.at(replica.sizing.size)),
                           running.spec().workers, running.memory(), running.spec().memory_limit};
    for (const auto& [id, flow] : coordinator.controller.flows()) {
        const auto found = flow.runs.find(replica.id);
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
    if (object.fault) return {"failed", *object.fault};
    if (object.kind == catalog::Kind::View) return {};
    if (const auto source = coordinator.sources.find(object.owner.value_or(object.id));
        object.kind == catalog::Kind::Source && source != coordinator.sources.end()) {
        // One table of a database may be in error while its source runs on.
        const std::string_view status = source->second->status();
        if (object.owner && (status == "running" || status == "starting")) {
            const ErrorCounts& errors = coordinator.collections.at(object.id)->latest_errors();
            if (!errors.empty())
                return {errors.first().state == sqlstate::kCannotConnectNow ? "starting" : "failed",
                        explain_in_line(errors.first())};
        }
        return {std::string(status), source->second->message()};
    }
    if (const auto sink = coordinator.sinks.find(object.id); sink != coordinator.sinks.end()) {
        const Delivery& delivery = *sink->second;
        if (delivery.held_reach() != nullptr) return {"held", std::string(kHeldMessage)};
        if (const auto trouble = delivery.trouble()) return {"stalled", explain_in_line(*trouble)};
        if (!delivery.has_populated())
            return {"starting", delivery.writes_a_table() ? "populating its table" : ""};
        return {"running", delivery.latency()
                               ? fmt::format("the last change was written after {} ms", *delivery.latency())
                               : ""};
    }
    if (!object.plan) return {"running", ""};
    const compute::Flow& flow = coordinator.controller.flows().at(object.id);
    if (flow.failure) {
        const Error failure = name_memory_holders(coordinator, *flow.failure);
        return {"failed", failure.detail.empty() ? failure.message : failure.message + ". " + failure.detail};
    }
    if (const Error* obstacle = coordinator.workspace->obstacle_to(object.id))
        return {"stalled", obstacle->message};
    const Trace& trace = *coordinator.trace(object.id);
    if (flow.runs.empty() && trace.upper() < kEndOfTime)
        return {"stalled", fmt::format("cluster {} has no replica", object.cluster)};
    if (const Error* error = coordinator.controller.latest_error(object.id))
        return {"in error", explain_in_line(*error)};
    return {trace.upper() > trace.since() ? "running" : "starting", ""};
}

std::vector<std::string> warnings_of(const Coordinator& coordinator) {
    std::vector<std::string> warnings = coordinator.workspace->warnings();
    const storage::ClockState clock = coordinator.clock.state();
    if (static_cast<double>(clock.skew) > kNotableSkew * std::max(clock.rate, 1.0)) {
        warnings.emplace_back(
            "the computer's clock was set back, and Tideline's cannot go back, so it runs at half speed "
            "until they "
            "meet; tideline.clock says how far ahead it is");
    }
    return warnings;
}

std::string replica_status(const Coordinator& coordinator, const Cluster::Replica& replica) {
    return coordinator.controller.is_hydrated(replica.id) ? "ready" : "hydrating";
}

std::string name_of(const Coordinator& coordinator, ObjectId id) {
    if (const catalog::Object* object = coordinator.catalog.find(id)) return object->name.to_string();
    const auto flow = coordinator.controller.flows().find(id);
    if (flow == coordinator.controller.flows().end()) return "(dropped)";
    return flow->second.request.description + (flow->second.dropped ? " (old)" : "");
}

api::Timeline describe_timeline(Coordinator& coordinator, const std::string& name) {
    std::optional<Time> furthest;
    bool has_stamps = is_present_tense(name);
    for (const auto& [id, source] : coordinator.sources) {
        if (has_stamps || coordinator.catalog.get(id).timeline != name) continue;
        has_stamps = !source->carries_times();
        if (has_stamps) break;
        const Trace& trace = *coordinator.trace(source->relations().front());
        furthest = std::max(furthest.value_or(0),
                            trace.upper() == kEndOfTime ? trace.last_complete() + 1 : trace.upper());
    }
    if (furthest && !has_stamps) return {name, false, *furthest};
    return {name, true, coordinator.timeline(name).times.upper()};
}

api::Frontiers describe_frontiers(Coordinator& coordinator, ObjectId id, const std::string& timeline,
                                  Time since, Time upper, const std::deque<Trace::Change>& changes) {
    const api::Timeline line = describe_timeline(coordinator, timeline);
    const Time lag = line.now - std::min(line.now, upper);
    // Where the clock does not move time on, standing still is no sign of trouble, but its cause is always of
    // interest.
    const bool waits = !line.unix_milliseconds || lag >= kNotableLag || upper <= since ||
                       (lag > 0 && coordinator.clock.is_frozen());
    std::optional<api::Cause> cause =
        waits && upper < kEndOfTime ? root_cause(coordinator, id) : std::nullopt;
    return {since, upper, lag, cause ? waiting_on(coordinator, *cause) : "", {}, activity_of(changes), cause};
}

api::Object describe_object(Coordinator& coordinator, const catalog::Object& object) {
    auto [status, error] = status_of(coordinator, object);
    api::Object described{static_cast<std::uint64_t>(object.id),
                          object.name.schema,
                          object.name.name,
                          public_kind(object.kind),
                          object.timeline,
                          static_cast<api::Volatility>(object.volatility.level),
                          object.volatility.reason,
                          object.cluster,
                          std::move(status),
                          std::move(error),
                          object.definition};
    described.dependencies = public_ids(object.dependencies);
    for (const Field& column : object.columns) {
        if (object.is_readable()) described.columns.emplace_back(column.name, column.type.name());
    }
    if (coordinator.sinks.contains(object.id))
        described.frontiers = coordinator.sinks.at(object.id)->frontiers();
    if (const Trace* trace = coordinator.trace(object.id)) {
        described.frontiers = describe_frontiers(coordinator, object.id, object.timeline, trace->since(),
                                                 coordinator.write_frontier(object.id), trace->changes());
        Holders holders = trace->holders();
        holders.merge(Holders(coordinator.timeline(object.timeline).times.holders()));
        for (const auto& [time, holder] : holders) described.frontiers->holds.push_back({time, holder});
    }
    return described;
}

api::Overview take_overview(Coordinator& coordinator) {
    api::Overview overview;
    for (const auto& [name, timeline] : coordinator.timelines) {
        if (name == catalog::kIntrospectionTimeline) continue;
        const auto place =
            name == catalog::kSystemTimeline ? overview.timelines.begin() : overview.timelines.end();
        overview.timelines.insert(place, describe_timeline(coordinator, name));
    }
    for (const auto& [id, object] : coordinator.catalog.objects()) {
        if (!object.is_builtin()) overview.objects.push_back(describe_object(coordinator, object));
        if (const std::string* reach = held_reach(coordinator, id)) overview.held.push_back(*reach);
    }
    for (const auto& [id, reader] : coordinator.readers) {
        if (reader.describe) overview.objects.push_back(reader.describe());
    }
    for (const auto& [name, cluster] : coordinator.clusters.all()) {
        if (name == kIntrospectionCluster) continue;
        overview.clusters.push_back({name});
        for (const Cluster::Replica& replica : cluster.replicas)
            overview.clusters.back().replicas.push_back(describe_replica(coordinator, replica));
    }
    overview.queries = coordinator.introspection->queries.describe(coordinator);
    const storage::ClockState clock = coordinator.clock.state();
    overview.clock = {clock.frozen, clock.rate, clock.offset, coordinator.introspection->last_step};
    overview.warnings = warnings_of(coordinator);
    overview.workspace = coordinator.workspace->path();
    for (const auto& [id, session] : coordinator.sessions) {
        if (!session->progress.empty()) overview.loads.push_back({id, session->progress});
    }
    return overview;
}

}  // namespace tideline::adapter
