#include "connectors/postgres/epsio_schema.h"

#include "connectors/postgres/upstream.h"
#include "core/spelling.h"

namespace tideline::connectors::postgres {
namespace {

/// The two numbers name the advisory lock that an attached program holds. USAGE on the schema is the right to
/// call.
constexpr const char* kInstallation = R"sql(
CREATE SCHEMA IF NOT EXISTS epsio;
CREATE TABLE IF NOT EXISTS epsio.calls (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, action text NOT NULL, arguments text[] NOT NULL,
    caller name NOT NULL DEFAULT current_user, schemas name[] NOT NULL DEFAULT current_schemas(false),
    is_taken boolean NOT NULL DEFAULT false, state text, message text, detail text, hint text);
CREATE TABLE IF NOT EXISTS epsio.views (
    view_name text PRIMARY KEY, status text, message text, query text, last_updated timestamptz, latency interval);
ALTER TABLE epsio.calls ENABLE ROW LEVEL SECURITY;
DROP POLICY IF EXISTS own ON epsio.calls;
CREATE POLICY own ON epsio.calls USING (caller = current_user);
GRANT SELECT, DELETE, INSERT (action, arguments) ON epsio.calls TO PUBLIC;
GRANT SELECT ON epsio.views TO PUBLIC;

CREATE OR REPLACE FUNCTION epsio.is_attended() RETURNS boolean LANGUAGE sql AS $$
    SELECT EXISTS (SELECT FROM pg_locks JOIN pg_database d ON d.oid = database
                   WHERE locktype = 'advisory' AND (classid, objid) = (1414087749, 1) AND datname = current_database())
$$;

CREATE OR REPLACE PROCEDURE epsio.request(wanted text, VARIADIC given text[]) LANGUAGE plpgsql AS $$
DECLARE
    own bigint;
    answer epsio.calls;
BEGIN
    IF array_position(given, NULL) IS NOT NULL THEN
        RAISE null_value_not_allowed USING MESSAGE = 'an argument must not be null';
    END IF;
    INSERT INTO epsio.calls (action, arguments) VALUES (wanted, given) RETURNING id INTO own;
    NOTIFY epsio;
    LOOP
        COMMIT;
        SELECT * INTO answer FROM epsio.calls WHERE id = own;
        EXIT WHEN answer.state IS NOT NULL OR NOT epsio.is_attended();
        PERFORM pg_sleep(0.02);
    END LOOP;
    DELETE FROM epsio.calls WHERE id = own;
    COMMIT;
    IF answer.state IS NULL THEN
        RAISE connection_failure USING MESSAGE = 'Tideline is not running',
            HINT = 'Open its workspace again, and see epsio.list_views() for what was done.';
    ELSIF answer.state <> '00000' THEN
        RAISE USING ERRCODE = answer.state, MESSAGE = concat_ws(E'\n', answer.message, nullif(answer.detail, ''), nullif(answer.hint, ''));
    END IF;
END $$;

CREATE OR REPLACE PROCEDURE epsio.create_view(
    view_name text, query text, block_until_running boolean = true, use_existing_table boolean = false) LANGUAGE plpgsql AS $$
BEGIN CALL epsio.request('create_view', view_name, query, block_until_running::text, use_existing_table::text); END $$;
CREATE OR REPLACE PROCEDURE epsio.alter_view(view_name text, query text) LANGUAGE plpgsql AS $$
BEGIN CALL epsio.request('alter_view', view_name, query); END $$;
CREATE OR REPLACE PROCEDURE epsio.rename_view(view_name text, new_name text) LANGUAGE plpgsql AS $$
BEGIN CALL epsio.request('rename_view', view_name, new_name); END $$;
CREATE OR REPLACE PROCEDURE epsio.drop_view(view_name text) LANGUAGE plpgsql AS $$
BEGIN CALL epsio.request('drop_view', view_name); END $$;

CREATE OR REPLACE FUNCTION epsio.list_views() RETURNS SETOF epsio.views LANGUAGE sql AS $$
    SELECT view_name, CASE WHEN attended THEN status ELSE 'error' END,
           CASE WHEN attended THEN message ELSE 'Tideline is not running' END, query, last_updated, latency
    FROM epsio.views, epsio.is_attended() attended ORDER BY view_name
$$;
)sql";

void claim(Connection& connection) {
    try {
        connection.run("SET lock_timeout = '1s'; SELECT pg_advisory_lock(1414087749, 1); RESET lock_timeout");
    } catch (const Error& error) {
        if (error.state != sqlstate::kLockNotAvailable) throw;
        throw Error(sqlstate::kObjectInUse, "another Tideline is attached to that database");
    }
}

/// Nothing if there is no schema.
std::optional<Maker> schema_maker(Connection& connection, const Mark& mark) {
    const Result found = connection.run(
        "SELECT obj_description(oid, 'pg_namespace') FROM pg_namespace WHERE nspname = 'epsio'");
    return found.size() > 0 ? std::optional(mark.maker_of(found.text(0, 0))) : std::nullopt;
}

std::string marking_of_schema(const Mark& mark) {
    return fmt::format("COMMENT ON SCHEMA epsio IS {};", quote_literal(mark.comment()));
}

Error attached_elsewhere() {
    return Error(sqlstate::kObjectInUse, "schema epsio in that database belongs to another workspace");
}

/// From version 18, a table whose replica identity has a generated column cannot be written otherwise.
void publish_generated_columns(Connection& connection) {
    if (connection
            .run("SELECT FROM pg_publication p WHERE pubname = 'epsio' AND to_jsonb(p)->>'pubgencols' = 'n'")
            .size() > 0)
        connection.run("ALTER PUBLICATION epsio SET (publish_generated_columns = stored)");
}

std::string milliseconds_or_null(std::optional<Time> count) {
    return count ? fmt::format("{} * interval '1 ms'", *count) : "NULL::interval";
}

}  // namespace

