#include "connectors/postgres/upstream.h"

#include <sstream>

#include "connectors/postgres/mark.h"
#include "core/spelling.h"
#include "expr/scalars/quoting.h"

namespace tideline::connectors::postgres {
namespace {

constexpr std::string_view kRunUpstream = "In PostgreSQL, run: ";

/// `listed` gives each table's `oid`, and the `terms` on which it is published. A partitioned table counts as
/// listed if all its partitions are. There is a row for each column.
constexpr const char* kDescribeTables = R"(
    WITH listed AS MATERIALIZED ({listed}),
    candidates AS (
        SELECT oid FROM listed
        UNION SELECT pg_partition_root(oid)::oid FROM listed JOIN pg_class USING (oid) WHERE relispartition),
    members AS MATERIALIZED (
        SELECT oid AS root, oid FROM candidates
        UNION SELECT oid, (pg_partition_tree(oid)).relid::oid FROM candidates JOIN pg_class USING (oid) WHERE relkind = 'p'),
    tables AS MATERIALIZED (
        SELECT root, string_agg(oid::text, ' ') AS members, string_agg(oid::text, ' ') FILTER (WHERE relkind <> 'p') AS leaves,
               string_agg(concat_ws(':', oid, relfilenode, terms->>'entries',
                   (SELECT string_agg(xmin::text, ',') FROM pg_inherits WHERE inhrelid = oid),
                   (SELECT string_agg(xmin::text, ',') FROM pg_depend
                    WHERE classid = 'pg_class'::regclass AND objid = oid AND refclassid = 'pg_namespace'::regclass)),
                   ' ' ORDER BY oid) AS identity,
               string_agg(format('ALTER TABLE %s REPLICA IDENTITY FULL;', oid::regclass), ' ' ORDER BY oid)
                   FILTER (WHERE relreplident <> 'f') AS identity_fix,
               bool_or(terms->>'rowfilter' IS NOT NULL) AS is_filtered, bool_or(relpersistence <> 'p' OR relkind = 'f') AS is_unlogged
        FROM members JOIN pg_class USING (oid) LEFT JOIN listed USING (oid) GROUP BY root
        HAVING bool_and(relkind = 'p' OR oid IN (SELECT m.oid FROM members m JOIN listed l ON l.oid = m.root)))
    SELECT root, nspname, relname, members, leaves, identity,
           NOT EXISTS (SELECT FROM members m JOIN tables other USING (root) WHERE m.oid = t.root AND m.root <> t.root),
           nspname = 'epsio' OR starts_with(obj_description(root, 'pg_class'), {comment}),
           identity_fix, is_filtered, is_unlogged, relkind = 'r' AND EXISTS (SELECT FROM pg_inherits WHERE inhparent = root),
           has_table_privilege(root, 'SELECT'), quote_ident(current_user), attname, atttypid, atttypmod, attnum,
           (SELECT md5(string_agg(e.oid || enumlabel, ' ' ORDER BY e.oid)) FROM pg_type y JOIN pg_enum e
            ON enumtypid IN (y.oid, typelem, typbasetype) WHERE y.oid = atttypid)
    FROM tables t JOIN pg_class c ON c.oid = root JOIN pg_namespace n ON n.oid = relnamespace
         LEFT JOIN listed ON listed.oid = root
         JOIN pg_attribute ON attrelid = root AND attnum > 0 AND NOT attisdropped AND attgenerated = ''
                          AND coalesce(terms->'attnames' ? attname, true)
    ORDER BY nspname, relname, attnum)";

/// `entries` are those of the publication that name the table, or one that it is a partition of.
constexpr const char* kPublishedTables = R"(
    SELECT c.oid, to_jsonb(t) || jsonb_build_object('entries', (
        SELECT string_agg(r.oid::text, ',' ORDER BY r.oid) FROM pg_publication_rel r
        WHERE prpubid = p.oid AND prrelid = ANY (c.oid || ARRAY(SELECT pg_partition_ancestors(c.oid)::oid)))) AS terms
    FROM pg_publication p JOIN pg_publication_tables t USING (pubname) JOIN pg_namespace n ON nspname = schemaname
         JOIN pg_class c ON relnamespace = n.oid AND relname = tablename
    WHERE pubname = )";

/// What depends on it, other than a table's entry, is a schema's. Those have no catalog before version 15.
constexpr const char* kDescribePublication = R"(
    SELECT pubinsert AND pubupdate AND pubdelete AND pubtruncate, concat_ws(':', oid, xmin, (
        SELECT string_agg(objid::text, ',' ORDER BY objid) FROM pg_depend
        WHERE refclassid = 'pg_publication'::regclass AND refobjid = p.oid AND classid <> 'pg_publication_rel'::regclass))
    FROM pg_publication p WHERE pubname = )";

