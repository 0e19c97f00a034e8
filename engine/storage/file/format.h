// The tables of a workspace file, and how each version's become the next's. docs/workspace.md describes them.
#pragma once

#include "storage/file/sqlite.h"

namespace tideline::storage {

inline constexpr std::int64_t kFormatVersion = 2;
/// SQLite's application id, as the header spells it.
inline constexpr std::string_view kApplicationName = "TIDE";
inline constexpr std::string_view kLogSuffix = "-wal";

Error not_a_workspace(const std::string& path);

/// Zero for an empty database. Throws for another program's, or one that is too new.
std::int64_t format_version(Sqlite& database);
/// Brings it from that version to the present one, within the caller's transaction.
void migrate(Sqlite& database, std::int64_t version);

}  // namespace tideline::storage
