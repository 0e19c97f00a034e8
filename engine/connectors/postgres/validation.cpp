#include "connectors/postgres/validation.h"

#include "connectors/postgres/confinement.h"
#include "connectors/postgres/tree_validator.h"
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

void check_readable(Connection& connection, const std::string& oids, const std::string& caller) {
    const Result found = connection.run(
        "SELECT oid::regclass, relkind IN ('r', 'p') AND relnamespace NOT IN ('pg_catalog'::regnamespace, "
        "'information_schema'::regnamespace), "
        "has_table_privilege(coalesce(nullif($2, ''), current_user), oid, 'SELECT'), relrowsecurity FROM "
        "pg_class WHERE oid = ANY ($1)",
        {oids, caller});
    for (int row = 0; row < found.size(); ++row) {
        const std::string name = found.text(row, 0);
        if (!found.flag(row, 1))
            throw Error(sqlstate::kWrongObjectType, "a view can read only ordinary tables, and {} is not one",
                        name);
        if (!found.flag(row, 2))
            throw Error(sqlstate::kInsufficientPrivilege, "permission denied for table {}", name);
        if (found.flag(row, 3))
            throw unsupported(fmt::format("reading {}, which has row-level security,", name));
    }
}

}  // namespace

ValidatedQuery validate_query(Connection& connection, const std::string& query, const std::string& caller,
                              const std::string& schemas) {
    const Result session = connection.run(
        "SELECT reset_val, path, array_to_string(ARRAY(SELECT quote_ident(unnest(path))), ',') "
        "FROM pg_settings, CAST($1 AS name[]) path WHERE name = "
        "'TimeZone'",
        {schemas.empty() ? connection.schemas() : schemas});
    connection.run("BEGIN");
    Confinement confinement(connection, caller);
    const Result view = resolve(connection, confinement, query, session.text(0, 2));
    connection.run("SET LOCAL DateStyle TO DEFAULT; SET LOCAL IntervalStyle TO DEFAULT");
    if (resolve(connection, confinement, query, session.text(0, 2)).text(0, 0) != view.text(0, 0)) {
        throw Error(sqlstate::kFeatureNotSupported,
                    "the database's DateStyle or IntervalStyle gives a constant in the query another meaning")
            .with_hint("Write dates as '2024-01-31', and intervals with their units.");
    }
    std::set<Oid> relations =
        validate_tree(connection, parse_node_tree(view.text(0, 0)).children.at(0), session.text(0, 0));
    relations.erase(static_cast<Oid>(view.number(0, 2)));

    const std::string oids = fmt::format("{{{}}}", fmt::join(relations, ","));
    check_readable(connection, oids, caller);
    ValidatedQuery validated{tables_among(connection, fmt::format("SELECT unnest('{}'::oid[])", oids)),
                             {},
                             static_cast<std::size_t>(view.number(0, 1)),
                             session.text(0, 0)};
    for (const UpstreamTable& table : validated.tables) {
        if (table.is_own)
            throw unsupported(fmt::format("reading {}, which Tideline itself writes,", table.name))
                .with_hint("Repeat its query instead.");
        if (table.problem) throw Error(*table.problem);
    }
    connection.run("ROLLBACK");

    const Result visible = connection.run(
        "SELECT DISTINCT ON (relname) relname, nspname FROM pg_class JOIN pg_namespace n ON n.oid = "
        "relnamespace "
        "WHERE nspname = ANY ($2::name[]) AND relname IN (SELECT relname FROM pg_class WHERE oid = ANY ($1)) "
        "ORDER BY relname, array_position($2::name[], nspname)",
        {oids, session.text(0, 1)});
    for (int row = 0; row < visible.size(); ++row)
        validated.visible[visible.text(row, 0)] = visible.text(row, 1);
    return validated;
}

}  // namespace tideline::connectors::postgres
