// FROM POSTGRES: checks the server, and writes each table's columns and keys into the definition.

#include "connectors/connectors.h"
#include "connectors/encoded_rows.h"
#include "connectors/postgres/importer.h"
#include "connectors/postgres/slot.h"
#include "connectors/postgres/upstream_source.h"
#include "core/spelling.h"

namespace tideline::connectors {
namespace postgres {
namespace {

constexpr std::size_t kSlotDigits = 16;
constexpr std::string_view kReadOnlyWay =
    "WITH (follow = false) copies the tables without following them, and needs only SELECT.";

using Choice = sql::ast::ChosenTable;

/// Works out a new source's tables from what the server has.
class TableChooser {
public:
    TableChooser(const SourceSettings& settings, const sql::ast::CreateSource& statement,
                 const Preparation& preparation)
        : settings_(settings),
          connection_(settings.endpoint.conninfo(), preparation.stop),
          catalog_(connection_, settings.publication, settings.follows),
          names_(
              preparation.catalog.value(),
              {statement.name.schema.empty() ? std::string(catalog::kDefaultSchema) : statement.name.schema,
               statement.name.name}) {
        connection_.work_as();
        std::vector<Error> problems;
        if (settings.follows)
            problems = server_problems(connection_, settings.endpoint.conninfo(), preparation.stop);
        if (!problems.empty()) {
            Error& first = problems.front();
            first.detail += fmt::format("{}{}", first.detail.empty() ? "" : " ", kReadOnlyWay);
            throw Error(first);
        }
        if (!settings.publication.empty()) catalog_.check_publication();
    }

    std::vector<FollowedTable> choose(const sql::ast::PostgresConnector& connector,
                                      PreparedSource& prepared) && {
        offered_ = settings_.publication.empty() ? catalog_.all_tables() : catalog_.published_tables();
        connector.tables ? choose_named(*connector.tables) : choose_all();
        if (sound_ == 0 && !problems_.empty()) throw refusal();
        if (!connector.tables && tables_.empty()) {
            throw settings_.publication.empty()
                ? Error(sqlstate::kUndefinedTable, "the database has no tables")
                : Error(sqlstate::kUndefinedTable, "publication \"{}\" has no tables", settings_.publication);
        }
        if (!problems_.empty())
            notices_.push_back(fmt::format(
                "these tables cannot be followed as they are, and the others are:\n{}", listed_problems()));
        if (settings_.imports_views)
            std::ranges::move(import_all(read_all_definitions(catalog_), described_, tables_, names_),
                              std::back_inserter(notices_));
        prepared.notices = std::move(notices_);
        prepared.declarations = names_.declarations();
        return std::move(tables_);
    }

private:
    void choose_all() {
        for (const UpstreamTable& table : offered_) {
            if (table.is_own) {
                if (table.schema != "epsio")
                    notices_.push_back(
                        fmt::format("table {} is left out, since Tideline itself writes it", table.name));
            } else if (table.columns.empty() || (!table.is_readable && settings_.publication.empty())) {
                problems_.push_back(table.problem.value());
            } else {
                add(names_.table_for(table, table.name), table);
            }
        }
    }

    void choose_named(const std::vector<Choice>& choices) {
        std::vector<FollowedTable> wanted;
        for (const Choice& choice : choices) {
            std::string schema = choice.upstream.schema;
            if (schema.empty()) {
                const bool is_unique =
                    std::ranges::count(offered_, choice.upstream.name, &UpstreamTable::name) == 1;
                schema = is_unique
                             ? std::ranges::find(offered_, choice.upstream.name, &UpstreamTable::name)->schema
                             : "public";
            }
            wanted.push_back({schema, choice.upstream.name, choice.alias.name});
        }
        const std::vector<UpstreamTable> found = catalog_.tables_named(wanted);
        for (std::size_t i = 0; i < choices.size(); ++i) {
            const UpstreamTable* upstream = find_table(found, wanted[i].schema, wanted[i].name);
            if (upstream == nullptr || upstream->columns.empty())
                throw Error(upstream != nullptr ? upstream->problem.value() : no_such_table(wanted[i]))
                    .at(choices[i].upstream.position);
            add(choices[i].columns.empty() ? names_.table_for(*upstream, wanted[i].alias)
                                           : with_columns(choices[i], *upstream),
                *upstream);
        }
    }

