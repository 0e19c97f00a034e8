#include "storage/file/workspace_file.h"

#include <sstream>

#include "storage/file/records.h"

namespace tideline::storage {
namespace {

constexpr std::int64_t kApplicationId = 0x54494445;  // "TIDE"

constexpr const char* kTables = R"(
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
)";

/// SQLite's integers are signed. The same bits are stored.
template <class Unsigned>
std::int64_t stored(Unsigned value) {
    return static_cast<std::int64_t>(value);
}

template <class Unsigned>
std::optional<std::int64_t> stored(std::optional<Unsigned> value) {
    return value ? std::optional(stored(*value)) : std::nullopt;
}

template <class Unsigned>
std::optional<Unsigned> loaded(const Sqlite::Rows& row, int column) {
    return row.is_null(column) ? std::nullopt : std::optional(static_cast<Unsigned>(row.integer(column)));
}

std::string stored_ids(const std::vector<ObjectId>& ids) {
    std::string text;
    for (const ObjectId id : ids) text += fmt::format("{}{}", text.empty() ? "" : " ", stored(id));
    return text;
}

std::vector<ObjectId> loaded_ids(const std::string& text) {
    std::vector<ObjectId> ids;
    std::istringstream in(text);
    for (std::uint64_t id = 0; in >> id;) ids.push_back(ObjectId{id});
    return ids;
}

}  // namespace

WorkspaceFile::WorkspaceFile(const std::string& path, const std::string& vfs) : database_(path, vfs) {
    if (database_.is_read_only())
        throw Error(sqlstate::kInsufficientPrivilege, "workspace \"{}\" is read-only", path)
            .with_hint("Open a copy.");
    database_.run_script("PRAGMA locking_mode = EXCLUSIVE");
    const bool is_new = database_.integer("SELECT count(*) FROM sqlite_schema") == 0 &&
                        database_.integer("PRAGMA application_id") == 0;
    if (!is_new) check_format();
    database_.run_script(
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA journal_size_limit = 8388608; "
        "PRAGMA secure_delete = FAST; BEGIN EXCLUSIVE");
    if (is_new) {
        database_.run_script(fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}; {}",
                                         kApplicationId, kFormatVersion, kTables)
                                 .c_str());
    }
    database_.run_script("COMMIT");
}

void WorkspaceFile::check_format() {
    if (database_.integer("PRAGMA application_id") != kApplicationId) throw database_.foreign();
    if (const std::int64_t version = database_.integer("PRAGMA user_version"); version > kFormatVersion) {
        throw Error(sqlstate::kFeatureNotSupported,
                    "workspace \"{}\" was saved by a newer version of Tideline", path())
            .with_detail(fmt::format("Its format is version {}, and this program reads up to {}.", version,
                                     kFormatVersion));
    }
    Sqlite::Rows verdict = database_.query("PRAGMA integrity_check(1)");
    if (verdict.next() && verdict.bytes(0) != "ok")
        throw database_.damage(verdict.bytes(0).substr(verdict.bytes(0).rfind('\n') + 1));
}

Contents WorkspaceFile::read() {
    Contents contents;
    if (auto row = database_.query("SELECT shift, rate, frozen, horizon FROM clock"); row.next()) {
        contents.clock = {row.integer(0), row.real(1), row.integer(2) != 0,
                          static_cast<Time>(row.integer(3))};
        if (row.real(1) <= 0 || row.integer(3) <= 0) throw database_.damage("its clock is impossible");
    }
    read_definitions(contents);
    read_objects(contents);
    return contents;
}

void WorkspaceFile::read_definitions(Contents& contents) {
    auto row = database_.query(
        "SELECT sql, id, owner, kind, schema, name, cluster, written, recursion_limit, inputs "
        "FROM definitions ORDER BY place");
    const auto text = [&](int column) { return std::string(row.bytes(column)); };
    while (row.next()) {
        contents.definitions.push_back({text(0), loaded<ObjectId>(row, 1), loaded<ObjectId>(row, 2), text(3),
                                        text(4), text(5), text(6), text(7), row.integer(8),
                                        loaded_ids(text(9))});
    }
}

