#include "adapter/ddl/names.h"

#include "catalog/saved_form.h"
#include "core/spelling.h"

namespace tideline::adapter {
namespace {

bool is_built_in(const catalog::Entry& entry) {
    const auto* cluster = std::get_if<catalog::Cluster>(&entry);
    return !catalog::is_saved(entry) || (cluster != nullptr && cluster->name == catalog::kMainCluster);
}

}  // namespace

catalog::Name full_name(const ast::Name& name) {
    return {name.schema.empty() ? std::string(catalog::kDefaultSchema) : name.schema, name.name};
}

std::optional<catalog::Kind> catalog_kind(ast::ObjectKind kind) {
    return catalog::kind_named(kind_name(kind));
}

std::string_view kind_name(ast::ObjectKind kind) {
    switch (kind) {
        case ast::ObjectKind::Table: return to_string(catalog::Kind::Table);
        case ast::ObjectKind::Source: return to_string(catalog::Kind::Source);
        case ast::ObjectKind::View: return to_string(catalog::Kind::View);
        case ast::ObjectKind::MaterializedView: return to_string(catalog::Kind::MaterializedView);
        case ast::ObjectKind::Index: return to_string(catalog::Kind::Index);
        case ast::ObjectKind::Sink: return to_string(catalog::Kind::Sink);
        case ast::ObjectKind::Schema: return catalog::Namespace::kKind;
        case ast::ObjectKind::Timeline: return catalog::Timeline::kKind;
        case ast::ObjectKind::Cluster: return catalog::Cluster::kKind;
        case ast::ObjectKind::Replica: break;
    }
    return catalog::Replica::kKind;
}

const catalog::Entry* find_entry(const catalog::Catalog& catalog, ast::ObjectKind kind,
                                 const ast::Name& name) {
    if (!catalog_kind(kind)) return catalog.entry({kind_name(kind), {name.schema, name.name}});
    const catalog::Object* object = catalog.search(name.schema, name.name);
    return object != nullptr ? catalog.entry(object->id) : nullptr;
}

const catalog::Entry& resolve_entry(const catalog::Catalog& catalog, ast::ObjectKind kind,
                                    const ast::Name& name) {
    if (catalog_kind(kind)) resolve_object(catalog, name, catalog_kind(kind));
    if (const catalog::Entry* entry = find_entry(catalog, kind, name)) return *entry;
    throw Error(kind == ast::ObjectKind::Schema ? sqlstate::kInvalidSchemaName : sqlstate::kUndefinedObject,
                "{} \"{}\" does not exist", kind_name(kind),
                name.schema.empty() ? name.name : name.schema + "." + name.name)
        .with_hint(kind == ast::ObjectKind::Replica && name.schema.empty()
                       ? "Name its cluster too, as in main.r1."
                       : "")
        .at(name.position);
}

const catalog::Entry& resolve_changeable(const catalog::Catalog& catalog, ast::ObjectKind kind,
                                         const ast::Name& name, std::string_view verb) {
    const catalog::Entry& entry = resolve_entry(catalog, kind, name);
    if (is_built_in(entry)) {
        throw Error(sqlstate::kInsufficientPrivilege, "{} \"{}\" is built in, and cannot be {}",
                    kind_name(kind), name.name, verb)
            .at(name.position);
    }
    if (const auto* object = std::get_if<catalog::Object>(&entry))
        check_not_a_part(catalog, *object, verb, name.position);
    return entry;
}

void check_not_a_part(const catalog::Catalog& catalog, const catalog::Object& object, std::string_view verb,
                      ast::Position position) {
    if (!object.is_part()) return;
    throw Error(sqlstate::kDependentObjectsExist, "{} cannot be {} because it is part of a {}",
                object.name.name, verb, to_string(object.kind()))
        .with_hint(fmt::format("Its {} is {}.", to_string(object.kind()),
                               catalog.get(*object.owner).name.to_string()))
        .at(position);
}

const catalog::Object& resolve_object(const catalog::Catalog& catalog, const ast::Name& name,
                                      std::optional<catalog::Kind> kind) {
    try {
        const catalog::Object& object =
            catalog.resolve(name.schema, name.name, kind ? to_string(*kind) : "relation");
        if (!kind || object.kind() == kind) return object;
        throw Error(sqlstate::kWrongObjectType, "\"{}\" is not {} {}", name.name,
                    kind == catalog::Kind::Index ? "an" : "a", to_string(*kind))
            .with_hint(fmt::format("Its kind is: {}.", to_string(object.kind())));
    } catch (Error& error) {
        throw std::move(error).at(name.position);
    }
}

const catalog::Object& resolve_bound(const catalog::Catalog& catalog, const ast::Name& name,
                                     catalog::Bindings& bindings) {
    const catalog::Object& object = resolve_object(
        catalog, {catalog::bound_schema(bindings, name.schema, name.name), name.name, name.position});
    object.check_usable();
    if (name.schema.empty()) bindings[name.name] = object.name.schema;
    return object;
}

const catalog::Object& resolve_source(const catalog::Catalog& catalog, const ast::Name& name) {
    const catalog::Object& object = resolve_object(catalog, name, catalog::Kind::Source);
    object.check_usable();
    if (object.is<catalog::Source>()) return object;
    throw Error(sqlstate::kWrongObjectType, "\"{}\" is {}", name.name,
                object.owner ? "only part of a source" : "built in")
        .with_hint(object.owner ? fmt::format("Name {} instead.", catalog.get(*object.owner).name.to_string())
                                : "")
        .at(name.position);
}

const catalog::Cluster& resolve_cluster(const catalog::Catalog& catalog, const std::string& name,
                                        ast::Position position) {
    if (const auto* cluster = catalog.find<catalog::Cluster>(name)) return *cluster;
    std::vector<std::string> known;
    for (const auto* cluster : catalog.all<catalog::Cluster>()) known.push_back(cluster->name);
    throw Error(sqlstate::kUndefinedObject, "cluster \"{}\" does not exist", name)
        .with_hint(suggest_near_misses(name, known))
        .at(position);
}

const catalog::Cluster& users_cluster(const catalog::Catalog& catalog, const std::string& name,
                                      ast::Position position) {
    if (name != catalog::kIntrospectionCluster) return resolve_cluster(catalog, name, position);
    throw Error(sqlstate::kInsufficientPrivilege, "cluster \"{}\" is built in, and cannot be changed", name)
        .at(position);
}

void check_timeline_name(const std::string& name, ast::Position position) {
    if (name == catalog::kSystemTimeline || !catalog::is_builtin_timeline(name)) return;
    throw Error(sqlstate::kInvalidParameterValue, "the timeline name {} is reserved", quote_literal(name))
        .at(position);
}

}  // namespace tideline::adapter
