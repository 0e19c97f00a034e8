// CREATE TABLE, SCHEMA and TIMELINE.

#include "adapter/statements/defining.h"
#include "adapter/statements/object_kinds.h"
#include "adapter/statements/options.h"
#include "adapter/workspace/workspace.h"
#include "catalog/inheritance.h"

namespace tideline::adapter {
namespace {

/// Whether the table is to keep all of its past.
bool is_declared_nonvolatile(const Coordinator& coordinator, const ast::Options& options) {
    const ast::Option* option = find_option(options, "volatility");
    if (option == nullptr || option->value == "volatile") return false;
    if (option->value != "nonvolatile") {
        throw Error(sqlstate::kInvalidParameterValue, "volatility must be 'volatile' or 'nonvolatile'")
            .at(option->position);
    }
    if (coordinator.workspace->is_saved()) return true;
    throw Error(sqlstate::kObjectNotInPrerequisiteState, "a table in memory cannot be nonvolatile")
        .with_detail("A restart would lose it, so it could not be replayed.")
        .with_hint("Save the workspace first, with CALL tideline.save('name.tideline').")
        .at(option->position);
}

void create_table(Execution& execution, const ast::CreateTable& statement) {
    Coordinator& coordinator = execution.coordinator;
    check_options(statement.options, {"retain history", "volatility"});
    Retention retention = retention_option(statement.options, catalog::kSystemTimeline);
    sql::Environment environment = execution.environment();
    catalog::Object defined = sql::define_table(statement, environment);
    defined.name = full_name(statement.name);
    defined.id = coordinator.workspace->id_for(defined.name);
    defined.timeline = catalog::kSystemTimeline;
    if (is_declared_nonvolatile(coordinator, statement.options)) {
        retention.minimum = kEndOfTime;
        defined.volatility =
            catalog::own_volatility(defined.name, catalog::Volatility::Nonvolatile,
                                    "The workspace keeps all of its past, so it can be replayed.");
    } else {
        defined.volatility = catalog::own_volatility(defined.name, catalog::Volatility::Volatile,
                                                     "A table's past is not kept, so it cannot be replayed.");
    }
    const catalog::Object& table = add_object(execution, std::move(defined));
    coordinator.add_following_collection(table, retention);

    const storage::Collection& rows = *coordinator.collections.at(table.id);
    TableState& state = coordinator.tables[table.id];
    if (!rows.changes().empty()) state.last_write = rows.changes().back().time;
    state.rebuild_keys(table, rows.latest());
    state.restore_numbers(coordinator.workspace->saved_bookmark(table.id).position.value_or(""));
}

}  // namespace

void define(Execution& execution, const ast::CreateTable& statement) {
    execution.tag = "CREATE TABLE";
    if (should_create(execution, statement, catalog::Kind::Table))
        create_or_replace(execution, full_name(statement.name), [&] { create_table(execution, statement); });
}

void define(Execution& execution, const ast::CreateSchema& statement) {
    catalog::Catalog& catalog = execution.coordinator.catalog;
    execution.tag = "CREATE SCHEMA";
    if (should_create(execution, statement, "schema", catalog.schemas().contains(statement.name.name),
                      sqlstate::kDuplicateSchema))
        catalog.add_schema(statement.name.name);
}

void define(Execution& execution, const ast::CreateTimeline& statement) {
    execution.tag = "CREATE TIMELINE";
    check_options(statement.options, {});
    if (!should_create(execution, statement, "timeline",
                       execution.coordinator.timelines.contains(statement.name.name)))
        return;
    check_timeline_name(statement.name.name, statement.name.position);
    execution.coordinator.timeline(statement.name.name);
}

}  // namespace tideline::adapter