enum Described : std::uint8_t {
    Root,
    SchemaName,
    TableName,
    Members,
    Leaves,
    Identity,
    IsTop,
    IsOwn,
    IdentityFix,
    IsFiltered,
    IsUnlogged,
    HasChildren,
    MaySelect,
    User,
    ColumnName,
    ColumnType,
    ColumnModifiers,
    ColumnNumber,
    EnumLabels  ///< Renaming one changes values, and the stream does not say so.
};

std::string shown_name(std::string_view schema, std::string_view name) {
    return expr::quote_name_if_needed(schema) + "." + expr::quote_name_if_needed(name);
}

std::set<Oid> oid_set(const std::string& text) {
    std::istringstream in(text);
    return {std::istream_iterator<Oid>(in), {}};
}

std::optional<Error> table_problem(const Result& rows, int row) {
    const std::string name = shown_name(rows.text(row, SchemaName), rows.text(row, TableName));
    if (rows.flag(row, IsUnlogged))
        return unsupported(fmt::format("following {}, which is not written to the WAL,", name));
    if (rows.flag(row, HasChildren))
        return unsupported(fmt::format("following {}, which other tables inherit from,", name));
    if (rows.flag(row, IsFiltered))
        return unsupported(fmt::format("the publication's row filter on {}", name))
            .with_hint("Filter in a view instead.");
    if (!rows.flag(row, MaySelect)) {
        return Error(sqlstate::kInsufficientPrivilege, "permission denied for table {}", name)
            .with_hint(run_upstream(fmt::format("GRANT SELECT ON {} TO {};", name, rows.text(row, User))));
    }
    if (!rows.cell(row, IdentityFix)) return {};
    return Error(sqlstate::kObjectNotInPrerequisiteState, "table {} does not have REPLICA IDENTITY FULL",
                 name)
        .with_detail("Without it, an update or a delete does not say which row it removes.")
        .with_hint(run_upstream(rows.text(row, IdentityFix)));
}

std::vector<UpstreamTable> describe(Connection& connection, const std::string& listed) {
    const Result rows = connection.run(fmt::format(fmt::runtime(kDescribeTables), fmt::arg("listed", listed),
                                                   fmt::arg("comment", quote_literal(kResultTableHeading))));
    std::vector<UpstreamTable> tables;
    for (int row = 0; row < rows.size(); ++row) {
        if (row == 0 || rows.cell(row, Root) != rows.cell(row - 1, Root)) {
            tables.push_back({.schema = rows.text(row, SchemaName),
                              .name = rows.text(row, TableName),
                              .members = oid_set(rows.text(row, Members)),
                              .leaves = oid_set(rows.text(row, Leaves)),
                              .identity = rows.text(row, Identity),
                              .is_top = rows.flag(row, IsTop),
                              .is_own = rows.flag(row, IsOwn),
                              .problem = table_problem(rows, row)});
        }
        const Type type = local_type(static_cast<Oid>(rows.number(row, ColumnType)),
                                     static_cast<std::int32_t>(rows.number(row, ColumnModifiers)));
        tables.back().columns.push_back({rows.text(row, ColumnName), type});
        tables.back().column_identities.push_back(rows.text(row, ColumnNumber) + ":" +
                                                  rows.text(row, ColumnType) + rows.text(row, EnumLabels));
    }
    return tables;
}

}  // namespace

std::optional<Error> UpstreamTable::problem_for(const Schema& wanted) const {
    for (const Field& column : wanted) {
        const auto found = std::ranges::find(columns, column.name, &Field::name);
        if (found != columns.end() && found->type == column.type) continue;
        return Error(sqlstate::kDatatypeMismatch, "column \"{}\" of {} is {}, but the source has it as {}",
                     column.name, shown_name(schema, name),
                     found == columns.end() ? "gone" : "now " + found->type.name(), column.type.name())
            .with_hint(
                "Undo that change in PostgreSQL, or create the source again to take up the new columns.");
    }
    return problem;
}

std::string UpstreamTable::signature_for(const Schema& wanted) const {
    if (const auto error = problem_for(wanted)) return error->message;
    std::string signature = identity;
    for (const Field& column : wanted)
        signature +=
            " " + column_identities[std::ranges::find(columns, column.name, &Field::name) - columns.begin()];
    return signature;
}