    /// A column gets its true type, which any that was given for it must be able to hold. An enum's or an
    /// opaque type's name is that of another workspace, so it is not looked at.
    FollowedTable with_columns(const Choice& choice, const UpstreamTable& upstream) {
        FollowedTable table{upstream.schema, upstream.name, choice.alias.name};
        for (const sql::ast::ColumnDefinition& column : choice.columns) {
            const UpstreamColumn* found = upstream.find(column.name.name);
            Field field{column.name.name, found != nullptr ? found->type : Type()};
            if (column.type && !is_declared_type(field.type)) {
                std::vector<ObjectId> uses;
                field = declared_table({choice.upstream, choice.alias, {column}}, names_.catalog(), uses)
                            .columns.front();
            }
            if (const std::optional<Error> problem = upstream.problem_for(field);
                problem && (found == nullptr || !widens(field.type, found->type)))
                throw Error(*problem)
                    .with_hint("Name the columns that it has, or leave the list out.")
                    .at(column.name.position);
            table.columns.push_back({field.name, names_.type_for(upstream.find(field.name)->type)});
        }
        table.keys = table.keys_among(upstream.keys);
        table.takes_added_columns = choice.takes_added_columns;
        table.default_collation = upstream.default_collation;
        return table;
    }

    /// One that has a problem is in error until that is fixed, and is then followed like the others.
    void add(FollowedTable table, const UpstreamTable& upstream) {
        FollowedTable as_upstream = table;
        for (Field& column : as_upstream.columns) column.type = upstream.find(column.name)->type;
        if (const std::optional<Error> problem = upstream.problem_for(as_upstream)) {
            problems_.push_back(*problem);
        } else {
            ++sound_;
            if (settings_.follows && upstream.hazard) notices_.push_back(explain_in_line(*upstream.hazard));
        }
        tables_.push_back(std::move(table));
        described_.push_back(upstream);
    }

    std::string listed_problems() const {
        std::vector<std::string> lines;
        std::ranges::transform(problems_, std::back_inserter(lines), explain_in_line);
        return fmt::to_string(fmt::join(lines, "\n"));
    }

    Error refusal() const {
        if (problems_.size() == 1) return problems_.front();
        return Error(problems_.front().state, "none of the tables can be followed")
            .with_detail(listed_problems());
    }

