// Whose workspace this is, and what its user has agreed that it may touch outside.
//
// The file holds an id, and the birth of the file that was given it. A copy has another birth, and so takes a
// new id, while its sources and sinks still name the original as their maker. Nothing in a file can vouch for
// that file, so what the user has agreed to is recorded with their settings, under the id.
#pragma once

#include <set>

#include "core/system/file_status.h"
#include "storage/file/contents.h"
#include "storage/secret_store.h"

namespace tideline::adapter {

class Trust {
public:
    /// For a workspace that is new.
    explicit Trust(std::shared_ptr<SecretStore> records);

    /// Where the workspace with this id was last open; empty if that was not recorded.
    std::string last_location(const std::string& id) const;
    /// Takes up what the file says, unless it turns out to be a copy. If it `is_offline`, nothing that was
    /// agreed to earlier counts in this run.
    void recognize(const storage::Identity& saved, const std::string& location, const FileStatus& file,
                   bool is_offline);
    /// For a workspace that has just been given this file.
    void adopt(const std::string& location, const FileStatus& file);
    /// Records where the file is now.
    void follow(const std::string& location);
    const storage::Identity& identity() const { return identity_; }

    /// If this is a new copy of a workspace that is no longer where it was last open, that place.
    const std::string& missing_original() const { return missing_original_; }

    /// Each of these takes a phrase from `reach_of`.
    bool allows(const std::string& reach) const { return allowed_.contains(reach); }
    void allow(const std::string& reach);

    /// Version 1 did not record a definition's maker, so the first copy of it to be trusted becomes that.
    /// Gives the workspace that has, or else nothing.
    std::string claimant_of(const std::string& definition) const;
    void claim(const std::string& definition) const;

private:
    struct Record {
        std::uint64_t birth = 0;
        std::uint64_t device = 0;
        std::string location{};
        std::set<std::string> reaches{};
    };

    std::optional<Record> load(const std::string& id) const;
    void store() const;

    std::shared_ptr<SecretStore> records_;
    storage::Identity identity_;
    Record record_;  ///< It has no location while the workspace is in memory.
    std::set<std::string> allowed_;
    std::string opened_at_;
    std::string missing_original_;
};

}  // namespace tideline::adapter