void WorkspaceFile::read_objects(Contents& contents) {
    for (auto row = database_.query("SELECT id, since, upper, position FROM bookmarks"); row.next();) {
        contents.objects[static_cast<ObjectId>(row.integer(0))].bookmark = {
            loaded<Time>(row, 1), loaded<Time>(row, 2),
            row.is_null(3) ? std::nullopt : std::optional(std::string(row.bytes(3)))};
    }
    for (auto row = database_.query("SELECT id, time, checksum, record FROM updates ORDER BY id, time");
         row.next();) {
        const auto id = static_cast<ObjectId>(row.integer(0));
        const auto time = static_cast<Time>(row.integer(1));
        std::vector<Delta>& deltas = contents.objects[id].deltas;
        if (deltas.empty() || deltas.back().time != time) deltas.push_back({time});
        if (stored(record_checksum(id, time, row.bytes(3))) == row.integer(2) &&
            decode_record(row.bytes(3), deltas.back()))
            continue;
        const auto owner = std::ranges::find(contents.definitions, id, &Definition::id);
        throw database_.damage(fmt::format("the updates of {} at time {} do not match their checksum",
                                           owner == contents.definitions.end() ? "an object" : owner->name,
                                           time));
    }
}

void WorkspaceFile::write(const Changeset& changes) {
    bool committing = false;
    try {
        database_.run("BEGIN");
        apply(changes);
        committing = true;
        database_.run("COMMIT");
    } catch (const std::exception&) {
        // With a full disk the record that commits was never written. After a failed sync, it may have been.
        in_doubt_ = committing && current_error().state != sqlstate::kDiskFull;
        database_.roll_back();
        throw;
    }
    database_.allow_checkpoint_on_close(true);
}

void WorkspaceFile::apply(const Changeset& changes) {
    for (const ObjectId id : changes.cleared) erase(id);
    for (const auto& [id, delta] : changes.updates) insert(id, delta);
    for (const auto& [id, bookmark] : changes.bookmarks) mark(id, bookmark);
    for (const auto& [id, snapshot] : changes.snapshots) {
        database_.run("DELETE FROM updates WHERE id = ? AND time <= ?", stored(id), stored(snapshot.time));
        insert(id, snapshot);
    }

    for (const ObjectId id : changes.removed) erase(id);
    if (changes.definitions) {
        database_.run("DELETE FROM definitions");
        for (const Definition& each : *changes.definitions) {
            database_.run("INSERT INTO definitions VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", each.sql,
                          stored(each.id), stored(each.owner), each.kind, each.schema, each.name,
                          each.cluster, each.written, each.recursion_limit, stored_ids(each.inputs));
        }
    }
    if (const auto& clock = changes.clock) {
        database_.run("REPLACE INTO clock VALUES (1, ?, ?, ?, ?)", stored(clock->horizon), clock->offset,
                      clock->rate, stored(clock->frozen));
    }
}

void WorkspaceFile::insert(ObjectId id, const Delta& delta) {
    const auto add = [&](const auto& part) {
        if (part.empty()) return;
        encode_record(part, record_);
        database_.run("INSERT INTO updates VALUES (?, ?, ?, ?)", stored(id), stored(delta.time),
                      stored(record_checksum(id, delta.time, record_)), Blob{record_});
    };
    for (const BlockPtr& block : delta.blocks) add(*block);
    add(delta.errors);
}

void WorkspaceFile::erase(ObjectId id) {
    database_.run("DELETE FROM updates WHERE id = ?", stored(id));
    database_.run("DELETE FROM bookmarks WHERE id = ?", stored(id));
}

void WorkspaceFile::mark(ObjectId id, const Bookmark& bookmark) {
    database_.run(
        "INSERT INTO bookmarks VALUES (?1, ?2, ?3, ?4) ON CONFLICT DO UPDATE "
        "SET since = coalesce(?2, since), upper = coalesce(?3, upper), position = coalesce(?4, position)",
        stored(id), stored(bookmark.since), stored(bookmark.upper),
        bookmark.position ? std::optional(Blob{*bookmark.position}) : std::nullopt);
}

}  // namespace tideline::storage
