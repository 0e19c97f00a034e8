// CREATE TABLE.

#include "adapter/ddl/names.h"
#include "adapter/ddl/objects.h"
#include "adapter/ddl/statements.h"
#include "catalog/inheritance.h"
#include "connectors/options.h"
#include "sql/binder/binder.h"
#include "sql/ddl/table_definition.h"

namespace tideline::adapter {
namespace {

/// Whether the table is to keep all of its past.
bool is_declared_nonvolatile(const Workspace& workspace, const ast::Options& options) {
    const ast::Option* option = find_option(options, "volatility");
    if (option == nullptr || option->value == "volatile") return false;
    if (option->value != "nonvolatile") {
        throw Error(sqlstate::kInvalidParameterValue, "volatility must be 'volatile' or 'nonvolatile'")
            .at(option->position);
    }
    if (workspace.is_saved()) return true;
    throw Error(sqlstate::kObjectNotInPrerequisiteState, "a table in memory cannot be nonvolatile")
        .with_detail("A restart would lose it, so it could not be replayed.")
        .with_hint("Save the workspace first, with CALL tideline.save('name.tideline').")
        .at(option->position);
}

catalog::Object defined_table(const Draft& draft, const catalog::Definition& definition,
                              ast::CreateTable statement) {
    const catalog::Name& name = definition.name;
    statement.name.schema = name.schema;
    check_options(statement.options, {"retain history", "retain rows", "volatility"});
    sql::Environment environment = draft.environment_for(definition);
    catalog::Object table = sql::define_table(statement, environment);
    table.timeline = catalog::kSystemTimeline;
    table.retention = retention_of(table.timeline, statement.options);
    table.event_time.retention = connectors::duration_option(statement.options, "retain rows");
    if (table.event_time.forgets() &&
        table.as<catalog::Table>()->access != catalog::Table::Access::InsertOnly) {
        throw Error(sqlstate::kInvalidTableDefinition, "RETAIN ROWS needs a table that takes only inserts")
            .with_hint("Give it a WATERMARK, or write APPEND ONLY after its columns.")
            .at(find_option(statement.options, "retain rows")->position);
    }
    if (is_declared_nonvolatile(draft.coordinator.workspace(), statement.options)) {
        if (table.event_time.forgets())
            throw Error(sqlstate::kInvalidTableDefinition,
                        "a table that has RETAIN ROWS cannot be nonvolatile");
        table.retention.minimum = kEndOfTime;
        table.volatility =
            catalog::own_volatility(name, catalog::Volatility::Nonvolatile,
                                    "The workspace keeps all of its past, so it can be replayed.");
    } else {
        table.volatility = catalog::own_volatility(name, catalog::Volatility::Volatile,
                                                   "A table's past is not kept, so it cannot be replayed.");
    }
    return table;
}

/// CREATE OR REPLACE TABLE as an ALTER TABLE. Nothing unless the table keeps every column, with its type, and
/// its options.
std::optional<sql::Alteration> as_alteration(Draft& draft, const catalog::Object& table,
                                             const ast::CreateTable& statement,
                                             const catalog::Definition& definition) {
    const catalog::Object wanted = defined_table(draft, definition, statement);
    const auto partitioning_of = [](const catalog::Object& each) {
        return each.as<catalog::Table>()->partitioning.value_or(catalog::Partitioning()).text;
    };
    if (partitioning_of(wanted) != partitioning_of(table)) return {};
    if (table.event_time.is_declared() || wanted.event_time.is_declared()) return {};
    const auto is_kept = [&](const Field& column) { return std::ranges::count(wanted.columns, column) > 0; };
    if (!std::ranges::all_of(table.columns, is_kept) || wanted.retention.minimum != table.retention.minimum)
        return {};
    // A sink cannot follow a change of columns, but can be made again with an empty table.
    const auto is_sink = [](const catalog::Object* dependent) { return dependent->is<catalog::Sink>(); };
    if (wanted.columns != table.columns &&
        std::ranges::any_of(draft.catalog.dependents_of(table.id), is_sink) && !draft.has_rows(table))
        return {};

    sql::Alteration alteration{.definition = definition.sql, .bindings = wanted.bindings};
    sql::Environment environment = draft.environment_for(definition);
    sql::Binder binder(environment);
    for (const Field& column : wanted.columns) {
        const auto earlier = std::ranges::find(table.columns, column);
        const ast::ExprPtr& fill = wanted.constraints().defaults[alteration.columns.size()].value;
        alteration.columns.push_back(
            earlier != table.columns.end()
                ? sql::ColumnSource{static_cast<std::uint32_t>(earlier - table.columns.begin())}
                : sql::ColumnSource{{}, sql::bind_default(column, fill, binder)});
    }
    return alteration;
}

}  // namespace

void plan_table(Draft& draft, const catalog::Definition& definition, const ast::CreateTable& statement,
                const PartIds& ids) {
    catalog::Object table = defined_table(draft, definition, statement);
    table.as<catalog::Table>()->layout = catalog::Layout::parse(definition.layout, table.columns);
    add_object(draft, definition, table);
    const auto add_companion = [&](std::string_view suffix, const Schema& columns,
                                   catalog::Table::Access access) {
        catalog::Constraints none;
        none.resize(columns.size());
        add_part(draft, definition.id, catalog::companion_name(definition.name.name, suffix), columns,
                 catalog::Table{none, catalog::Layout::of(columns), access}, ids);
    };
    if (table.event_time.watermark) {
        add_companion(catalog::kLateSuffix, table.columns, catalog::Table::Access::DeleteOnly);
        add_companion(catalog::kWatermarkSuffix, catalog::watermark_columns(table.event_time.time->type),
                      catalog::Table::Access::ReadOnly);
    }
    if (table.event_time.is_declared()) settle_event_time(draft, definition.id, table.event_time);
}

std::string plan_statement(Draft& draft, const ast::CreateTable& statement, const std::string& text) {
    constexpr auto kTag = "CREATE TABLE";
    if (!should_create(draft, statement, catalog::Kind::Table, text)) return kTag;
    const catalog::Name name = full_name(statement.name);
    catalog::Definition definition = new_definition(draft, name, text);
    if (statement.partition_of && statement.partition_of->takes_columns) {
        if (statement.or_replace || !statement.options.empty())
            throw unsupported("PARTITION OF with OR REPLACE or options");
        definition.sql = partition_statement(draft, statement, definition.bindings);
        plan_definition(draft, definition);
        ast::AlterTable constraints{statement.name};
        for (const ast::Constraint& each : statement.constraints)
            constraints.actions.emplace_back(ast::AlterTable::AddConstraint{each});
        alter_table(draft, definition.id, constraints);
        return kTag;
    }
    if (const catalog::Object* existing = draft.catalog.find(name)) {
        const bool is_broken = existing->is<catalog::Broken>();
        if (auto alteration =
                is_broken ? std::nullopt : as_alteration(draft, *existing, statement, definition)) {
            alter_table(draft, existing->id, std::move(*alteration));
            return kTag;
        }
        const std::optional<ObjectId> late = existing->event_time.late_rows;
        if (is_broken || draft.has_rows(*existing) || (late && draft.has_rows(draft.catalog.get(*late)))) {
            throw Error(sqlstate::kObjectNotInPrerequisiteState,
                        "cannot replace table {} because its rows would be lost", name.to_string())
                .with_detail(
                    "A table with rows can be replaced only by one that has all its columns, and the same "
                    "options.")
                .with_hint(existing->event_time.is_declared()
                               ? "Drop it first."
                               : "Use ALTER TABLE, or empty it with TRUNCATE first.");
        }
    }
    create_or_replace(draft, name, [&] { plan_table(draft, definition, statement); });
    return kTag;
}

}  // namespace tideline::adapter
