#include "connectors/postgres/validation.h"

#include "connectors/postgres/confinement.h"
#include "core/spelling.h"

namespace tideline::connectors::postgres {
namespace {

/// Leaves a view of the query, and returns its tree, its width and its OID. Even this can run the caller's
/// code, as when a constant is checked against a domain.
Result resolve(Connection& connection, Confinement& caller, const std::string& query,
               const std::string& path) {
    connection.run(caller.confine("CREATE OR REPLACE TEMPORARY VIEW tideline_vetted AS " + query, "", path),
                   {});
    // Nothing of the caller's may be found by the checks, which run with this connection's own rights.
    caller.restore_settings();
    return connection.run(
        "SELECT ev_action, relnatts, c.oid FROM pg_class c JOIN pg_rewrite ON ev_class = c.oid "
        "WHERE c.oid = 'tideline_vetted'::regclass");
}

}  // namespace

ValidatedQuery validate_query(Connection& connection, const std::string& query, const std::string& caller,
                              const std::string& schemas) {
    ValidatedQuery validated;
    validated.search_path = names_in(connection, schemas.empty() ? connection.schemas() : schemas);
    std::vector<std::string> quoted;
    std::ranges::transform(validated.search_path, std::back_inserter(quoted), quote_identifier);
    const std::string path = fmt::to_string(fmt::join(quoted, ","));
    connection.run("BEGIN");
    Confinement confinement(connection, caller);
    const Result view = resolve(connection, confinement, query, path);
    connection.run("SET LOCAL DateStyle TO DEFAULT; SET LOCAL IntervalStyle TO DEFAULT");
    if (resolve(connection, confinement, query, path).text(0, 0) != view.text(0, 0)) {
        throw Error(sqlstate::kFeatureNotSupported,
                    "the database's DateStyle or IntervalStyle gives a constant in the query another meaning")
            .with_hint("Write dates as '2024-01-31', and intervals with their units.");
    }
    connection.run("ROLLBACK");

    UpstreamCatalog catalog(connection, std::string(kEpsioPublication), true);
    validated.mentions = validate_tree(catalog, parse_node_tree(view.text(0, 0)).children.at(0));
    validated.mentions.relations.erase(view.oid(0, 2));
    validated.width = static_cast<std::size_t>(view.number(0, 1));
    validated.definitions =
        read_definitions(catalog, query, validated.mentions, caller, validated.search_path);
    std::set<Oid> tables;
    for (const auto& [oid, name] : validated.definitions.tables) tables.insert(oid);
    validated.tables = catalog.tables_among(tables);
    return validated;
}

}  // namespace tideline::connectors::postgres
