// SHOW.

#include "adapter/ddl/names.h"
#include "adapter/ddl/source_tables.h"
#include "adapter/introspection/introspection.h"
#include "adapter/session/statements.h"
#include "catalog/saved_form.h"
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
    if (statement.kind && object.kind() != catalog_kind(*statement.kind) &&
        !(statement.kind == ast::ObjectKind::Table && is_source_table(catalog, object)))
        return false;
    if (statement.cluster && object.cluster != statement.cluster->name) return false;
    if (!statement.from) return !object.is_builtin();
    if (object.kind() == catalog::Kind::Index &&
        catalog.find<catalog::Namespace>(statement.from->name) == nullptr) {
        return object.owner == resolve_object(catalog, *statement.from).id;
    }
    return object.name.schema == statement.from->name;
}

using Listing = std::pair<Schema, std::vector<Row>>;

Listing list_objects(const Coordinator& coordinator, const catalog::Catalog& catalog,
                     const ast::ShowObjects& statement) {
    if (statement.from && statement.kind != ast::ObjectKind::Index)
        resolve_entry(catalog, ast::ObjectKind::Schema, *statement.from);
    std::vector<Row> rows;
    for (const catalog::Object* object : catalog.objects()) {
        if (!is_listed(catalog, statement, *object)) continue;
        rows.push_back({Value(object->name.to_string()), Value(std::string(to_string(object->kind()))),
                        text_or_null(object->timeline),
                        Value(std::string(to_string(object->volatility.level))),
                        text_or_null(object->cluster), text_or_null(status_of(coordinator, *object).first)});
    }
    std::ranges::sort(rows);
    return {text_columns({"name", "kind", "timeline", "volatility", "cluster", "status"}), std::move(rows)};
}

Listing list_clusters(const catalog::Catalog& catalog) {
    std::vector<Row> rows;
    for (const auto* cluster : catalog.all<catalog::Cluster>()) {
        std::vector<std::string> replicas;
        for (const catalog::Replica* replica : catalog.replicas_of(cluster->name))
            replicas.push_back(fmt::format("{} ({})", replica->name, replica->sizing.size_name()));
        rows.push_back({Value(cluster->name), text_or_null(fmt::to_string(fmt::join(replicas, ", ")))});
    }
    return {text_columns({"name", "replicas"}), std::move(rows)};
}

Listing list_replicas(const Coordinator& coordinator, const catalog::Catalog& catalog,
                      const std::optional<ast::Name>& only) {
    std::vector<Row> rows;
    for (const auto* cluster : catalog.all<catalog::Cluster>()) {
        if (only && only->name != cluster->name) continue;
        for (const catalog::Replica* replica : catalog.replicas_of(cluster->name)) {
            rows.push_back({Value(cluster->name), Value(replica->name), Value(replica->sizing.size_name()),
                            Value(replica_status(coordinator, *replica))});
        }
    }
    return {text_columns({"cluster", "replica", "size", "status"}), std::move(rows)};
}

template <class Named>
Listing list_names(const catalog::Catalog& catalog) {
    std::vector<Row> rows;
    for (const Named* named : catalog.all<Named>()) rows.push_back({Value(named->name)});
    return {text_columns({"name"}), std::move(rows)};
}

Listing listing(const Coordinator& coordinator, const catalog::Catalog& catalog,
                const ast::ShowObjects& statement) {
    if (statement.cluster) resolve_entry(catalog, ast::ObjectKind::Cluster, *statement.cluster);
    if (!statement.kind || catalog_kind(*statement.kind))
        return list_objects(coordinator, catalog, statement);
    if (statement.kind == ast::ObjectKind::Cluster) return list_clusters(catalog);
    if (statement.kind == ast::ObjectKind::Replica)
        return list_replicas(coordinator, catalog, statement.cluster);
    return statement.kind == ast::ObjectKind::Schema ? list_names<catalog::Namespace>(catalog)
                                                     : list_names<catalog::Timeline>(catalog);
}

/// The name, and the statement.
std::pair<std::string, std::string> creation_of(const catalog::Catalog& catalog,
                                                const catalog::Entry& entry) {
    if (const auto* object = std::get_if<catalog::Object>(&entry))
        return {object->name.to_string(), object->definition};
    if (const auto* cluster = std::get_if<catalog::Cluster>(&entry))
        return {cluster->name,
                catalog::cluster_statement(*cluster, catalog.replicas_of(cluster->name).size())};
    const auto [cluster, name] = catalog::key_of(entry).name;
    return {cluster.empty() ? name : cluster + "." + name, catalog::definition_of(entry).sql};
}

}  // namespace

void show(Execution& execution, const ast::ShowObjects& statement) {
    auto [columns, rows] = listing(execution.coordinator, execution.catalog(), statement);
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
    const auto [name, definition] =
        creation_of(execution.catalog(), resolve_entry(execution.catalog(), statement.kind, statement.name));
    execution.send_rows(text_columns({"name", "create_sql"}), {{Value(name), text_or_null(definition)}});
}

void show(Execution& execution, const ast::ShowColumns& statement) {
    const catalog::Object& object = resolve_object(execution.catalog(), statement.relation);
    std::vector<Row> rows;
    for (const Field& column : object.columns) {
        const bool not_null = object.is<catalog::Table>() && object.constraints().not_null[rows.size()];
        rows.push_back({Value(column.name), Value(column.type.name()), Value(Word{!not_null})});
    }
    execution.send_rows({{"name", TypeId::Text}, {"type", TypeId::Text}, {"nullable", TypeId::Boolean}},
                        rows);
}

void show(Execution& execution, const ast::ShowVariable& statement) {
    if (statement.name == "all") {
        std::vector<Row> rows;
        for (const auto& [name, value] : execution.session.settings().all())
            rows.push_back({Value(name), Value(value)});
        execution.send_rows(text_columns({"name", "setting"}), rows);
        return;
    }
    execution.send_rows({{statement.name, TypeId::Text}},
                        {{Value(execution.environment().setting(statement.name))}});
}

}  // namespace tideline::adapter
