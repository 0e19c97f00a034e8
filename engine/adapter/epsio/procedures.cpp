#include "adapter/epsio/procedures.h"

#include "adapter/epsio/attachment.h"
#include "adapter/introspection/introspection.h"
#include "adapter/statements/defining.h"
#include "adapter/statements/inspect_postgres.h"
#include "adapter/workspace/definitions.h"
#include "adapter/workspace/workspace.h"
#include "core/spelling.h"
#include "sql/parser/parser.h"

namespace tideline::adapter::epsio {
namespace {

Async run_definition_text(Execution& execution, std::string text) {
    Execution inner{
        execution.session, execution.coordinator, sql::parse_statement(text), {}, [](const Event&) {}};
    try {
        co_await define_and_commit(inner);
    } catch (Error& error) {
        error.position.reset();
        throw;
    }
}

}  // namespace

Async attach(Execution& execution, Row arguments) {
    Coordinator& coordinator = execution.coordinator;
    if (coordinator.attachment) {
        throw Error(sqlstate::kObjectNotInPrerequisiteState, "the workspace is already attached to {}",
                    coordinator.attachment->views().settings().endpoint.shown())
            .with_hint("CALL epsio.detach() first.");
    }
    const std::string conninfo = checked_conninfo(arguments[0]);
    BlockingExecutor blocking(coordinator.runtime, coordinator.executor(), "epsio attach");
    const postgres::Mark mark(postgres::kSchemaHeading,
                              preparation_for(execution, std::make_shared<storage::Secrets>()));
    const BlockingExecutor::Work install = [conninfo, mark](const std::stop_token& stop) {
        postgres::Connection connection(conninfo, stop);
        connection.work_as();
        postgres::install_epsio(connection, mark);
    };
    co_await blocking.run(install);
    coordinator.catalog.add_schema(attached_source.schema);
    co_await run_definition_text(
        execution,
        fmt::format("CREATE SOURCE {} FROM POSTGRES CONNECTION {} PUBLICATION '{}' FOR TABLES ()",
                    sql_name(attached_source), quote_literal(conninfo), postgres::kEpsioPublication));
    // Calls from upstream must work as soon as this returns.
    const BlockingExecutor::Work await_listener = [conninfo](const std::stop_token& stop) {
        postgres::Connection connection(conninfo, stop);
        postgres::await_listener(connection);
    };
    co_await blocking.run(await_listener);
    if (!coordinator.workspace->is_saved())
        execution.emit(Notice{
            "the workspace is in memory, so result tables will stop being kept up when this program ends"});
}

Async detach(Execution& execution, Row arguments) {
    co_await call(execution, std::move(arguments));
    co_await run_definition_text(execution, fmt::format("DROP SCHEMA {} CASCADE", attached_source.schema));
}

Async call(Execution& execution, Row arguments) {
    Coordinator& coordinator = execution.coordinator;
    if (!coordinator.attachment) {
        throw Error(sqlstate::kObjectNotInPrerequisiteState, "the workspace is not attached to a database")
            .with_hint("CALL epsio.attach('host=… user=… dbname=…') first.");
    }
    postgres::ViewCall request{std::get<ast::CallProcedure>(execution.statement->node).name.name, {}};
    for (const Value& value : arguments) request.arguments.emplace_back(value.bytes());
    const auto outcome = coordinator.attachment->submit(std::move(request));
    const std::function<bool()> is_over = [&] { return outcome->is_known || outcome.use_count() == 1; };
    co_await coordinator.wait_until(is_over);
    if (!outcome->is_known)
        throw Error(sqlstate::kObjectNotInPrerequisiteState, "the workspace was detached");
    if (outcome->error) throw Error(*outcome->error);
}

}  // namespace tideline::adapter::epsio
