// The tables of a workspace file, and how each version's become the next's. docs/workspace.md describes them.
#pragma once

#include "storage/file/sqlite.h"

namespace tideline::storage {

inline constexpr std::int64_t kFormatVersion = 2;
/// SQLite's application id, as the header spells it.
inline constexpr std::string_view kApplicationName = "TIDE";
inline constexpr std::string_view kLogSuffix = "-wal";

/// A table whose rows each have a `checksum` of all their other columns. An update has one of its own kind.
struct SealedTable {
    std::string_view name;
    std::string_view columns;
};

inline constexpr SealedTable kHeaderTable{"header",
                                          "workspace, birth, epoch, previous_epoch, whole, needs_vacuum"};
inline constexpr SealedTable kClockTable{"clock", "horizon, shift, rate, frozen"};
inline constexpr SealedTable kDefinitionsTable{"definitions",
                                               "id, kind, sql, schema, name, owner, cluster, "
                                               "recursion_limit, revision, bindings, inputs, layout, maker, "
                                               "written, paused, time_zone, comments"};
inline constexpr SealedTable kCleanupsTable{"cleanups", "id, name, sql, maker, secrets"};
inline constexpr SealedTable kBookmarksTable{"bookmarks", "id, since, upper, position"};
inline constexpr SealedTable kAddendaTable{"addenda", "place, id, addendum"};
inline constexpr SealedTable kDocumentsTable{"documents", "name, text"};

/// Gives a checksum to all its rows, or to the one with that rowid.
void seal_rows(Sqlite& database, const SealedTable& table, std::optional<std::int64_t> row = {});
/// Throws if any row does not match its checksum.
void check_rows(Sqlite& database, const SealedTable& table);

Error not_a_workspace(const std::string& path);

/// Zero for an empty database. Throws for another program's, or one that is too new.
std::int64_t format_version(Sqlite& database);
/// Brings it from that version to the present one, within the caller's transaction.
void migrate(Sqlite& database, std::int64_t version);

}  // namespace tideline::storage
