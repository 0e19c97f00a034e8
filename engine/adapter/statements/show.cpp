// SHOW.

#include "adapter/introspection/introspection.h"
#include "adapter/statements/object_kinds.h"
#include "adapter/workspace/definitions.h"
#include "expr/calls.h"
#include "expr/evaluator.h"

namespace tideline::adapter {
namespace {

Schema text_columns(std::initializer_list<const char*> names) {
    Schema columns;
    for (const char* name : names) columns.push_back({name, TypeId::Text});
    return columns;
}

bool is_listed(const catalog::Catalog& catalog, const ast::ShowObjects& statement,
               const catalog::Object& object) {
    if (statement.kind && object.kind != catalog_kind(*statement.kind)) return false;
    if (statement.cluster && object.cluster != statement.cluster->name) return false;
    if (!statement.from) return !object.is_builtin();
    if (object.kind == catalog::Kind::Index && !catalog.schemas().contains(statement.from->name)) {
        return object.owner == resolve_object(catalog, *statement.from).id;
    }
    return object.name.schema == statement.from->name;
}

using Listing = std::pair<Schema, std::vector<Row>>;

Listing list_objects(Coordinator& coordinator, const ast::ShowObjects& statement) {
    if (statement.from && statement.kind != ast::ObjectKind::Index)
        check_exists(coordinator, ast::ObjectKind::Schema, *statement.from);
    std::vector<Row> rows;
    for (const auto& [id, object] : coordinator.catalog.objects()) {
        if (!is_listed(coordinator.catalog, statement, object)) continue;
        rows.push_back({Value(object.name.to_string()), Value(std::string(to_string(object.kind))),
                        text_or_null(object.timeline), Value(std::string(to_string(object.volatility.level))),
                        text_or_null(object.cluster), text_or_null(status_of(coordinator, object).first)});
    }
    std::ranges::sort(rows);
    return {text_columns({"name", "kind", "timeline", "volatility", "cluster", "status"}), std::move(rows)};
}

Listing list_clusters(const Coordinator& coordinator) {
    std::vector<Row> rows;
    for (const auto& [name, cluster] : coordinator.clusters.all()) {
        std::vector<std::string> replicas;
        replicas.reserve(cluster.replicas.size());
        for (const Cluster::Replica& replica : cluster.replicas)
            replicas.push_back(fmt::format("{} ({})", replica.name, kReplicaSizes.at(replica.sizing.size)));
        rows.push_back({Value(name), text_or_null(fmt::to_string(fmt::join(replicas, ", ")))});
    }
    return {text_columns({"name", "replicas"}), std::move(rows)};
}

Listing list_replicas(const Coordinator& coordinator, const std::optional<ast::Name>& only) {
    std::vector<Row> rows;
    for (const auto& [name, cluster] : coordinator.clusters.all()) {
        if (only && only->name != name) continue;
        for (const Cluster::Replica& replica : cluster.replicas) {
            rows.push_back({Value(name), Value(replica.name),
                            Value(std::string(kReplicaSizes.at(replica.sizing.size))),
                            Value(replica_status(coordinator, replica))});
        }
    }
    return {text_columns({"cluster", "replica", "size", "status"}), std::move(rows)};
}

Listing listing(Coordinator& coordinator, const ast::ShowObjects& statement) {
    if (statement.cluster) check_exists(coordinator, ast::ObjectKind::Cluster, *statement.cluster);
    if (!statement.kind || catalog_kind(*statement.kind)) return list_objects(coordinator, statement);
    if (statement.kind == ast::ObjectKind::Cluster) return list_clusters(coordinator);
    if (statement.kind == ast::ObjectKind::Replica) return list_replicas(coordinator, statement.cluster);
    std::vector<Row> rows;
    if (statement.kind == ast::ObjectKind::Schema) {
        for (const std::string& name : coordinator.catalog.schemas()) rows.push_back({Value(name)});
    } else {
        for (const auto& [name, timeline] : coordinator.timelines) rows.push_back({Value(name)});
    }
    return {text_columns({"name"}), std::move(rows)};
}

/// The name, and the statement.
std::pair<std::string, std::string> creation_of(Coordinator& coordinator, ast::ObjectKind kind,
                                                const ast::Name& name) {
    check_exists(coordinator, kind, name);
    if (kind == ast::ObjectKind::Schema) return {name.name, schema_definition(name.name)};
    if (kind == ast::ObjectKind::Timeline) return {name.name, timeline_definition(name.name)};
    if (kind == ast::ObjectKind::Replica)
        return {name.schema + "." + name.name,
                replica_definition(name.schema, *coordinator.clusters.get(name.schema).find(name.name))};
    if (kind == ast::ObjectKind::Cluster) {
        const Cluster& cluster = coordinator.clusters.get(name.name);
        return {name.name, cluster_definition(name.name, cluster.sizing, cluster.replicas.size())};
    }
    const catalog::Object& object = resolve_object(coordinator.catalog, name);
    return {object.name.to_string(), object.definition};
}

}  // namespace

void show(Execution& execution, const ast::ShowObjects& statement) {
    auto [columns, rows] = listing(execution.coordinator, statement);
    if (statement.like) {
        const expr::ExprPtr pattern = expr::literal(Value(*statement.like), TypeId::Text);
        std::erase_if(rows, [&](const Row& row) {
            return expr::evaluate_row(expr::call("~~", {expr::literal(row.front(), TypeId::Text), pattern}))
                       .word() == 0;
        });
    }
    execution.send_rows(columns, rows);
}

void show(Execution& execution, const ast::ShowCreate& statement) {
    const auto [name, definition] = creation_of(execution.coordinator, statement.kind, statement.name);
    execution.send_rows(text_columns({"name", "create_sql"}), {{Value(name), text_or_null(definition)}});
}

void show(Execution& execution, const ast::ShowColumns& statement) {
    const catalog::Object& object = resolve_object(execution.coordinator.catalog, statement.relation);
    std::vector<Row> rows;
    for (const Field& column : object.columns) {
        const bool not_null = object.kind == catalog::Kind::Table && object.constraints.not_null[rows.size()];
        rows.push_back({Value(column.name), Value(column.type.name()), Value(Word{!not_null})});
    }
    execution.send_rows({{"name", TypeId::Text}, {"type", TypeId::Text}, {"nullable", TypeId::Boolean}},
                        rows);
}

void show(Execution& execution, const ast::ShowVariable& statement) {
    if (statement.name == "all") {
        std::vector<Row> rows;
        for (const auto& [name, value] : execution.session.settings.all())
            rows.push_back({Value(name), Value(value)});
        execution.send_rows(text_columns({"name", "setting"}), rows);
        return;
    }
    execution.send_rows({{statement.name, TypeId::Text}}, {{Value(execution.setting(statement.name))}});
}

}  // namespace tideline::adapter
