// What a workspace saves, as rows of its file's tables.
#pragma once

#include <set>

#include "storage/file/contents.h"
#include "storage/file/logged_database.h"

namespace tideline::storage {

/// Every call waits for the disk.
class WorkspaceFile {
public:
    WorkspaceFile(const std::string& path, const std::string& vfs, const FindWorkspace& find_workspace = {})
        : database_(path, vfs, find_workspace) {}

    LoggedDatabase& database() { return database_; }
    Contents read();
    /// One transaction, as in `LoggedDatabase::write`.
    void write(const Changeset& changes);

private:
    void apply(Sqlite& database, const Changeset& changes);
    void insert(Sqlite& database, ObjectId id, const Delta& delta);

    LoggedDatabase database_;
    std::set<ObjectId> removed_;  ///< A source or sink runs on while its removal is being saved.
    std::optional<ClockState> saved_clock_;
    std::string record_;
};

}  // namespace tideline::storage
