#include "connectors/postgres/destination.h"

#include <fmt/ranges.h>

#include "connectors/encoded_rows.h"
#include "connectors/postgres/upstream_types.h"
#include "core/spelling.h"

namespace tideline::connectors::postgres {

namespace {

bool keeps_values(const Type& there, Type here) {
    here.collation = nullptr;
    if (here.id == TypeId::Interval) here.scale = 0;
    const bool is_printed = here.is_string() || here.id == TypeId::Enum || here.id == TypeId::Opaque;
    return there == here || there == here.without_modifiers() || there == portable_type(here) ||
           (is_printed && there.is_string());
}

}  // namespace

Destination::Destination(Connection& connection, const std::string& written, const std::string& schemas) {
    const Result parts = connection.run(
        "SELECT cardinality(part), coalesce(part[cardinality(part) - 1], "
        "  (SELECT nspname FROM pg_class JOIN pg_namespace n ON n.oid = relnamespace WHERE relname = part[1] "
        "   AND nspname = ANY (path) ORDER BY array_position(path, nspname) LIMIT 1), path[1])::name, "
        "part[cardinality(part)]::name "
        "FROM parse_ident($1) part, CAST($2 AS name[]) path",
        {written, schemas.empty() ? connection.schemas() : schemas});
    if (parts.number(0, 0) > 2 || !parts.cell(0, 1))
        throw Error(sqlstate::kInvalidSchemaName, "{} is not a table's name, with at most its schema",
                    quote_literal(written));
    schema = parts.text(0, 1);
    name = parts.text(0, 2);
    const Result found = connection.run(
        "SELECT relkind = 'r' AND NOT relhassubclass, obj_description(c.oid, 'pg_class'), "
        "CASE WHEN pg_has_role(session_user, relowner, 'MEMBER') THEN nullif(pg_get_userbyid(relowner), "
        "session_user) END, "
        "attname, atttypid, atttypmod, format_type(atttypid, atttypmod), c.oid, "
        "(SELECT typbasetype FROM pg_type WHERE oid = atttypid) "
        "FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace "
        "LEFT JOIN pg_attribute ON attrelid = c.oid AND attnum > 0 AND NOT attisdropped "
        "WHERE nspname = $1 AND relname = $2 ORDER BY attnum",
        {schema, name});
    exists = found.size() > 0;
    if (!exists) return;
    is_plain_table = found.flag(0, 0);
    comment = found.text(0, 1);
    owner = found.text(0, 2);
    oid = found.oid(0, 7);
    for (int row = 0; row < found.size(); ++row) {
        columns.push_back({found.text(row, 3), native_type(found.oid(row, found.oid(row, 8) != 0 ? 8 : 4),
                                                           static_cast<std::int32_t>(found.number(row, 5)))});
        type_names.push_back(found.text(row, 6));
    }
}

std::string Destination::staging() const {
    return qualified(schema, fmt::format("tideline_staging_{:016x}", fingerprint(name).first));
}

bool Destination::can_hold(const Schema& wanted) const {
    return std::ranges::equal(columns, wanted, [](const Field& there, const Field& here) {
        return there.name == here.name && keeps_values(there.type, here.type);
    });
}

std::string Destination::widening_for(const Schema& wanted) const {
    if (!std::ranges::equal(columns, wanted, {}, &Field::name, &Field::name)) return {};
    std::vector<std::string> actions;
    for (std::size_t i = 0; i < wanted.size(); ++i) {
        const Type& there = columns[i].type;
        const Type& here = wanted[i].type;
        const bool is_too_short = there.is_string() && there.precision >= 0 &&
                                  there.precision != here.precision && widens(there, here);
        if (keeps_values(there, here) && !is_too_short) continue;
        // A followed column that was text may have gained its true type.
        if (!widens(there, here) && !there.is(TypeId::Text)) return {};
        actions.push_back(fmt::format("ALTER {0} TYPE {1} USING {0}::{1}", quote_identifier(wanted[i].name),
                                      portable_type(here).short_name()));
    }
    return actions.empty() ? "" : fmt::format("ALTER TABLE {} {}", table(), fmt::join(actions, ", "));
}

std::string Destination::renaming_from(Connection& connection,
                                       const std::optional<FormerTable>& former) const {
    if (exists || !former ||
        !connection.run("SELECT to_regclass($1) = $2::oid", {former->name, std::to_string(former->oid)})
             .flag(0, 0))
        return {};
    return fmt::format("ALTER TABLE IF EXISTS {} RENAME TO {}", former->name, quote_identifier(name));
}

bool Destination::is_own(const Claim& claim) const {
    switch (claim.mark.maker_of(comment)) {
        case Maker::ThisWorkspace: return true;
        case Maker::UnnamedWorkspace: return !claim.is_new;
        // The same script is being run again.
        case Maker::UnsavedRun: return can_hold(claim.columns);
        default: return false;
    }
}

void Destination::check(const Claim& claim) const {
    if (!exists || is_own(claim)) return;
    if (claim.mark.maker_of(comment) != Maker::User) {
        if (claim.may_adopt && claim.is_new) return;
        throw Error(sqlstate::kDuplicateTable, "table {} in PostgreSQL belongs to another workspace", name)
            .with_hint(claim.is_new ? "Name another table, or set use_existing_table to take this one over."
                                    : "To take it over, drop the sink and create it again WITH "
                                      "(use_existing_table = true).");
    }
    if (!claim.may_adopt) {
        throw Error(sqlstate::kDuplicateTable,
                    "table {} already exists in PostgreSQL, and Tideline did not make it", name)
            .with_hint("To have its rows replaced, set use_existing_table.");
    }
    if (!is_plain_table)
        throw Error(sqlstate::kWrongObjectType, "{} is not a plain table, with no partitions or children",
                    name);
    const auto still_holds = [](const Field& there, const Field& here) {
        return there.name == here.name &&
               (there.type.is(TypeId::Text) || keeps_values(there.type, here.type));
    };
    if (claim.is_new ? can_hold(claim.columns) : std::ranges::equal(columns, claim.columns, still_holds))
        return;
    const auto listed = [](const Schema& fields) {
        std::vector<std::string> parts;
        parts.reserve(fields.size());
        for (const Field& field : fields) parts.push_back(field.name + " " + field.type.name());
        return fmt::to_string(fmt::join(parts, ", "));
    };
    throw Error(sqlstate::kDatatypeMismatch, "table {} does not have the columns of the query", name)
        .with_detail(
            fmt::format("It has ({}), and the query has ({}).", listed(columns), listed(claim.columns)));
}

void Destination::take(Connection& connection, const Claim& claim) const {
    check(claim);
    if (claim.mark.maker_of(comment) == Maker::User || comment == claim.mark.comment()) return;
    try {
        connection.run(
            fmt::format("COMMENT ON TABLE {} IS {}", table(), quote_literal(claim.mark.comment())));
    } catch (const Error& error) {
        // A table that was given to another role can still be written under its old mark.
        if (error.state != sqlstate::kInsufficientPrivilege || !is_own(claim)) throw;
    }
}

bool try_to_lock(Connection& connection, const std::string& name) {
    try {
        // A writer that has just gone may take a moment to let go.
        connection.run(
            fmt::format("SET lock_timeout = '300ms'; SELECT pg_advisory_lock(hashtextextended({}, 0)); RESET "
                        "lock_timeout",
                        quote_literal(name)));
        return true;
    } catch (const Error& error) {
        if (error.state != sqlstate::kLockNotAvailable) throw;
        return false;
    }
}

}  // namespace tideline::connectors::postgres
