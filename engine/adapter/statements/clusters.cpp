// CREATE CLUSTER, CREATE CLUSTER REPLICA and ALTER CLUSTER.

#include <absl/strings/numbers.h>

#include "adapter/statements/defining.h"
#include "adapter/statements/object_kinds.h"
#include "adapter/statements/options.h"
#include "core/values/ascii.h"

namespace tideline::adapter {
namespace {

constexpr std::size_t kMostReplicas = 16;

Error bad_option(const ast::Option& option, std::string_view wanted) {
    return Error(sqlstate::kInvalidParameterValue, "{} must be {}", ascii::uppered(option.name), wanted)
        .at(option.position);
}

Sizing sizing_option(const ast::Options& options, Sizing sizing) {
    if (const ast::Option* option = find_option(options, "size")) {
        sizing.size = std::ranges::find(kReplicaSizes, ascii::lowered(option->value)) - kReplicaSizes.begin();
        if (sizing.size == kReplicaSizes.size())
            throw bad_option(*option, "'small', 'medium' or 'large', for 1, 2 or 4 workers");
    }
    if (const ast::Option* option = find_option(options, "memory limit")) {
        sizing.memory_limit = parse_memory_size(option->value);
        if (sizing.memory_limit.value_or(0) == 0)
            throw bad_option(*option, "a size such as '512MB' or '4GB'");
    }
    return sizing;
}

void configure(Clusters& clusters, const std::string& name, const ast::Options& options, Sizing sizing,
               std::size_t replicas) {
    check_options(options, {"size", "replication factor", "memory limit"});
    sizing = sizing_option(options, sizing);
    if (const ast::Option* option = find_option(options, "replication factor")) {
        if (!absl::SimpleAtoi(option->value, &replicas) || replicas > kMostReplicas)
            throw bad_option(*option, fmt::format("from 0 to {}", kMostReplicas));
    }
    Cluster& cluster = clusters.find(name) != nullptr ? clusters.get(name) : clusters.add(name, sizing);
    clusters.replicate(cluster, std::min(replicas, cluster.replicas.size()));
    if (sizing != cluster.sizing || find_option(options, "size") != nullptr) clusters.resize(cluster, sizing);
    clusters.replicate(cluster, replicas);
}

}  // namespace

void define(Execution& execution, const ast::CreateCluster& statement) {
    Coordinator& coordinator = execution.coordinator;
    execution.tag = "CREATE CLUSTER";
    const bool exists = coordinator.clusters.find(statement.name.name) != nullptr;
    if (!should_create(execution, statement, "cluster", exists && !statement.or_replace)) return;
    if (exists) users_cluster(coordinator, statement.name.name, statement.name.position);
    configure(coordinator.clusters, statement.name.name, statement.options, {}, 1);
    coordinator.advance();
}

void define(Execution& execution, const ast::AlterCluster& statement) {
    execution.tag = "ALTER CLUSTER";
    check_outside_block(execution, execution.tag);
    const Cluster& cluster =
        users_cluster(execution.coordinator, statement.name.name, statement.name.position);
    configure(execution.coordinator.clusters, statement.name.name, statement.options, cluster.sizing,
              cluster.replicas.size());
    execution.coordinator.advance();
}

void define(Execution& execution, const ast::CreateReplica& statement) {
    Coordinator& coordinator = execution.coordinator;
    execution.tag = "CREATE CLUSTER REPLICA";
    Cluster& cluster = users_cluster(coordinator, statement.name.schema, statement.name.position);
    check_options(statement.options, {"size", "memory limit"});
    const Sizing sizing = sizing_option(statement.options, cluster.sizing);
    Cluster::Replica* existing = cluster.find(statement.name.name);
    if (!should_create(execution, statement, "replica", existing != nullptr && !statement.or_replace)) return;
    if (existing != nullptr) {
        coordinator.clusters.resize(cluster, *existing, sizing);
    } else if (cluster.replicas.size() < kMostReplicas) {
        coordinator.clusters.add_replica(cluster, statement.name.name, sizing);
    } else {
        throw Error(sqlstate::kProgramLimitExceeded, "a cluster can have at most {} replicas", kMostReplicas);
    }
    coordinator.advance();
}

}  // namespace tideline::adapter
