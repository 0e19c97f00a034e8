// CREATE TABLE … AS is a plain CREATE TABLE, which is what the workspace saves, and an INSERT.

#include "adapter/statements/defining.h"
#include "adapter/workspace/definitions.h"
#include "expr/scalars/quoting.h"
#include "sql/parser/parser.h"

namespace tideline::adapter {
namespace {

std::string plain_definition(const ast::CreateTableAs& statement, const Schema& columns) {
    if (statement.columns.size() > columns.size())
        throw Error(sqlstate::kSyntaxError, "too many column names were specified")
            .at(statement.columns.back().position);
    std::vector<std::string> definitions;
    for (const Field& column : columns) {
        const std::size_t i = definitions.size();
        const std::string& name = i < statement.columns.size() ? statement.columns[i].name : column.name;
        definitions.push_back(expr::quote_name_if_needed(name) + " " + column.type.short_name());
    }
    return fmt::format("CREATE TABLE {} ({})", sql_name(full_name(statement.name)),
                       fmt::join(definitions, ", "));
}

void create_plain_table(const Execution& execution, const std::string& definition) try {
    Execution plain{
        execution.session, execution.coordinator, sql::parse_statement(definition), {}, execution.emit};
    define(plain, *plain.statement->as<ast::CreateTable>());
    execution.session.note_definition();
} catch (Error& error) {
    error.position.reset();  // It is not in the user's text.
    throw;
}

}  // namespace

Async create_table_as(Execution& execution, const ast::CreateTableAs& statement) {
    sql::Environment environment = execution.environment();
    const sql::Description query = sql::describe_query(*statement.query, environment);
    if (!execution.announce({}, query.parameters)) co_return;
    execution.tag = "CREATE TABLE AS";
    execution.session.check_writable(execution.tag);
    if (!should_create(execution, statement, catalog::Kind::Table)) co_return;
    create_plain_table(execution, plain_definition(statement, query.columns));
    if (!statement.with_data) co_return;

    ast::Insert insert;
    insert.table = statement.name;
    insert.source = statement.query;
    const std::function<sql::PlannedWrite(sql::Environment&)> plan =
        [filling = ast::Statement{std::move(insert), {}}](sql::Environment& current) {
            return sql::plan_write(filling, current);
        };
    co_await run_write(execution, "SELECT", plan);
}

}  // namespace tideline::adapter
