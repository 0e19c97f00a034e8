#include "storage/file/format.h"

#include <array>

namespace tideline::storage {
namespace {

constexpr std::int64_t kApplicationId = 0x54494445;

/// A new file is made by running them all. One that has been released never changes.
constexpr std::array<const char*, kFormatVersion> kMigrations{
    R"(
    CREATE TABLE clock (
        only INTEGER PRIMARY KEY, horizon INTEGER NOT NULL, shift INTEGER NOT NULL, rate REAL NOT NULL,
        frozen INTEGER NOT NULL);
    CREATE TABLE definitions (
        place INTEGER PRIMARY KEY, sql TEXT NOT NULL, id INTEGER, owner INTEGER, kind TEXT NOT NULL,
        schema TEXT NOT NULL, name TEXT NOT NULL, cluster TEXT NOT NULL, written TEXT NOT NULL,
        recursion_limit INTEGER NOT NULL, inputs TEXT NOT NULL);
    CREATE TABLE bookmarks (id INTEGER PRIMARY KEY, since INTEGER, upper INTEGER, position BLOB);
    CREATE TABLE updates (
        id INTEGER NOT NULL, time INTEGER NOT NULL, checksum INTEGER NOT NULL, record BLOB NOT NULL);
    CREATE INDEX updates_in_order ON updates (id, time);
    )",
    // Version 1 left the rows of dropped objects in its free pages. Its definitions were a script, in which
    // only objects had ids, and a paused source was followed by ALTER SOURCE.
    R"(
    CREATE TABLE header (
        only INTEGER PRIMARY KEY, workspace TEXT NOT NULL, birth INTEGER NOT NULL, epoch INTEGER NOT NULL,
        previous_epoch INTEGER NOT NULL, whole INTEGER NOT NULL, needs_vacuum INTEGER NOT NULL,
        checksum INTEGER);
    INSERT INTO header SELECT 1, '', 0, 1, 0, 0, count(*), NULL FROM clock;
    ALTER TABLE definitions RENAME TO statements;
    CREATE TABLE definitions (
        id INTEGER PRIMARY KEY, kind TEXT NOT NULL, sql TEXT NOT NULL, schema TEXT NOT NULL DEFAULT '',
        name TEXT NOT NULL DEFAULT '', owner INTEGER, cluster TEXT NOT NULL DEFAULT '',
        recursion_limit INTEGER NOT NULL DEFAULT 0, revision INTEGER NOT NULL DEFAULT 0,
        bindings TEXT NOT NULL DEFAULT '{}', inputs TEXT NOT NULL DEFAULT '', layout TEXT NOT NULL DEFAULT '',
        maker TEXT NOT NULL DEFAULT '', written TEXT NOT NULL DEFAULT '', paused INTEGER NOT NULL DEFAULT 0,
        time_zone TEXT NOT NULL DEFAULT '', comments TEXT NOT NULL DEFAULT '{}',
        checksum INTEGER);
    INSERT INTO definitions (id, kind, sql, schema, name, owner, cluster, recursion_limit, inputs, written, paused)
        SELECT id, kind, sql, schema, name, owner, cluster, recursion_limit, inputs, written, EXISTS (
            SELECT 1 FROM statements AS next
            WHERE next.place = own.place + 1 AND next.id IS NULL AND next.sql LIKE 'ALTER SOURCE %')
        FROM statements AS own WHERE id IS NOT NULL;
    INSERT INTO statements SELECT 0, 'CREATE SCHEMA public', NULL, NULL, '', '', '', '', '', 0, ''
        WHERE EXISTS (SELECT 1 FROM statements)
        AND NOT EXISTS (SELECT 1 FROM statements WHERE sql = 'DROP SCHEMA public');
    WITH
        kinds (start, kind) AS (VALUES
            ('CREATE SCHEMA *', 'schema'), ('CREATE TIMELINE *', 'timeline'), ('ALTER SYSTEM *', 'setting'),
            ('CREATE CLUSTER REPLICA *', 'cluster replica'), ('CREATE CLUSTER *FACTOR = 0)', 'cluster'),
            ('ALTER CLUSTER *', 'cluster')),
        ids (id) AS (
            SELECT 1000 UNION ALL SELECT max(id) FROM statements UNION ALL SELECT max(id) FROM bookmarks
            UNION ALL SELECT max(id) FROM updates)
        INSERT INTO definitions (id, kind, sql)
        SELECT (SELECT max(id) FROM ids) + 1 + place, kinds.kind, sql
        FROM statements JOIN kinds ON sql GLOB start WHERE id IS NULL;
    DROP TABLE statements;
    CREATE TABLE cleanups (
        id INTEGER PRIMARY KEY, name TEXT NOT NULL, sql TEXT NOT NULL, maker TEXT NOT NULL, secrets TEXT NOT NULL,
        checksum INTEGER);
    CREATE TABLE addenda (place INTEGER PRIMARY KEY, id INTEGER NOT NULL, addendum BLOB NOT NULL, checksum INTEGER);
    CREATE INDEX addenda_by_object ON addenda (id);
CREATE TABLE documents (name TEXT PRIMARY KEY, text TEXT NOT NULL, checksum INTEGER);
    ALTER TABLE bookmarks ADD COLUMN checksum INTEGER;
    ALTER TABLE clock ADD COLUMN checksum INTEGER;
    )"};

}  // namespace

void seal_rows(Sqlite& database, const SealedTable& table, std::optional<std::int64_t> row) {
    const std::string all = fmt::format("UPDATE {} SET checksum = checksum({})", table.name, table.columns);
    row ? database.run(all + " WHERE rowid = ?", *row) : database.run(all);
}

void check_rows(Sqlite& database, const SealedTable& table) {
    auto row = database.query(
        fmt::format("SELECT rowid FROM {} WHERE checksum IS NOT checksum({})", table.name, table.columns));
    if (row.next())
        throw database.damage(
            fmt::format("row {} of its {} does not match its checksum", row.integer(0), table.name));
}

Error not_a_workspace(const std::string& path) {
    return Error(sqlstate::kWrongObjectType, "\"{}\" is not a Tideline workspace", path);
}

std::int64_t format_version(Sqlite& database) {
    const std::int64_t application = database.integer("PRAGMA application_id");
    if (application == 0 && database.integer("SELECT count(*) FROM sqlite_schema") == 0) return 0;
    const std::int64_t version = database.integer("PRAGMA user_version");
    if (application != kApplicationId || version < 1) throw not_a_workspace(database.path());
    if (version <= kFormatVersion) return version;
    throw Error(sqlstate::kFeatureNotSupported, "workspace \"{}\" was saved by a newer version of Tideline",
                database.path())
        .with_detail(fmt::format("Its format is version {}, and this program reads up to {}.", version,
                                 kFormatVersion));
}

void migrate(Sqlite& database, std::int64_t version) {
    if (version == kFormatVersion) return;
    for (; version < kFormatVersion; ++version) database.run_script(kMigrations.at(version));
    for (const SealedTable& table : {kHeaderTable, kClockTable, kDefinitionsTable, kBookmarksTable})
        seal_rows(database, table);
    database.run_script(
        fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}", kApplicationId, version).c_str());
}

}  // namespace tideline::storage
