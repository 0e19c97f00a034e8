#include "storage/file/workspace_file.h"

#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>

#include <sstream>

#include "core/values/json/json.h"
#include "storage/file/format.h"
#include "storage/file/records.h"

namespace tideline::storage {
namespace {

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

void read_header_and_clock(Sqlite& database, Contents& contents) {
    if (auto row = database.query("SELECT workspace, birth FROM header"); row.next())
        contents.identity = {std::string(row.bytes(0)), static_cast<std::uint64_t>(row.integer(1))};
    if (auto row = database.query("SELECT shift, rate, frozen, horizon FROM clock"); row.next()) {
        contents.clock = {row.integer(0), row.real(1), row.integer(2) != 0,
                          static_cast<Time>(row.integer(3))};
        if (row.real(1) <= 0 || row.integer(3) <= 0) throw database.damage("its clock is impossible");
    }
}

std::map<std::string, std::string> loaded_pairs(Sqlite& database, const std::string& json) {
    std::map<std::string, std::string> pairs;
    for (auto row = database.query("SELECT key, value FROM json_each(?)", json); row.next();)
        pairs.emplace(row.bytes(0), row.bytes(1));
    return pairs;
}

std::string stored_pairs(const std::map<std::string, std::string>& pairs) {
    std::vector<std::string> members;
    members.reserve(pairs.size());
    for (const auto& [name, value] : pairs) members.push_back(quoted_json(name) + ": " + quoted_json(value));
    return "{" + absl::StrJoin(members, ", ") + "}";
}

void read_definitions(Sqlite& database, Contents& contents) {
    auto row =
        database.query(fmt::format("SELECT {} FROM definitions ORDER BY id", kDefinitionsTable.columns));
    const auto text = [&](int column) { return std::string(row.bytes(column)); };
    while (row.next()) {
        contents.definitions.push_back({static_cast<ObjectId>(row.integer(0)),
                                        text(1),
                                        text(2),
                                        {text(3), text(4)},
                                        loaded<ObjectId>(row, 5),
                                        text(6),
                                        row.integer(7),
                                        row.integer(8),
                                        loaded_pairs(database, text(9)),
                                        loaded_ids(text(10)),
                                        text(11),
                                        text(12),
                                        text(13),
                                        row.integer(14) != 0,
                                        text(15),
                                        loaded_pairs(database, text(16))});
    }
}

void read_cleanups(Sqlite& database, Contents& contents) {
    auto row = database.query(fmt::format("SELECT {} FROM cleanups", kCleanupsTable.columns));
    const auto text = [&](int column) { return std::string(row.bytes(column)); };
    while (row.next()) {
        contents.cleanups.push_back({static_cast<ObjectId>(row.integer(0)), text(1), text(2), text(3),
                                     absl::StrSplit(text(4), ' ', absl::SkipEmpty())});
    }
}

void read_objects(Sqlite& database, Contents& contents) {
    for (auto row = database.query("SELECT id, since, upper, position FROM bookmarks"); row.next();) {
        contents.objects[static_cast<ObjectId>(row.integer(0))].bookmark = {
            loaded<Time>(row, 1), loaded<Time>(row, 2),
            row.is_null(3) ? std::nullopt : std::optional(std::string(row.bytes(3)))};
    }
    for (auto row = database.query("SELECT id, addendum FROM addenda ORDER BY place"); row.next();) {
        auto& position = contents.objects[static_cast<ObjectId>(row.integer(0))].bookmark.position;
        if (!position) throw database.damage("a position has an addendum and no beginning");
        *position += row.bytes(1);
    }
    for (auto row = database.query("SELECT id, time, checksum, record FROM updates ORDER BY id, time");
         row.next();) {
        const auto id = static_cast<ObjectId>(row.integer(0));
        const auto time = static_cast<Time>(row.integer(1));
        std::vector<Delta>& deltas = contents.objects[id].deltas;
        if (deltas.empty() || deltas.back().time != time) deltas.push_back({time});
        if (stored(record_checksum(id, time, row.bytes(3))) == row.integer(2) &&
            decode_record(row.bytes(3), deltas.back()))
            continue;
        const auto owner = std::ranges::find(contents.definitions, id, &catalog::Definition::id);
        throw database.damage(
            fmt::format("the updates of {} at time {} do not match their checksum",
                        owner == contents.definitions.end() ? "an object" : owner->name.name, time));
    }
}

void erase_object(Sqlite& database, ObjectId id) {
    database.run("DELETE FROM updates WHERE id = ?", stored(id));
    database.run("DELETE FROM bookmarks WHERE id = ?", stored(id));
    database.run("DELETE FROM addenda WHERE id = ?", stored(id));
}

void save_definition(Sqlite& database, const catalog::Definition& each) {
    database.run("REPLACE INTO definitions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, NULL)",
                 stored(each.id), each.kind, each.sql, each.name.schema, each.name.name, stored(each.owner),
                 each.cluster, each.recursion_limit, each.revision, stored_pairs(each.bindings),
                 stored_ids(each.inputs.value_or(std::vector<ObjectId>())), each.layout, each.maker,
                 each.written, stored(each.is_paused), each.time_zone, stored_pairs(each.comments));
    seal_rows(database, kDefinitionsTable, stored(each.id));
}

void save_cleanup(Sqlite& database, const Cleanup& cleanup) {
    database.run("REPLACE INTO cleanups VALUES (?, ?, ?, ?, ?, NULL)", stored(cleanup.id), cleanup.name,
                 cleanup.sql, cleanup.maker, absl::StrJoin(cleanup.secrets, " "));
    seal_rows(database, kCleanupsTable, stored(cleanup.id));
}

void save_document(Sqlite& database, const std::string& name, const std::string& text) {
    if (text.empty()) return database.run("DELETE FROM documents WHERE name = ?", name);
    database.run("REPLACE INTO documents VALUES (?, ?, NULL)", name, text);
    seal_rows(database, kDocumentsTable, database.integer("SELECT last_insert_rowid()"));
}

void save_bookmark(Sqlite& database, ObjectId id, const Bookmark& bookmark) {
    if (bookmark.position) database.run("DELETE FROM addenda WHERE id = ?", stored(id));
    if (!bookmark.addendum.empty()) {
        database.run("INSERT INTO addenda VALUES (NULL, ?, ?, NULL)", stored(id), Blob{bookmark.addendum});
        seal_rows(database, kAddendaTable, database.integer("SELECT last_insert_rowid()"));
    }
    database.run(
        "INSERT INTO bookmarks VALUES (?1, ?2, ?3, ?4, NULL) ON CONFLICT DO UPDATE "
        "SET since = coalesce(?2, since), upper = coalesce(?3, upper), position = coalesce(?4, position)",
        stored(id), stored(bookmark.since), stored(bookmark.upper),
        bookmark.position ? std::optional(Blob{*bookmark.position}) : std::nullopt);
    seal_rows(database, kBookmarksTable, stored(id));
}

}  // namespace

Contents WorkspaceFile::read() {
    Contents contents;
    database_.read([&](Sqlite& database) {
        for (const SealedTable& table : {kClockTable, kDefinitionsTable, kCleanupsTable, kBookmarksTable,
                                         kAddendaTable, kDocumentsTable})
            check_rows(database, table);
        read_header_and_clock(database, contents);
        read_definitions(database, contents);
        read_cleanups(database, contents);
        read_objects(database, contents);
        for (auto row = database.query("SELECT name, text FROM documents"); row.next();)
            contents.documents.emplace(row.bytes(0), row.bytes(1));
    });
    return contents;
}

void WorkspaceFile::write(const Changeset& changes) {
    database_.write(changes.is_upkeep(), [&](Sqlite& database) { apply(database, changes); });
    removed_.insert(changes.removed.begin(), changes.removed.end());
    if (changes.clock) saved_clock_ = changes.clock;
}

void WorkspaceFile::apply(Sqlite& database, const Changeset& changes) {
    for (const catalog::Definition& definition : changes.definitions) save_definition(database, definition);
    for (const ObjectId id : changes.cleared) erase_object(database, id);
    for (const auto& [id, delta] : changes.updates) insert(database, id, delta);
    for (const auto& [id, bookmark] : changes.bookmarks) {
        if (!removed_.contains(id)) save_bookmark(database, id, bookmark);
    }
    for (const auto& [id, snapshot] : changes.snapshots) {
        database.run("DELETE FROM updates WHERE id = ? AND time <= ?", stored(id), stored(snapshot.time));
        insert(database, id, snapshot);
    }
    for (const ObjectId id : changes.removed) {
        database.run("DELETE FROM definitions WHERE id = ?", stored(id));
        erase_object(database, id);
    }
    for (const Cleanup& cleanup : changes.cleanups) save_cleanup(database, cleanup);
    for (const ObjectId id : changes.finished_cleanups)
        database.run("DELETE FROM cleanups WHERE id = ?", stored(id));
    for (const auto& [name, text] : changes.documents) save_document(database, name, text);
    if (const auto& clock = changes.clock; clock && clock != saved_clock_) {
        database.run("REPLACE INTO clock VALUES (1, ?, ?, ?, ?, NULL)", stored(clock->horizon), clock->offset,
                     clock->rate, stored(clock->frozen));
        seal_rows(database, kClockTable);
    }
    if (const auto& identity = changes.identity) {
        database.run("UPDATE header SET workspace = ?, birth = ?", identity->id, stored(identity->birth));
        seal_rows(database, kHeaderTable);
    }
}

void WorkspaceFile::insert(Sqlite& database, ObjectId id, const Delta& delta) {
    if (removed_.contains(id)) return;
    const auto add = [&](const auto& part) {
        if (part.empty()) return;
        encode_record(part, record_);
        database.run("INSERT INTO updates VALUES (?, ?, ?, ?)", stored(id), stored(delta.time),
                     stored(record_checksum(id, delta.time, record_)), Blob{record_});
    };
    for (const BlockPtr& block : delta.blocks) add(*block);
    add(delta.errors);
}

}  // namespace tideline::storage
