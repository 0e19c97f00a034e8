// DROP.

#include "adapter/statements/defining.h"
#include "adapter/statements/object_kinds.h"
#include "core/values/ascii.h"

namespace tideline::adapter {
namespace {

/// What a schema, timeline or cluster holds.
std::vector<ObjectId> members_of(const Coordinator& coordinator, const ast::Drop& statement,
                                 const ast::Name& name) {
    std::vector<ObjectId> members;
    std::vector<std::string> names;
    for (const auto& [id, object] : coordinator.catalog.objects()) {
        const bool is_member =
            (statement.kind == ast::ObjectKind::Schema && object.name.schema == name.name) ||
            (statement.kind == ast::ObjectKind::Timeline && object.timeline == name.name) ||
            (statement.kind == ast::ObjectKind::Cluster && object.cluster == name.name);
        if (!is_member) continue;
        members.push_back(id);
        names.push_back(object.name.to_string());
    }
    if (members.empty() || statement.cascade) return members;
    throw Error(sqlstate::kDependentObjectsExist, "cannot drop {} {} because other objects depend on it",
                kind_name(statement.kind), name.name)
        .with_detail(fmt::format("It holds {}.", fmt::join(names, ", ")))
        .with_hint("Use DROP ... CASCADE to drop the dependent objects too.");
}

void drop_cluster(Coordinator& coordinator, const std::string& name) {
    const ObjectId cluster = coordinator.clusters.get(name).id;
    coordinator.clusters.drop(name);
    coordinator.controller.abandon(cluster,
                                   Error(sqlstate::kUndefinedObject, "cluster \"{}\" was dropped", name));
}

void drop_container(Coordinator& coordinator, ast::ObjectKind kind, const ast::Name& name) {
    // It may have been named twice.
    if (!name_exists(coordinator, kind, name)) return;
    if (kind == ast::ObjectKind::Schema) coordinator.catalog.remove_schema(name.name);
    if (kind == ast::ObjectKind::Timeline) coordinator.drop_timeline(name.name);
    if (kind == ast::ObjectKind::Cluster) drop_cluster(coordinator, name.name);
    if (kind == ast::ObjectKind::Replica)
        coordinator.clusters.drop_replica(coordinator.clusters.get(name.schema), name.name);
}

}  // namespace

void define(Execution& execution, const ast::Drop& statement) {
    Coordinator& coordinator = execution.coordinator;
    execution.tag = "DROP " + ascii::uppered(kind_name(statement.kind));
    std::vector<ObjectId> targets;
    std::vector<ast::Name> containers;
    for (const ast::Name& name : statement.names) {
        if (statement.if_exists && !name_exists(coordinator, statement.kind, name)) {
            execution.emit(Notice{
                fmt::format("{} \"{}\" does not exist, skipping", kind_name(statement.kind), name.name)});
            continue;
        }
        check_changeable(coordinator, statement.kind, name, "dropped");
        if (catalog_kind(statement.kind)) {
            targets.push_back(resolve_object(coordinator.catalog, name).id);
        } else {
            std::ranges::copy(members_of(coordinator, statement, name), std::back_inserter(targets));
            containers.push_back(name);
        }
    }

    const std::vector<ObjectId> doomed = coordinator.catalog.plan_drop(targets, statement.cascade);
    const auto is_older = [&](ObjectId id) { return !execution.session.was_created_here(id); };
    if (!containers.empty() || std::ranges::any_of(doomed, is_older)) check_outside_block(execution, "DROP");
    for (const ObjectId id : doomed) {
        const catalog::Object& object = coordinator.catalog.get(id);
        if (!object.owner && std::ranges::count(targets, id) == 0) {
            execution.emit(Notice{
                fmt::format("drop cascades to {} {}", to_string(object.kind), object.name.to_string())});
        }
        execution.session.transaction().forget(id);
        coordinator.drop(id);
    }
    for (const ast::Name& name : containers) drop_container(coordinator, statement.kind, name);
    coordinator.advance();
}

}  // namespace tideline::adapter
