#include "adapter/coordinator/causes.h"

#include <ranges>

#include "adapter/coordinator/sources/ingestion.h"
#include "core/spelling.h"
#include "plan/explain.h"

namespace tideline::adapter {
namespace {

using CauseKind = api::Cause::Kind;

/// The last operator that some worker is in the middle of.
std::string busy_operator(const Coordinator& coordinator, const compute::Run& run) {
    const std::size_t nodes = run.probe.plan->nodes.size();
    std::optional<std::size_t> busiest;
    for (std::size_t i = 0; i < run.probe.gauges->size(); ++i) {
        if ((*run.probe.gauges)[i].is_busy) busiest = std::max(busiest.value_or(0), i % nodes);
    }
    if (!busiest) return {};
    return plan::describe_nodes(*run.probe.plan,
                                [&](ObjectId id) { return name_of(coordinator, id); })[*busiest];
}

/// Nothing if the dataflow only waits for an input.
std::optional<api::Cause> own_cause(const Coordinator& coordinator, ObjectId id, const compute::Flow& flow) {
    const auto object = static_cast<api::Id>(id);
    if (const Error* obstacle = coordinator.workspace().frontiers().obstacle_to(id))
        return api::Cause{CauseKind::Stalled, object, name_of(coordinator, id), obstacle->message};
    if (flow.runs.empty()) {
        const std::string cluster = cluster_name(coordinator.catalog(), flow.request.cluster);
        return api::Cause{
            CauseKind::NoReplica, object, cluster, "",
            fmt::format("ALTER CLUSTER {} SET (REPLICATION FACTOR = 1)", quote_identifier(cluster))};
    }
    // One replica that has caught up is enough.
    const compute::Run* working = nullptr;
    for (const auto& [replica, run] : flow.runs) {
        if (!run.failure && !run.is_working()) return {};
        if (!run.failure) working = &run;
    }
    if (working == nullptr)
        return api::Cause{CauseKind::Failed, object, name_of(coordinator, id),
                          flow.runs.begin()->second.failure->message};
    return api::Cause{CauseKind::Busy, object, name_of(coordinator, id),
                      busy_operator(coordinator, *working)};
}

std::optional<api::Cause> source_cause(const Coordinator& coordinator, const catalog::Object& relation) {
    const catalog::Object& object = coordinator.catalog().get(relation.owner.value_or(relation.id));
    if (coordinator.source(object.id) == nullptr) return {};
    const Ingestion& source = *coordinator.source(object.id);
    api::Cause cause{CauseKind::Loading, static_cast<api::Id>(object.id), object.name.to_string()};
    if (source.is_paused()) {
        cause.kind = CauseKind::Paused;
        cause.fix = fmt::format("ALTER SOURCE {} RESUME", object.name.to_sql());
    } else if (source.is_held() && (source.carries_times() || !source.bookmark().position)) {
        cause.kind = CauseKind::Stalled;
        cause.detail = source.message();
    } else if (source.status() == "stalled" || source.status() == "failed") {
        cause.kind = source.status() == "failed" ? CauseKind::Failed : CauseKind::Stalled;
        cause.detail = source.message();
    } else if (source.carries_times()) {
        cause.kind = CauseKind::NoProgress;
    } else if (source.bookmark().position) {
        return {};
    } else {
        cause.detail = source.message();
    }
    return cause;
}

}  // namespace

std::string name_of(const Coordinator& coordinator, ObjectId id) {
    if (const catalog::Object* object = coordinator.catalog().find(id)) return object->name.to_string();
    const auto flow = coordinator.controller().flows().find(id);
    if (flow == coordinator.controller().flows().end()) return "(dropped)";
    return flow->second.request.description + (flow->second.dropped ? " (old)" : "");
}

std::string cluster_name(const catalog::Catalog& catalog, ObjectId cluster) {
    const auto* entry = std::get_if<catalog::Cluster>(catalog.entry(cluster));
    return entry != nullptr ? entry->name : "";
}

std::optional<api::Cause> root_cause(const Coordinator& coordinator, ObjectId id) {
    const auto& flows = coordinator.controller().flows();
    for (auto flow = flows.find(id); flow != flows.end(); flow = flows.find(id)) {
        if (auto cause = own_cause(coordinator, id, flow->second)) {
            cause->is_old = flow->second.dropped;
            return cause;
        }
        const std::vector<compute::Flow::Input>& inputs = flow->second.inputs;
        if (inputs.empty()) return {};
        id = std::ranges::min_element(inputs, {}, [](const auto& input) { return input.trace->upper(); })->id;
    }
    const catalog::Object* root = coordinator.catalog().find(id);
    return root != nullptr ? source_cause(coordinator, *root) : std::nullopt;
}

bool is_loading(const Coordinator& coordinator, const catalog::Object& object) {
    const auto flow = coordinator.controller().flows().find(object.id);
    if (flow != coordinator.controller().flows().end()) {
        const auto runs = flow->second.runs | std::views::values;
        return !runs.empty() && std::ranges::all_of(runs, &compute::Run::is_hydrating);
    }
    const bool is_committed_source =
        object.is<catalog::Source>() && coordinator.catalog().find(object.id) != nullptr;
    const std::optional<api::Cause> cause =
        is_committed_source ? source_cause(coordinator, object) : std::nullopt;
    return cause && cause->kind == CauseKind::Loading;
}

std::string waiting_on(const Coordinator& coordinator, const api::Cause& cause) {
    const std::string detail = cause.detail.empty() ? "" : ": " + cause.detail;
    switch (cause.kind) {
        case CauseKind::NoReplica: return fmt::format("cluster {}, which has no replica", cause.subject);
        case CauseKind::Failed: return cause.subject + ", which has failed" + detail;
        case CauseKind::Paused: return cause.subject + ", which is paused";
        case CauseKind::Stalled: return cause.subject + ", which has stalled" + detail;
        case CauseKind::Loading: return cause.subject + ", which is reading its initial contents" + detail;
        case CauseKind::NoProgress:
            return cause.subject + ", which has had no progress past its write frontier";
        case CauseKind::Busy: break;
    }
    const ObjectId cluster = coordinator.controller().flows().at(ObjectId{cause.object}).request.cluster;
    return fmt::format("{}, which is busy on cluster {}{}", cause.subject,
                       cluster_name(coordinator.catalog(), cluster), detail);
}

}  // namespace tideline::adapter
