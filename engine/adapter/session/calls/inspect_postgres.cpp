#include "adapter/session/calls/inspect_postgres.h"

#include "adapter/blocking_executor.h"
#include "adapter/introspection/introspection.h"
#include "connectors/postgres/endpoint.h"
#include "connectors/postgres/importer.h"

namespace tideline::adapter {

namespace postgres = connectors::postgres;

std::string checked_conninfo(const Value& argument) {
    return postgres::Endpoint::with_options(std::string(argument.bytes()), {}, {}, {}).first.conninfo();
}

namespace {

class Inspection {
public:
    Inspection(const std::string& conninfo, const std::stop_token& stop) : connection_(conninfo, stop) {
        connection_.work_as();
        for (const Error& problem : postgres::server_problems(connection_, conninfo, stop))
            add("server", "", "", problem);
        list_publications();
        list_copies_and_views();
    }

    std::vector<Row> rows() && { return std::move(rows_); }

private:
    void add(const char* kind, const std::string& schema, const std::string& name,
             const std::optional<Error>& problem) {
        rows_.push_back({Value(std::string(kind)), text_or_null(schema), text_or_null(name),
                         text_or_null(problem ? problem->message : ""),
                         text_or_null(problem ? problem->hint : ""),
                         text_or_null(problem ? postgres::fixing_statement(*problem) : "")});
    }

    void list_publications() {
        const std::vector<std::string> names = postgres::publications(connection_);
        for (const std::string& name : names) {
            postgres::UpstreamCatalog catalog(connection_, name, true);
            try {
                catalog.check_publication();
            } catch (const Error& problem) {
                add("publication", "", name, problem);
                continue;
            }
            add("publication", "", name, {});
            for (const postgres::UpstreamTable& table : catalog.published_tables()) {
                if (!table.is_own)
                    add("table", table.schema, table.name, table.problem ? table.problem : table.hazard);
            }
        }
        if (!names.empty()) return;
        const std::string statement =
            postgres::UpstreamCatalog(connection_, "", true).safe_publication("tideline");
        add("no publication", "", "",
            Error(sqlstate::kUndefinedObject, "the database publishes no table")
                .with_hint(postgres::run_upstream(statement)));
    }

    void list_copies_and_views() {
        postgres::UpstreamCatalog catalog(connection_, "", false);
        std::vector<postgres::UpstreamTable> tables = catalog.all_tables();
        std::erase_if(tables, std::mem_fn(&postgres::UpstreamTable::is_own));
        for (const postgres::UpstreamTable& table : tables)
            add("copy", table.schema, table.name, table.problem);
        std::erase_if(tables, [](const postgres::UpstreamTable& table) { return table.problem.has_value(); });
        const postgres::UpstreamDefinitions definitions = postgres::read_all_definitions(catalog);
        postgres::LocalNames names({}, {});
        const postgres::Importer importer(definitions, tables, names, {});
        for (const postgres::UpstreamDefinition& each : definitions.all) {
            if (!each.is_routine()) add("view", each.name.schema, each.name.name, importer.failure_of(each));
        }
    }

    postgres::Connection connection_;
    std::vector<Row> rows_;
};

}  // namespace

Async inspect_postgres(Execution& execution, Row arguments) {
    const auto rows = std::make_shared<std::vector<Row>>();
    const BlockingExecutor::Work inspect =
        [rows, conninfo = checked_conninfo(arguments[0])](const std::stop_token& stop) {
            *rows = Inspection(conninfo, stop).rows();
        };
    BlockingExecutor blocking(execution.coordinator.runtime(), execution.coordinator.executor(), "inspect");
    co_await blocking.run(inspect);
    execution.send_rows(inspection_columns, *rows);
}

}  // namespace tideline::adapter
