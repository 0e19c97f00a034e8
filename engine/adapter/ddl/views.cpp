// Views, materialized views, checks and indexes: the objects that are defined by a query.

#include "adapter/ddl/names.h"
#include "adapter/ddl/objects.h"
#include "adapter/ddl/statements.h"
#include "catalog/inheritance.h"
#include "core/values/ascii.h"
#include "expr/collating.h"
#include "sql/planner.h"

namespace tideline::adapter {
namespace {

using catalog::Object;

std::string chosen_cluster(const Draft& draft, const std::optional<ast::Name>& name) {
    std::string chosen = name ? name->name : draft.cluster;
    resolve_cluster(draft.catalog, chosen, name ? name->position : ast::Position());
    return chosen;
}

/// After a restart an object reads no index that it did not read before, since that may lack its history.
bool may_read(const Draft& draft, const catalog::Definition& reader, const Object& index) {
    const auto& flows = draft.coordinator.controller().flows();
    const bool has_failed = flows.contains(index.id) && flows.at(index.id).failure;
    return (index.cluster == reader.cluster || index.timeline == catalog::kIntrospectionTimeline) &&
           !has_failed && index.id < reader.id &&
           (!reader.inputs || std::ranges::count(*reader.inputs, index.id) > 0);
}

sql::Environment environment_for(const Draft& draft, const catalog::Definition& definition,
                                 bool is_maintained) {
    sql::Environment environment = draft.environment_for(definition);
    environment.maintained = is_maintained;
    if (definition.recursion_limit > 0)
        environment.settings.max_recursive_iterations = definition.recursion_limit;
    environment.can_use_index = [&](const Object& index) { return may_read(draft, definition, index); };
    return environment;
}

/// Adds the object, with what it takes from its dependencies.
void add_derived(Draft& draft, const catalog::Definition& definition, const ast::Options& options,
                 Object object) {
    const plan::Plan* plan = object.plan();
    object.timeline = catalog::timeline_of(draft.catalog, object.dependencies);
    if (plan != nullptr) {
        if (object.timeline.empty() && plan->follows_time()) object.timeline = catalog::kSystemTimeline;
        object.cluster = object.timeline == catalog::kIntrospectionTimeline
                             ? std::string(catalog::kIntrospectionCluster)
                             : users_cluster(draft.catalog, definition.cluster).name;
        object.retention = retention_of(object.timeline, options);
    }
    object.retention.keeps_all = std::ranges::any_of(
        object.dependencies, [&](ObjectId id) { return draft.catalog.get(id).retention.keeps_all; });
    expr::DefaultCollation collation;
    for (const ObjectId id : object.dependencies) {
        const Object& input = draft.catalog.get(id);
        if (!input.is<catalog::View>() || !input.dependencies.empty())
            collation.meet(input.default_collation);
    }
    object.default_collation = expr::DefaultCollation::current();
    object.volatility =
        catalog::inherited_volatility(draft.catalog, definition.name.to_string(), object.dependencies);
    add_object(draft, definition, std::move(object));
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

catalog::Kind kind_made_by(const ast::CreateView& statement) {
    if (statement.is_check) return catalog::Kind::Check;
    return statement.materialized ? catalog::Kind::MaterializedView : catalog::Kind::View;
}

bool pauses_on_failure(const ast::Options& options) {
    const ast::Option* action = find_option(options, "on_failure");
    if (action == nullptr || action->value == "continue") return false;
    if (action->value == "pause") return true;
    throw Error(sqlstate::kInvalidParameterValue, "on_failure must be 'pause' or 'continue'")
        .at(action->position);
}

/// The transaction checks the table's rows against the new key.
void add_unique_key(Draft& draft, ObjectId table, const catalog::Definition& index, catalog::UniqueKey key) {
    key.name = index.name.name;
    key.index = index.id;
    draft.catalog.amend(table, [&](Object& keyed) {
        if (!keyed.is<catalog::Table>() || keyed.is_part())
            throw Error(sqlstate::kWrongObjectType,
                        "only a table or a materialized view can have a unique index");
        std::vector<catalog::UniqueKey>& keys = keyed.as<catalog::Table>()->constraints.keys;
        if (std::ranges::count(keys, key.name, &catalog::UniqueKey::name) > 0)
            throw Error(sqlstate::kDuplicateTable, "relation \"{}\" already exists", key.name);
        keys.push_back(key);
        ++keyed.revision;
    });
}

catalog::Name index_name(const catalog::Catalog& catalog, const Object& object,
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

}  // namespace

void plan_view(Draft& draft, const catalog::Definition& definition, const ast::CreateView& statement) {
    std::vector<std::string> options{"timezone"};
    options.emplace_back(statement.materialized ? "retain history" : "source_table");
    if (statement.is_check) options.emplace_back("on_failure");
    check_options(statement.options, options);
    flag_option(statement.options, "source_table", false);  // SHOW TABLES reads it, and must not fail.

    sql::Environment environment = environment_for(draft, definition, statement.materialized);
    if (find_option(statement.options, "timezone") != nullptr)
        environment.time_zone = time_zone_option(statement.options);
    const catalog::View view{statement.query, environment.time_zone};
    sql::PlannedQuery query;
    if (statement.materialized) {
        query = sql::plan_query(*statement.query, environment);
    } else {
        static_cast<sql::Description&>(query) = sql::describe_query(*statement.query, environment);
    }
    Object object{.details = view,
                  .columns = named_columns(query.columns, statement.columns),
                  .dependencies = query.dependencies,
                  .bindings = query.bindings,
                  .time_columns = query.time_columns,
                  .uses = query.uses,
                  .row_key = query.key};
    if (statement.is_check) {
        object.details = catalog::Assertion{{view, {query.plan}}, pauses_on_failure(statement.options)};
    } else if (statement.materialized) {
        object.details = catalog::MaterializedView{view, {query.plan}};
    }
    add_derived(draft, definition, statement.options, std::move(object));
}

void plan_index(Draft& draft, const catalog::Definition& definition, const ast::CreateIndex& statement) {
    check_options(statement.options, {"retain history"});
    Object index{.bindings = definition.bindings};
    const Object& object = resolve_bound(draft.catalog, statement.relation, index.bindings);
    if (!object.is_readable()) {
        throw Error(sqlstate::kWrongObjectType, "\"{}\" has no rows of its own to index", object.name.name)
            .at(statement.relation.position);
    }
    sql::Environment environment = environment_for(draft, definition, true);
    sql::PlannedIndex planned = sql::plan_index(object, statement, environment);
    planned.key.unique = statement.unique;
    index.bindings.merge(planned.bindings);
    index.uses = planned.uses;
    index.details = catalog::Index{{planned.plan}, planned.key};
    index.columns = planned.plan->columns();
    for (std::size_t i = 0; i < object.columns.size(); ++i)
        index.columns[i].name = object.name.name + "." + object.columns[i].name;
    index.dependencies = {*(index.owner = object.id)};
    if (planned.unique_key) add_unique_key(draft, object.id, definition, *planned.unique_key);
    add_derived(draft, definition, statement.options, std::move(index));
}

void add_default_index(Draft& draft, const Object& relation) {
    catalog::Definition definition = new_definition(draft, index_name(draft.catalog, relation, {}),
                                                    "CREATE DEFAULT INDEX ON " + relation.name.to_sql());
    definition.cluster = draft.cluster;
    definition.bindings[relation.name.name] = relation.name.schema;
    plan_definition(draft, definition);
}

std::string plan_statement(Draft& draft, const ast::CreateView& statement, const std::string& text) {
    const catalog::Name name = full_name(statement.name);
    if (should_create(draft, statement, kind_made_by(statement), text)) {
        catalog::Definition definition = new_definition(draft, name, text);
        if (statement.materialized) definition.cluster = chosen_cluster(draft, statement.cluster);
        create_or_replace(draft, name, [&] { plan_view(draft, definition, statement); });
    }
    return "CREATE " + ascii::uppered(to_string(kind_made_by(statement)));
}

std::string plan_statement(Draft& draft, const ast::ResetCheck& statement, const std::string& /*text*/) {
    const Object& check = resolve_object(draft.catalog, statement.name, catalog::Kind::Check);
    check.check_usable();
    draft.catalog.amend(check.id, [](Object& reset) { ++reset.revision; });
    return "ALTER CHECK";
}

std::string plan_statement(Draft& draft, const ast::CreateIndex& statement, const std::string& text) {
    const catalog::Name name =
        index_name(draft.catalog, resolve_object(draft.catalog, statement.relation), statement);
    ast::Create named = statement;
    named.name = {name.schema, name.name, statement.name.position};
    if (should_create(draft, named, catalog::Kind::Index, text)) {
        catalog::Definition definition = new_definition(draft, name, text);
        definition.cluster = chosen_cluster(draft, statement.cluster);
        create_or_replace(draft, name, [&] { plan_index(draft, definition, statement); });
    }
    return "CREATE INDEX";
}

}  // namespace tideline::adapter
