// INTO POSTGRES.

#include "connectors/destinations.h"
#include "connectors/postgres/result_table.h"
#include "core/spelling.h"
#include "sql/parser/parser.h"

namespace tideline::connectors {
namespace postgres {
namespace {

TableOutput write_table(const SinkSettings& settings) {
    return {[settings = std::make_shared<SinkSettings>(settings)](const std::stop_token& stop) {
        auto table = std::make_unique<ResultTable>(*settings, stop);
        // A table that is taken from the sink later is not taken back.
        settings->claim.is_new = false;
        return table;
    }};
}

TableOutput leave_table_to_original(const std::string& table) {
    return {[table](const std::stop_token&) -> std::unique_ptr<TableWriter> {
        throw Error(sqlstate::kObjectInUse, "this workspace is a copy, and table {} belongs to the original",
                    table)
            .with_hint(
                "Drop the sink and create it again, with another table, or WITH (use_existing_table = true) "
                "to "
                "take this one over.");
    }};
}

DropCleanup drop_staging_table(const SinkSettings& settings) {
    return [settings](const std::stop_token& stop) {
        const WriterPool::Lease lease =
            WriterPool::of(settings.endpoint.conninfo())->lease({settings.role, settings.role}, stop);
        const std::string staging = Destination(lease.connection(), settings.table).staging();
        // A successor may be filling it.
        const std::string is_free = fmt::format(
            "BEGIN; SELECT pg_try_advisory_xact_lock(hashtextextended({}, 0))", quote_literal(staging));
        lease.connection().run(lease.connection().run(is_free).flag(0, 0)
                                   ? "DROP TABLE IF EXISTS " + staging + "; COMMIT"
                                   : "COMMIT");
    };
}

}  // namespace
}  // namespace postgres

PreparedSink prepare_destination(const sql::ast::PostgresDestination& table, const SinkRequest& request) {
    const auto& [statement, columns, preparation] = request;
    using namespace postgres;
    const auto [endpoint, options] = Endpoint::with_options(
        table.conninfo, statement.options,
        {"use_existing_table", "role", "query", "former_table", "former_oid"}, preparation);
    SinkSettings settings{endpoint,
                          table.table,
                          options.text("role").value_or(""),
                          {Mark(kResultTableHeading, preparation).for_sink(statement.name.name), columns,
                           options.flag("use_existing_table").value_or(false), !preparation.is_saved}};
    if (const std::optional<std::string> former = options.text("former_table")) {
        const sql::ast::Name name = sql::parse_name(*former);
        settings.former = {qualified(name.schema, name.name),
                           static_cast<Oid>(options.number("former_oid", 0, UINT32_MAX).value_or(0))};
    }
    for (const Field& column : columns) {
        if (column.type.id == TypeId::Record)
            throw unsupported(fmt::format("a column of row values, as \"{}\" is,", column.name))
                .with_hint("Convert it with to_jsonb.");
    }
    try {
        if (!preparation.is_saved) {
            Connection connection(settings.endpoint.conninfo(), preparation.stop);
            connection.work_as(settings.role);
            Destination(connection, settings.table).check(settings.claim);
        }
    } catch (const Error& error) {
        if (error.state != sqlstate::kCannotConnect) throw;
    }

    return {
        .definition = fmt::format("{} POSTGRES CONNECTION {} TABLE {}{}", request.definition_head(),
                                  quote_literal(settings.endpoint.shown()), quote_literal(settings.table),
                                  options.with_clause()),
        .secrets = options.new_secrets(),
        .output = preparation.is_inherited ? leave_table_to_original(settings.table) : write_table(settings),
        .cleanup = preparation.is_inherited ? DropCleanup() : drop_staging_table(settings)};
}

}  // namespace tideline::connectors