void install_epsio(Connection& connection, const Mark& mark) {
    claim(connection);
    const std::optional<Maker> maker = schema_maker(connection, mark);
    if (maker == Maker::OtherWorkspace || maker == Maker::UnnamedWorkspace) {
        throw attached_elsewhere().with_hint(
            "CALL epsio.detach() there. If that workspace is gone, run this in PostgreSQL: DROP SCHEMA epsio "
            "CASCADE; DROP PUBLICATION epsio;");
    }
    const Result found = connection.run(
        "SELECT EXISTS (SELECT FROM pg_publication WHERE pubname = 'epsio'), "
        "has_database_privilege(current_database(), 'CREATE'), "
        "format('GRANT CREATE ON DATABASE %I TO %I;', current_database(), current_user)");
    if (maker ? maker == Maker::User : found.flag(0, 0))
        throw Error(sqlstate::kDuplicateObject,
                    "the database has a schema or publication epsio that Tideline did not make");
    if (!found.flag(0, 1))
        throw Error(sqlstate::kInsufficientPrivilege, "permission denied to install schema epsio")
            .with_hint(run_upstream(found.text(0, 2)));
    connection.run(fmt::format("{} {} DELETE FROM epsio.views; {}", kInstallation, marking_of_schema(mark),
                               found.flag(0, 0) ? "" : "CREATE PUBLICATION epsio"));
    publish_generated_columns(connection);
    connection.run("SELECT pg_advisory_unlock_all()");
}

void check_epsio_is_own(Connection& connection, const Mark& mark) {
    const Maker maker = schema_maker(connection, mark).value_or(Maker::ThisWorkspace);
    if (maker == Maker::ThisWorkspace || maker == Maker::UnnamedWorkspace) return;
    throw attached_elsewhere().with_hint(
        "To forget the attachment, run DROP SCHEMA epsio CASCADE in Tideline.");
}

void uninstall_epsio(Connection& connection) {
    connection.run("DROP PUBLICATION IF EXISTS epsio; DROP SCHEMA IF EXISTS epsio CASCADE");
}

