#include "connectors/postgres/confinement.h"

#include "core/spelling.h"

namespace tideline::connectors::postgres {
namespace {

constexpr const char* kCreateGate = R"(
    SET LOCAL ROLE NONE;
    CREATE FUNCTION pg_temp.tideline_confined(path text, statement text, gives_rows boolean) RETURNS SETOF record
    LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog AS $$
    BEGIN
        PERFORM set_config('search_path', path, true);
        IF gives_rows THEN RETURN QUERY EXECUTE statement; ELSE EXECUTE statement; END IF;
    END $$;
    ALTER FUNCTION pg_temp.tideline_confined OWNER TO )";

/// These decide what the text of the next statement means.
constexpr const char* kRestoreSettings =
    "SET search_path = pg_catalog, pg_temp; SET standard_conforming_strings = on; SET client_encoding = "
    "UTF8;";

constexpr const char* kFindGate = R"(
    SELECT pg_get_userbyid(proowner) FROM pg_proc
    WHERE oid = to_regprocedure('pg_temp.tideline_confined(text, text, boolean)') AND prosecdef)";

/// A commit runs the queries of cursors that are held, and the deferred triggers of the tables that were
/// written.
constexpr const char* kFindWorkForCommit = R"(
    CLOSE ALL;
    SELECT conname, tgrelid::regclass FROM pg_trigger JOIN pg_constraint c ON c.oid = tgconstraint
    WHERE tgdeferrable
      AND tgrelid IN (SELECT relation FROM pg_locks WHERE pid = pg_backend_pid() AND mode = 'RowExclusiveLock'))";

}  // namespace

Confinement::Confinement(Connection& connection, const std::string& role) : connection_(connection) {
    if (role.empty()) return;
    const Result found =
        connection.run("SELECT $1::name, pg_has_role($1::name, session_user, 'MEMBER')", {role});
    if (found.flag(0, 1)) return;
    role_ = found.text(0, 0);
    connection.run(kCreateGate + quote_identifier(role_));
}

std::string Confinement::confine(const std::string& statement, const std::string& columns,
                                 const std::optional<std::string>& search_path) {
    if (!is_in_force()) {
        connection_.run("SELECT pg_catalog.set_config('search_path', " +
                        (search_path ? quote_literal(*search_path) : "NULL") + ", true)");
        return statement;
    }
    const Result gate = connection_.run(std::string(kRestoreSettings) + kFindGate);
    if (gate.size() == 0 || gate.text(0, 0) != role_)
        throw Error(sqlstate::kInsufficientPrivilege,
                    "code that ran as role {} changed the function that confines it", role_);
    return fmt::format("SELECT * FROM pg_temp.tideline_confined({}::text, {}::text, {}) AS given ({})",
                       search_path ? quote_literal(*search_path) : "NULL", quote_literal(statement),
                       !columns.empty(), columns.empty() ? "nothing int" : columns);
}

void Confinement::restore_settings() {
    connection_.run(kRestoreSettings);
}

void Confinement::commit() {
    const Result deferred =
        is_in_force() ? connection_.run(std::string(kRestoreSettings) + kFindWorkForCommit) : Result();
    if (deferred.size() > 0) {
        throw Error(sqlstate::kInsufficientPrivilege,
                    "constraint {} of {} is deferrable, so it could run with more rights than role {} has",
                    deferred.text(0, 0), deferred.text(0, 1), role_)
            .with_hint("Make it NOT DEFERRABLE, or connect as that role.");
    }
    connection_.run("COMMIT");
}

}  // namespace tideline::connectors::postgres
