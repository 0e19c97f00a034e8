// CREATE TABLE … AS is a plain CREATE TABLE, which is what the workspace saves, and an INSERT.

#include "adapter/ddl/names.h"
#include "adapter/ddl/objects.h"
#include "adapter/session/statements.h"
#include "expr/scalars/quoting.h"
#include "sql/ddl/table_text.h"

namespace tideline::adapter {
namespace {

std::string plain_definition(const ast::CreateTableAs& statement, const sql::Description& query,
                             const catalog::Catalog& catalog) {
    const Schema& columns = query.columns;
    if (statement.columns.size() > columns.size())
        throw Error(sqlstate::kSyntaxError, "too many column names were specified")
            .at(statement.columns.back().position);
    std::vector<std::string> definitions;
    for (const Field& column : columns) {
        const std::size_t i = definitions.size();
        const std::string& name = i < statement.columns.size() ? statement.columns[i].name : column.name;
        definitions.push_back(
            expr::quote_name_if_needed(name) + " " +
            sql::written_type(column.type, query.domains[i] ? &catalog.get(*query.domains[i]) : nullptr));
    }
    return fmt::format("CREATE TABLE {} ({})", full_name(statement.name).to_sql(),
                       fmt::join(definitions, ", "));
}

/// False if the table is there already, and may stay.
bool create_plain_table(Execution& execution, const ast::CreateTableAs& statement) {
    Draft draft = execution.draft();
    if (!should_create(draft, statement, catalog::Kind::Table, execution.statement->text)) return false;
    sql::Environment environment = execution.environment();
    const std::string definition =
        plain_definition(statement, sql::describe_query(*statement.query, environment), draft.catalog);
    try {
        plan_definition(draft, new_definition(draft, full_name(statement.name), definition));
    } catch (Error& error) {
        error.position.reset();  // It is not in the user's text.
        throw;
    }
    execution.transaction().define(draft);
    if (statement.drops_on_commit)
        execution.session.drop_on_commit(draft.catalog.find(full_name(statement.name))->id);
    return true;
}

}  // namespace

Async create_table_as(Execution& execution, const ast::CreateTableAs& statement) {
    sql::Environment environment = execution.environment();
    if (!execution.announce({}, sql::describe_query(*statement.query, environment).parameters)) co_return;
    execution.tag = "CREATE TABLE AS";
    execution.session.check_writable(execution.tag);
    if (execution.is_alone && !statement.with_data) co_await execution.transaction().take_turn_alone();
    if (!create_plain_table(execution, statement) || !statement.with_data) co_return;

    ast::Insert insert;
    insert.table = statement.name;
    insert.source = statement.query;
    const ast::Statement filling{std::move(insert), {}};
    const WritePlanner plan{
        [&](sql::Environment& current) { return sql::plan_write(filling, current); },
        [&] {
            // A statement that lost a race starts again, with nothing defined.
            if (!execution.transaction().has_definitions() && !create_plain_table(execution, statement))
                throw serialization_failure();
        }};
    co_await run_write(execution, "SELECT", plan);
}

}  // namespace tideline::adapter