void publish_exactly(Connection& connection, const std::vector<FollowedTable>& tables) {
    publish_generated_columns(connection);
    std::set<Oid> wanted;
    for (const UpstreamTable& table :
         UpstreamCatalog(connection, std::string(kEpsioPublication), true).tables_named(tables)) {
        if (!table.hazard && !table.obstacle) wanted.insert(table.oid);
    }
    const Result changes = connection.run(fmt::format(R"(
        WITH wanted AS (SELECT unnest({}) AS id),
        present AS (SELECT prrelid AS id FROM pg_publication_rel JOIN pg_publication p ON p.oid = prpubid WHERE pubname = 'epsio')
        SELECT format('ALTER PUBLICATION epsio %s TABLE %s', CASE WHEN wanted.id IS NULL THEN 'DROP' ELSE 'ADD' END, id::regclass)
        FROM wanted FULL JOIN present USING (id) WHERE wanted.id IS NULL OR present.id IS NULL)",
                                                      oid_array(wanted)));
    std::string statements;
    for (int row = 0; row < changes.size(); ++row) statements += changes.text(row, 0) + ";";
    connection.run(statements);
}

void start_listening(Connection& connection, const Mark& mark) {
    claim(connection);
    check_epsio_is_own(connection, mark);
    connection.run(marking_of_schema(mark) +
                   "LISTEN epsio; DELETE FROM epsio.calls WHERE is_taken AND state IS NOT NULL");
}

void fail_abandoned_calls(Connection& connection) {
    connection.run(R"(
        UPDATE epsio.calls SET state = '08006', message = 'Tideline stopped during the call',
                               hint = 'See epsio.list_views() for whether it took effect.'
        WHERE is_taken AND state IS NULL)");
}

void renew_mark(Connection& connection, const Mark& mark) {
    connection.run(marking_of_schema(mark));
}

void await_listener(Connection& connection) {
    for (int tries = 0; tries < 500 && !connection.run("SELECT epsio.is_attended()").flag(0, 0); ++tries)
        connection.wait(std::chrono::milliseconds(10));
}

std::vector<ViewCall> take_calls(Connection& connection, const std::function<void()>& now_and_then) {
    while (true) {
        const Result taken = connection.run(
            "UPDATE epsio.calls SET is_taken = true WHERE NOT is_taken RETURNING id, caller, "
            "schemas, action, "
            "arguments[1], arguments[2], arguments[3], arguments[4]");
        std::vector<ViewCall> calls;
        calls.reserve(taken.size());
        for (int row = 0; row < taken.size(); ++row) {
            calls.push_back({taken.text(row, 3),
                             {taken.text(row, 4), taken.text(row, 5), taken.text(row, 6), taken.text(row, 7)},
                             taken.text(row, 0),
                             taken.text(row, 1),
                             taken.text(row, 2)});
        }
        if (!calls.empty()) return calls;
        for (now_and_then(); !connection.take_notifications(); now_and_then())
            connection.wait(std::chrono::milliseconds(250));
    }
}

void write_statuses(Connection& connection, const std::vector<ViewStatus>& views) {
    std::string statements = "SET LOCAL synchronous_commit = off; DELETE FROM epsio.views;";
    for (const ViewStatus& view : views) {
        statements += fmt::format(
            "INSERT INTO epsio.views VALUES ({}, {}, nullif({}, ''), {}, 'epoch'::timestamptz + {}, {});",
            quote_literal(view.name), quote_literal(view.status), quote_literal(view.message),
            quote_literal(view.query), milliseconds_or_null(view.last_updated),
            milliseconds_or_null(view.latency));
    }
    connection.run(statements);
}

void write_answer(Connection& connection, const std::string& id, const std::optional<Error>& error) {
    const Error outcome = error.value_or(Error(sqlstate::kSuccessfulCompletion, ""));
    connection.run("UPDATE epsio.calls SET state = $2, message = $3, detail = $4, hint = $5 WHERE id = $1",
                   {id, std::string(outcome.state.code), outcome.message, outcome.detail, outcome.hint});
}

}  // namespace tideline::connectors::postgres
