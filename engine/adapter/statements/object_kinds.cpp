#include "adapter/statements/object_kinds.h"

#include "core/spelling.h"

namespace tideline::adapter {
namespace {

bool is_built_in(const Coordinator& coordinator, ast::ObjectKind kind, const ast::Name& name) {
    switch (kind) {
        case ast::ObjectKind::Schema: return catalog::is_builtin_schema(name.name);
        case ast::ObjectKind::Timeline: return is_builtin_timeline(name.name);
        case ast::ObjectKind::Cluster: return name.name == kMainCluster || name.name == kIntrospectionCluster;
        case ast::ObjectKind::Replica: return name.schema == kIntrospectionCluster;
        default: return resolve_object(coordinator.catalog, name).is_builtin();
    }
}

}  // namespace

std::optional<catalog::Kind> catalog_kind(ast::ObjectKind kind) {
    switch (kind) {
        case ast::ObjectKind::Table: return catalog::Kind::Table;
        case ast::ObjectKind::Source: return catalog::Kind::Source;
        case ast::ObjectKind::View: return catalog::Kind::View;
        case ast::ObjectKind::MaterializedView: return catalog::Kind::MaterializedView;
        case ast::ObjectKind::Index: return catalog::Kind::Index;
        case ast::ObjectKind::Sink: return catalog::Kind::Sink;
        default: return {};
    }
}

std::string_view kind_name(ast::ObjectKind kind) {
    if (const auto of_object = catalog_kind(kind)) return to_string(*of_object);
    if (kind == ast::ObjectKind::Schema) return "schema";
    if (kind == ast::ObjectKind::Timeline) return "timeline";
    return kind == ast::ObjectKind::Cluster ? "cluster" : "cluster replica";
}

bool name_exists(Coordinator& coordinator, ast::ObjectKind kind, const ast::Name& name) {
    if (catalog_kind(kind)) return coordinator.catalog.search(name.schema, name.name) != nullptr;
    if (kind == ast::ObjectKind::Replica) {
        Cluster* cluster = coordinator.clusters.find(name.schema);
        return cluster != nullptr && cluster->find(name.name) != nullptr;
    }
    if (!name.schema.empty()) return false;
    if (kind == ast::ObjectKind::Schema) return coordinator.catalog.schemas().contains(name.name);
    if (kind == ast::ObjectKind::Timeline) return coordinator.timelines.contains(name.name);
    return coordinator.clusters.find(name.name) != nullptr;
}

void check_exists(Coordinator& coordinator, ast::ObjectKind kind, const ast::Name& name) {
    if (catalog_kind(kind)) resolve_object(coordinator.catalog, name, catalog_kind(kind));
    if (name_exists(coordinator, kind, name)) return;
    throw Error(kind == ast::ObjectKind::Schema ? sqlstate::kInvalidSchemaName : sqlstate::kUndefinedObject,
                "{} \"{}\" does not exist", kind_name(kind),
                name.schema.empty() ? name.name : name.schema + "." + name.name)
        .with_hint(kind == ast::ObjectKind::Replica && name.schema.empty()
                       ? "Name its cluster too, as in main.r1."
                       : "")
        .at(name.position);
}

void check_changeable(Coordinator& coordinator, ast::ObjectKind kind, const ast::Name& name,
                      std::string_view verb) {
    check_exists(coordinator, kind, name);
    if (is_built_in(coordinator, kind, name)) {
        throw Error(sqlstate::kInsufficientPrivilege, "{} \"{}\" is built in, and cannot be {}",
                    kind_name(kind), name.name, verb)
            .at(name.position);
    }
    if (kind != ast::ObjectKind::Source) return;
    if (const auto owner = resolve_object(coordinator.catalog, name).owner) {
        throw Error(sqlstate::kDependentObjectsExist, "{} cannot be {} because it is part of a source",
                    name.name, verb)
            .with_hint(fmt::format("Its source is {}.", coordinator.catalog.get(*owner).name.to_string()))
            .at(name.position);
    }
}

const catalog::Object& resolve_object(const catalog::Catalog& catalog, const ast::Name& name,
                                      std::optional<catalog::Kind> kind) {
    try {
        const catalog::Object& object =
            catalog.resolve(name.schema, name.name, kind ? to_string(*kind) : "relation");
        if (!kind || object.kind == kind) return object;
        throw Error(sqlstate::kWrongObjectType, "\"{}\" is not {} {}", name.name,
                    kind == catalog::Kind::Index ? "an" : "a", to_string(*kind))
            .with_hint(fmt::format("Its kind is: {}.", to_string(object.kind)));
    } catch (Error& error) {
        throw std::move(error).at(name.position);
    }
}

void check_timeline_name(const std::string& name, ast::Position position) {
    if (!name.empty() && name != catalog::kIntrospectionTimeline &&
        !name.starts_with(catalog::kOwnTimelinePrefix))
        return;
    throw Error(sqlstate::kInvalidParameterValue, "the timeline name {} is reserved", quote_literal(name))
        .at(position);
}

Ingestion& source_named(const Coordinator& coordinator, const ast::Name& name) {
    const catalog::Object& object = resolve_object(coordinator.catalog, name, catalog::Kind::Source);
    object.check_usable();
    if (const auto source = coordinator.sources.find(object.id); source != coordinator.sources.end())
        return *source->second;
    throw Error(sqlstate::kWrongObjectType, "\"{}\" is {}", name.name,
                object.owner ? "only part of a source" : "built in")
        .with_hint(object.owner ? fmt::format("Name {} instead.",
                                              coordinator.catalog.get(*object.owner).name.to_string())
                                : "")
        .at(name.position);
}

Cluster& users_cluster(Coordinator& coordinator, const std::string& name, ast::Position position) {
    try {
        if (name != kIntrospectionCluster) return coordinator.clusters.get(name);
        throw Error(sqlstate::kInsufficientPrivilege, "cluster \"{}\" is built in, and cannot be changed",
                    name);
    } catch (Error& error) {
        throw std::move(error).at(position);
    }
}

}  // namespace tideline::adapter
