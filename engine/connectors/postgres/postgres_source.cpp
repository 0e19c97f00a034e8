// FROM POSTGRES: checks the server, and writes each table's columns into the definition.

#include "connectors/connectors.h"
#include "connectors/encoded_rows.h"
#include "connectors/postgres/forwarder.h"
#include "connectors/postgres/slot.h"
#include "core/spelling.h"
#include "expr/scalars/quoting.h"

namespace tideline::connectors {
namespace postgres {
namespace {

constexpr std::size_t kSlotDigits = 16;

using Choice = sql::ast::ChosenTable;

FollowedTable as_declared(const Choice& choice) {
    const SourceColumns columns = declared_columns(choice.columns);
    require_types(columns);
    return {choice.upstream.schema.empty() ? "public" : choice.upstream.schema, choice.upstream.name,
            choice.alias.name, schema_of(columns)};
}

FollowedTable choose_table(const Choice& choice, const std::vector<UpstreamTable>& published,
                           const std::string& publication) {
    FollowedTable table = as_declared(choice);
    const auto namesake = std::ranges::find(published, table.name, &UpstreamTable::name);
    if (choice.upstream.schema.empty() &&
        std::ranges::count(published, table.name, &UpstreamTable::name) == 1)
        table.schema = namesake->schema;
    const UpstreamTable* found = find_table(published, table.schema, table.name);
    if (found != nullptr && table.columns.empty()) table.columns = found->columns;
    if (auto problem =
            found != nullptr ? found->problem_for(table.columns) : not_published(table, publication))
        throw std::move(*problem).at(choice.upstream.position);
    return table;
}

std::vector<FollowedTable> consult_server(const SourceSettings& settings,
                                          const sql::ast::PostgresConnector& connector,
                                          const Preparation& preparation, PreparedSource& prepared) {
    Connection connection(settings.endpoint.conninfo(), preparation.stop);
    if (const std::vector<Error> problems = server_problems(connection); !problems.empty())
        throw Error(problems.front());
    check_publication(connection, settings.publication);
    const std::vector<UpstreamTable> published = published_tables(connection, settings.publication);

    std::vector<Choice> choices = connector.tables.value_or(std::vector<Choice>());
    for (const UpstreamTable& table : published) {
        if (connector.tables || !table.is_top) continue;
        if (!table.is_own) {
            choices.push_back({{table.schema, table.name, {}}, {"", table.name, {}}, {}});
        } else if (table.schema != "epsio") {
            prepared.notices.push_back(
                fmt::format("table {} is left out, since Tideline itself writes it", table.name));
        }
    }
    if (!connector.tables && choices.empty())
        throw Error(sqlstate::kUndefinedTable, "publication \"{}\" has no tables", settings.publication);
    std::vector<FollowedTable> tables;
    tables.reserve(choices.size());
    for (const Choice& choice : choices)
        tables.push_back(choose_table(choice, published, settings.publication));
    return tables;
}

std::vector<FollowedTable> find_tables(const SourceSettings& settings,
                                       const sql::ast::PostgresConnector& connector,
                                       const Preparation& preparation, PreparedSource& prepared) {
    const bool is_declared =
        connector.tables &&
        std::ranges::none_of(*connector.tables, [](const Choice& choice) { return choice.columns.empty(); });
    try {
        if (!preparation.is_saved) return consult_server(settings, connector, preparation, prepared);
    } catch (Error& error) {
        if (error.state != sqlstate::kCannotConnect) throw;
        if (!is_declared)
            throw std::move(error).with_detail(
                "The tables' columns must be read from it, unless FOR TABLES lists them.");
    }
    std::vector<FollowedTable> tables;
    for (const Choice& choice : connector.tables.value_or(std::vector<Choice>()))
        tables.push_back(as_declared(choice));
    return tables;
}

/// A copy of a workspace has the original's definition, but must have slots of its own.
std::string own_slot(const std::string& defined, const Preparation& preparation) {
    if (!preparation.is_inherited) return defined;
    return fmt::format("tideline_{:016x}", fingerprint(defined + preparation.workspace_id).first);
}

}  // namespace

std::string SourceSettings::definition(const std::vector<FollowedTable>& tables) const {
    using expr::quote_name_if_needed;
    std::vector<std::string> entries;
    for (const FollowedTable& table : tables) {
        std::vector<std::string> columns;
        columns.reserve(table.columns.size());
        for (const Field& column : table.columns)
            columns.push_back(quote_name_if_needed(column.name) + " " + column.type.short_name());
        entries.push_back(fmt::format("\n  {}.{} AS {} ({})", quote_name_if_needed(table.schema),
                                      quote_name_if_needed(table.name), quote_name_if_needed(table.alias),
                                      fmt::join(columns, ", ")));
    }
    return fmt::format("{} FROM POSTGRES CONNECTION {} PUBLICATION {} FOR TABLES ({}){}", head,
                       quote_literal(endpoint.shown()), quote_literal(publication), fmt::join(entries, ","),
                       with_clause);
}

}  // namespace postgres

PreparedSource prepare_connector(const sql::ast::PostgresConnector& connector,
                                 const sql::ast::CreateSource& statement, const Preparation& preparation) {
    using namespace postgres;
    refuse_decoding_clauses(statement, "a PostgreSQL source");
    // Two sources must never share a slot, so one made from another's definition gets its own.
    sql::ast::Options given = statement.options;
    std::erase_if(given, [&](const sql::ast::Option& option) {
        return option.name == "slot" && !preparation.is_saved;
    });
    auto [endpoint, options] = Endpoint::with_options(
        connector.conninfo, given, with_common_options({"slot", "volatility"}), preparation);
    options.settle("slot", "tideline_" + random_key().substr(0, kSlotDigits));
    const std::string slot = own_slot(*options.text("slot"), preparation);
    if (slot.size() <= kSlotDigits ||
        slot.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") != std::string::npos)
        throw options.invalid("slot", "a slot's name");

    PreparedSource prepared;
    judge_volatility(options, "database", "changed", prepared);
    if (options.find("volatility") == nullptr)
        prepared.volatility_reason =
            "PostgreSQL does not keep its past changes, so a replay would start from a newer copy of its "
            "tables.";
    prepared.secrets = options.new_secrets();
    SourceSettings settings{endpoint,
                            connector.publication,
                            slot,
                            !preparation.is_durable,
                            definition_head(statement),
                            options.with_clause(),
                            Mark(kSchemaHeading, preparation),
                            preparation.is_inherited};
    const std::vector<FollowedTable> tables = find_tables(settings, connector, preparation, prepared);
    for (const FollowedTable& table : tables) {
        if (std::ranges::count(tables, table.alias, &FollowedTable::alias) > 1) {
            throw Error(sqlstate::kDuplicateTable, "two tables would be named \"{}\"", table.alias)
                .with_hint("Give one another name, with FOR TABLES (schema.table AS name, …).");
        }
        prepared.relations.push_back({table.alias, table.columns, not_yet_copied(table)});
    }
    prepared.definition = settings.definition(tables);
    prepared.cleanup = [endpoint = endpoint, slot](const std::stop_token& stop) {
        drop_slots(endpoint, slot, stop);
    };
    prepared.source = std::make_unique<Forwarder>(std::move(settings), tables);
    return prepared;
}

}  // namespace tideline::connectors