bool is_shared_type(Oid oid) {
    const PgType* known = find_pg_type(oid);
    return known != nullptr && known->held_as != TypeId::Opaque && known->held_as != TypeId::Reference;
}

bool is_native_type(Oid oid) {
    return is_shared_type(oid) && find_pg_type(oid)->held_as != TypeId::Record;
}

Type local_type(Oid oid, std::int32_t modifiers) {
    if (!is_native_type(oid)) return TypeId::Text;
    const PgType& known = *find_pg_type(oid);
    const Type element = with_packed_modifiers(known.held_as, modifiers);
    return oid == known.array_oid ? Type::array_of(element) : element;
}

std::string run_upstream(std::string_view statement) {
    return fmt::format("{}{}", kRunUpstream, statement);
}

std::string fixing_statement(const Error& error) {
    return error.hint.starts_with(kRunUpstream) ? error.hint.substr(kRunUpstream.size()) : "";
}

std::vector<Error> server_problems(Connection& connection) {
    const Result facts = connection.run(
        "SELECT current_setting('server_version_num'), current_setting('wal_level'), rolreplication OR "
        "rolsuper, "
        "quote_ident(rolname) FROM pg_roles WHERE rolname = current_user");
    std::vector<Error> problems;
    if (facts.number(0, 0) < 130'000)
        problems.push_back(unsupported("a PostgreSQL server older than version 13"));
    if (facts.text(0, 1) != "logical") {
        problems.push_back(
            Error(sqlstate::kObjectNotInPrerequisiteState,
                  "PostgreSQL's wal_level is {}, and must be logical", facts.text(0, 1))
                .with_hint(run_upstream("ALTER SYSTEM SET wal_level = logical;  -- and then restart it")));
    }
    if (!facts.flag(0, 2)) {
        problems.push_back(
            Error(sqlstate::kInsufficientPrivilege, "user {} may not follow PostgreSQL's changes",
                  facts.text(0, 3))
                .with_hint(run_upstream(fmt::format("ALTER ROLE {} REPLICATION;", facts.text(0, 3)))));
    }
    return problems;
}

std::vector<std::string> publications(Connection& connection) {
    const Result found =
        connection.run("SELECT pubname FROM pg_publication WHERE pubname <> 'epsio' ORDER BY 1");
    std::vector<std::string> names;
    names.reserve(found.size());
    for (int row = 0; row < found.size(); ++row) names.push_back(found.text(row, 0));
    return names;
}

std::string check_publication(Connection& connection, const std::string& name) {
    const Result found = connection.run(kDescribePublication + quote_literal(name));
    if (found.size() == 0) {
        throw Error(sqlstate::kUndefinedObject, "publication \"{}\" does not exist", name)
            .with_hint(run_upstream(
                fmt::format("CREATE PUBLICATION {} FOR ALL TABLES;", expr::quote_name_if_needed(name))));
    }
    if (found.flag(0, 0)) return found.text(0, 1);
    throw Error(sqlstate::kObjectNotInPrerequisiteState, "publication \"{}\" leaves out some kinds of change",
                name)
        .with_hint(run_upstream(
            fmt::format("ALTER PUBLICATION {} SET (publish = 'insert, update, delete, truncate');",
                        expr::quote_name_if_needed(name))));
}

std::vector<UpstreamTable> published_tables(Connection& connection, const std::string& publication) {
    return describe(connection, kPublishedTables + quote_literal(publication));
}

std::vector<UpstreamTable> tables_among(Connection& connection, const std::string& oids) {
    return describe(connection,
                    fmt::format("SELECT oid::oid, NULL::jsonb AS terms FROM ({}) chosen (oid)", oids));
}

const UpstreamTable* find_table(const std::vector<UpstreamTable>& tables, std::string_view schema,
                                std::string_view name) {
    const auto found = std::ranges::find_if(
        tables, [&](const UpstreamTable& table) { return table.schema == schema && table.name == name; });
    return found == tables.end() ? nullptr : &*found;
}

Error not_published(const FollowedTable& table, const std::string& publication) {
    const std::string name = shown_name(table.schema, table.name);
    return Error(sqlstate::kUndefinedTable,
                 "table {} does not exist in PostgreSQL, or is not in publication \"{}\"", name, publication)
        .with_hint(
            fmt::format("In PostgreSQL, create it if need be, and run: ALTER PUBLICATION {} ADD TABLE {};",
                        expr::quote_name_if_needed(publication), name));
}

}  // namespace tideline::connectors::postgres