    const SourceSettings& settings_;
    Connection connection_;
    UpstreamCatalog catalog_;
    LocalNames names_;
    std::vector<UpstreamTable> offered_, described_;
    std::vector<FollowedTable> tables_;
    std::size_t sound_ = 0;
    std::vector<Error> problems_;
    std::vector<std::string> notices_;
};

std::vector<FollowedTable> find_tables(const SourceSettings& settings,
                                       const sql::ast::PostgresConnector& connector,
                                       const sql::ast::CreateSource& statement,
                                       const Preparation& preparation, PreparedSource& prepared) {
    if (!preparation.catalog) return {};
    const bool is_declared =
        connector.tables &&
        std::ranges::none_of(*connector.tables, [](const Choice& choice) { return choice.columns.empty(); });
    try {
        if (!preparation.is_saved)
            return TableChooser(settings, statement, preparation).choose(connector, prepared);
    } catch (Error& error) {
        if (error.state != sqlstate::kCannotConnect) throw;
        if (!is_declared)
            throw std::move(error).with_detail(
                "The tables' columns must be read from it, unless FOR TABLES lists them.");
        if (settings.imports_views)
            prepared.notices.emplace_back(
                "PostgreSQL is out of reach, so its views come in only with ALTER SOURCE … REFRESH");
    }
    std::vector<FollowedTable> tables;
    for (const Choice& choice : connector.tables.value_or(std::vector<Choice>()))
        tables.push_back(declared_table(choice, *preparation.catalog, prepared.uses));
    return tables;
}

/// A copy of a workspace has the original's definition, but must have slots of its own.
std::string own_slot(ConnectorOptions& options, const Preparation& preparation) {
    options.settle("slot", "tideline_" + random_key().substr(0, kSlotDigits));
    const std::string defined = *options.text("slot");
    if (preparation.is_inherited)
        return fmt::format("tideline_{:016x}", fingerprint(defined + preparation.workspace_id).first);
    if (defined.size() <= kSlotDigits ||
        defined.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") != std::string::npos)
        throw options.invalid("slot", "a slot's name");
    return options.text("slot").value();
}

SourceSettings settings_of(const sql::ast::PostgresConnector& connector,
                           const sql::ast::CreateSource& statement, const Endpoint& endpoint,
                           ConnectorOptions& options, const Preparation& preparation) {
    const bool follows = options.flag("follow").value_or(true);
    const Time interval = duration_option(statement.options, "refresh_interval");
    if (follows && connector.publication.empty())
        throw Error(sqlstate::kSyntaxError, "a source that follows PostgreSQL needs PUBLICATION 'name'")
            .with_hint(std::string(kReadOnlyWay));
    if (follows && interval > 0) {
        throw Error(sqlstate::kInvalidParameterValue,
                    "refresh_interval is only for a source WITH (follow = false)")
            .at(options.find("refresh_interval")->position);
    }
    constexpr Time kLongestInterval = Time{1000} * 3600 * 24 * 366;
    if (interval > kLongestInterval) throw options.invalid("refresh_interval", "at most a year");
    return {endpoint,
            connector.publication,
            follows ? own_slot(options, preparation) : "",
            !preparation.is_durable,
            Mark(kSchemaHeading, preparation),
            preparation.is_inherited,
            follows,
            interval > 0 ? std::optional(std::chrono::milliseconds(interval)) : std::nullopt,
            options.flag("views").value_or(false)};
}

}  // namespace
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
        connector.conninfo, given,
        with_common_options({"slot", "volatility", "follow", "refresh_interval", "views"}), preparation);
    SourceSettings settings = settings_of(connector, statement, endpoint, options, preparation);

    PreparedSource prepared;
    judge_volatility(options, "database", "changed", prepared);
    if (options.find("volatility") == nullptr)
        prepared.volatility_reason =
            "PostgreSQL does not keep its past changes, so a replay would start from a newer copy of its "
            "tables.";
    prepared.secrets = options.new_secrets();
    const std::vector<FollowedTable> tables =
        find_tables(settings, connector, statement, preparation, prepared);
    for (const FollowedTable& table : tables) {
        if (std::ranges::count(tables, table.alias, &FollowedTable::alias) > 1) {
            throw Error(sqlstate::kDuplicateTable, "two tables would be named \"{}\"", table.alias)
                .with_hint("Give one another name, with FOR TABLES (schema.table AS name, …).");
        }
        prepared.relations.push_back(table.relation());
    }
    prepared.definition = fmt::format(
        "{} FROM POSTGRES CONNECTION {}{} FOR TABLES {}{}", definition_head(statement),
        quote_literal(endpoint.shown()),
        connector.publication.empty() ? "" : " PUBLICATION " + quote_literal(connector.publication),
        table_list(tables), options.with_clause());
    if (settings.follows) {
        prepared.cleanup = [endpoint = endpoint, slot = settings.slot](const std::stop_token& stop) {
            drop_slots(endpoint, slot, stop);
        };
    }
    prepared.source = std::make_unique<UpstreamSource>(std::move(settings), tables);
    return prepared;
}

}  // namespace tideline::connectors
