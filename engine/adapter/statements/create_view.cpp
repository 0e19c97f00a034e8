// Views, materialized views and indexes: the objects that are defined by a query.

#include "adapter/statements/defining.h"
#include "adapter/statements/object_kinds.h"
#include "adapter/statements/options.h"
#include "adapter/statements/reading.h"
#include "adapter/workspace/workspace.h"
#include "catalog/inheritance.h"

namespace tideline::adapter {
namespace {

std::string resolve_cluster(const Execution& execution, const std::optional<ast::Name>& name) {
    std::string chosen = name ? name->name : execution.session.settings.cluster();
    if (chosen != kIntrospectionCluster)
        users_cluster(execution.coordinator, chosen, name ? name->position : ast::Position());
    return chosen;
}

/// A restart must find the object reading no more than it did, so the session has no say in that.
sql::Environment stored_environment(const Execution& execution, const catalog::Object& object) {
    sql::Environment environment = indexed_environment(execution, object.cluster, {});
    environment.parameters = {};
    environment.maintained = object.kind != catalog::Kind::View;
    environment.must_expand = {};
    environment.can_use_index = [is_usable = environment.can_use_index, name = object.name,
                                 &workspace =
                                     *execution.coordinator.workspace](const catalog::Object& index) {
        return is_usable(index) && workspace.may_read(name, index.id);
    };
    return environment;
}

/// Gives the object its id, and what it takes from its dependencies.
void inherit(Coordinator& coordinator, catalog::Object& object, const plan::Plan* plan) {
    object.id = coordinator.workspace->id_for(object.name);
    object.timeline = catalog::timeline_of(coordinator.catalog, object.dependencies);
    if (object.timeline.empty() && plan != nullptr && plan->follows_time())
        object.timeline = catalog::kSystemTimeline;
    if (object.timeline == catalog::kIntrospectionTimeline && plan != nullptr)
        object.cluster = kIntrospectionCluster;
    else if (object.cluster == kIntrospectionCluster)
        users_cluster(coordinator, object.cluster, {});
    object.volatility =
        catalog::inherited_volatility(coordinator.catalog, object.name.to_string(), object.dependencies);
}

/// It starts now on the system timeline, and elsewhere as early as its inputs can be read. An index that is
/// being restored gets back the history that it had.
compute::DataflowRequest request_for(Coordinator& coordinator, const catalog::Object& object,
                                     const Retention& retention) {
    Time as_of = 0;
    if (coordinator.workspace->is_restoring() && object.kind == catalog::Kind::Index) {
        as_of = coordinator.workspace->saved_bookmark(object.id).since.value_or(0);
    } else if (object.timeline == catalog::kSystemTimeline) {
        as_of = coordinator.timeline(object.timeline).times.seal_present();
    }
    for (const ObjectId input : object.plan->inputs())
        as_of = std::max(as_of, coordinator.trace(input)->since());
    return {.spec = {.id = object.id, .plan = object.plan, .as_of = as_of},
            .cluster = coordinator.clusters.get(object.cluster).id,
            .description = object.name.to_string(),
            .retention = retention};
}

/// A saved one goes on from where it stood, if its inputs still can. Its first output then mends any row
/// that an earlier version of the program got wrong.
void start_view(Coordinator& coordinator, const catalog::Object& view, const Retention& retention) {
    Workspace& workspace = *coordinator.workspace;
    const std::optional<Time> resumption = workspace.resumption_of(view);
    compute::DataflowRequest request = request_for(coordinator, view, retention);
    request.spec.as_of = resumption.value_or(request.spec.as_of);
    request.baseline = workspace.open_collection(view, request.spec.as_of, retention).latest();
    request.destination = coordinator.collections.at(view.id);
    coordinator.start_dataflow(std::move(request), view.timeline);
    if (resumption) workspace.watch_view(view.id, *resumption);
}

Schema named_columns(Schema columns, const std::vector<std::string>& names) {
    if (names.size() > columns.size())
        throw Error(sqlstate::kSyntaxError, "more column names were given than the query has columns");
    for (std::size_t i = 0; i < names.size(); ++i) columns[i].name = names[i];
    for (const Field& column : columns) {
        if (std::ranges::count(columns, column.name, &Field::name) == 1) continue;
        throw Error(sqlstate::kDuplicateColumn, "column \"{}\" specified more than once", column.name)
            .with_hint("Rename one with AS.");
    }
    return columns;
}

void enforce_uniqueness(Execution& execution, const catalog::Object& table, const catalog::Object& index,
                        const ast::CreateIndex& statement) {
    Coordinator& coordinator = execution.coordinator;
    if (!coordinator.tables.contains(table.id))
        throw Error(sqlstate::kWrongObjectType, "only a table can have a unique index");
    if (execution.session.transaction().affects(table)) {
        throw Error(sqlstate::kActiveTransaction,
                    "a unique index cannot be created on a table that this transaction has written");
    }
    std::vector<ast::Name> names;
    for (const ast::ExprPtr& part : statement.key.value_or(ast::Exprs{})) {
        const auto* column = part->as<ast::ColumnRef>();
        if (column == nullptr || column->star)
            throw unsupported("a unique index on an expression").at(part->position);
        names.push_back({"", column->names.back(), part->position});
    }
    if (std::ranges::count(table.constraints.keys, index.name.name, &catalog::UniqueKey::name) > 0) {
        throw Error(sqlstate::kDuplicateTable, "relation \"{}\" already exists", index.name.name);
    }
    const catalog::UniqueKey key{index.name.name, sql::resolve_columns(table.columns, names)};
    coordinator.tables.at(table.id).add_key(key, table.columns,
                                            coordinator.collections.at(table.id)->latest());
    coordinator.catalog.edit(table.id).constraints.keys.push_back(key);
}

void create_view(Execution& execution, const ast::CreateView& statement) {
    Coordinator& coordinator = execution.coordinator;
    std::vector<std::string> options{"timezone"};
    if (statement.materialized) options.emplace_back("retain history");
    check_options(statement.options, options);

    catalog::Object view{
        .name = full_name(statement.name),
        .kind = statement.materialized ? catalog::Kind::MaterializedView : catalog::Kind::View};
    if (statement.materialized) view.cluster = resolve_cluster(execution, statement.cluster);
    sql::Environment environment = stored_environment(execution, view);
    view.time_zone = time_zone_option(statement.options);
    sql::PlannedQuery query;
    if (const LocalZone zone(view.time_zone); statement.materialized) {
        query = sql::plan_query(*statement.query, environment);
    } else {
        static_cast<sql::Description&>(query) = sql::describe_query(*statement.query, environment);
    }
    view.columns = named_columns(query.columns, statement.columns);
    view.dependencies = query.dependencies;
    view.query = statement.query;
    view.plan = query.plan;
    inherit(coordinator, view, query.plan.get());
    const Retention retention = retention_option(statement.options, view.timeline);
    const catalog::Object& added = add_object(execution, std::move(view));
    if (statement.materialized) start_view(coordinator, added, retention);
}

}  // namespace

void define(Execution& execution, const ast::CreateView& statement) {
    execution.tag = statement.materialized ? "CREATE MATERIALIZED VIEW" : "CREATE VIEW";
    if (should_create(execution, statement,
                      statement.materialized ? catalog::Kind::MaterializedView : catalog::Kind::View))
        create_or_replace(execution, full_name(statement.name), [&] { create_view(execution, statement); });
}

Async define(Execution& execution, const ast::CreateIndex& statement) {
    Coordinator& coordinator = execution.coordinator;
    execution.tag = "CREATE INDEX";
    // A key is checked against every row, so none may be on its way to the disk.
    std::optional<CommitGate::Turn> gate;
    if (statement.unique && !execution.is_replay) {
        CommitGate::Turn& turn = gate.emplace(coordinator.commit_gate, coordinator.executor());
        co_await turn;
        co_await coordinator.finish_commits();
    }
    const catalog::Object& object = resolve_object(coordinator.catalog, statement.relation);
    object.check_usable();
    execution.session.check_visible(object);
    if (!object.is_readable()) {
        throw Error(sqlstate::kWrongObjectType, "\"{}\" has no rows of its own to index", object.name.name)
            .at(statement.relation.position);
    }
    const catalog::Name name = index_name(coordinator.catalog, object, statement);
    ast::Create named = statement;
    named.name = {name.schema, name.name, statement.name.position};
    if (should_create(execution, named, catalog::Kind::Index))
        create_or_replace(execution, name, [&] { create_index(execution, object, name, statement, ""); });
}

catalog::Name index_name(const catalog::Catalog& catalog, const catalog::Object& object,
                         const ast::CreateIndex& statement) {
    catalog::Name name{object.is_builtin() ? std::string(catalog::kDefaultSchema) : object.name.schema,
                       statement.name.name};
    if (!name.name.empty()) return name;
    std::string usual = object.name.name + (statement.key ? "" : "_primary");
    for (const ast::ExprPtr& part : statement.key.value_or(ast::Exprs{})) {
        const auto* column = part->as<ast::ColumnRef>();
        usual += "_" + (column != nullptr && !column->names.empty() ? column->names.back() : "expr");
    }
    name.name = usual += "_idx";
    // A script that is run again must find the index that it made before.
    if (statement.or_replace || statement.if_not_exists) return name;
    for (int suffix = 1; catalog.find(name) != nullptr; ++suffix) name.name = usual + std::to_string(suffix);
    return name;
}

void create_index(Execution& execution, const catalog::Object& object, const catalog::Name& name,
                  const ast::CreateIndex& statement, std::string definition) {
    Coordinator& coordinator = execution.coordinator;
    check_options(statement.options, {"retain history"});
    catalog::Object index{.name = name,
                          .kind = catalog::Kind::Index,
                          .definition = std::move(definition),
                          .dependencies = {object.id},
                          .owner = object.id};
    index.cluster = resolve_cluster(execution, statement.cluster);
    sql::Environment environment = stored_environment(execution, index);
    const sql::PlannedIndex planned = sql::plan_index(object, statement.key, environment);
    index.plan = planned.plan;
    index.columns = planned.plan->columns();
    for (std::size_t i = 0; i < object.columns.size(); ++i)
        index.columns[i].name = object.name.name + "." + object.columns[i].name;
    index.key = planned.key;
    index.key.unique = statement.unique;
    inherit(coordinator, index, planned.plan.get());

    const Retention retention = retention_option(statement.options, index.timeline);
    compute::DataflowRequest request = request_for(coordinator, index, retention);
    request.spec.index_key = index.key.columns;
    if (statement.unique) enforce_uniqueness(execution, object, index, statement);
    coordinator.start_dataflow(std::move(request), index.timeline);
    if (coordinator.workspace->is_restoring())
        coordinator.controller.inherit_upper(index.id, coordinator.inputs_frontier(index));
    add_object(execution, std::move(index));
}

}  // namespace tideline::adapter
