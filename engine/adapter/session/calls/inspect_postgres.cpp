#include "adapter/session/calls/inspect_postgres.h"

#include "adapter/blocking_executor.h"
#include "adapter/introspection/introspection.h"
#include "connectors/postgres/endpoint.h"
#include "connectors/postgres/upstream.h"

namespace tideline::adapter {

namespace postgres = connectors::postgres;

std::string checked_conninfo(const Value& argument) {
    return postgres::Endpoint::with_options(std::string(argument.bytes()), {}, {}, {}).first.conninfo();
}

Async inspect_postgres(Execution& execution, Row arguments) {
    const auto rows = std::make_shared<std::vector<Row>>();
    const BlockingExecutor::Work inspect = [rows, conninfo = checked_conninfo(arguments[0])](
                                               const std::stop_token& stop) {
        const auto add = [&](const char* kind, const std::string& schema, const std::string& name,
                             const std::optional<Error>& problem) {
            rows->push_back({Value(std::string(kind)), text_or_null(schema), text_or_null(name),
                             text_or_null(problem ? problem->message : ""),
                             text_or_null(problem ? problem->hint : ""),
                             text_or_null(problem ? postgres::fixing_statement(*problem) : "")});
        };
        postgres::Connection connection(conninfo, stop);
        for (const Error& problem : postgres::server_problems(connection)) add("server", "", "", problem);
        for (const std::string& publication : postgres::publications(connection)) {
            add("publication", "", publication, {});
            for (const postgres::UpstreamTable& table : postgres::published_tables(connection, publication)) {
                if (table.is_top && !table.is_own) add("table", table.schema, table.name, table.problem);
            }
        }
    };
    BlockingExecutor blocking(execution.coordinator.runtime(), execution.coordinator.executor(), "inspect");
    co_await blocking.run(inspect);
    execution.send_rows(inspection_columns, *rows);
}

}  // namespace tideline::adapter
