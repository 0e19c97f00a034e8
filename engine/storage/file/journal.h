// Writes to a workspace file on an executor of its own. Changes that arrive while the disk is busy go
// together in its next transaction, so many commits share the cost of one sync.
#pragma once

#include "storage/file/contents.h"
#include "storage/secret_store.h"

namespace tideline::storage {

class WorkspaceFile;

/// All calls, both ways, are on the `home` executor.
class Journal {
public:
    /// The error is null once the change is durable.
    using Done = std::function<void(const Error*)>;

    /// What every transaction must carry, worked out as it starts.
    struct PendingMetadata {
        Changeset changes;
        Done done;  ///< Called before those of the changes that it was saved with.
    };

    struct Services {
        Runtime& runtime;
        Executor& home;
        SecretStore& secrets;
    };

    /// What the last write found.
    struct FileState {
        std::string path, location;
        bool is_lost = false;
        bool is_in_doubt = false;
    };

    Journal(std::unique_ptr<WorkspaceFile> file, Services services,
            std::function<PendingMetadata()> pending_metadata);
    Journal(const Journal&) = delete;
    Journal& operator=(const Journal&) = delete;
    ~Journal();

    /// Changes become durable, or fail, in the order submitted.
    void submit(Changeset changes, Done done);
    bool is_writing() const { return is_writing_; }
    /// Takes back all that have not been started.
    std::vector<Done> withdraw();
    /// Set once a write has left the file in doubt. All later ones fail with it.
    const std::optional<Error>& breakdown() const { return breakdown_; }
    const FileState& file_state() const { return file_state_; }

private:
    void start();
    void write(const Changeset& changes);
    void finish(const std::vector<Done>& waiting, const std::optional<Error>& error);
    FileState look_at_file() const;
    void settle_when_quiet();

    Services services_;
    std::function<PendingMetadata()> pending_metadata_;
    Changeset queued_;
    std::vector<Done> waiting_;
    bool is_writing_ = false;
    std::optional<Error> breakdown_;
    FileState file_state_;

    // Only the journal's executor touches these.
    std::unique_ptr<WorkspaceFile> file_;
    Time last_change_ = 0;  ///< As an uptime.
    bool awaits_quiet_ = false;
    std::unique_ptr<Executor> executor_;
};

}  // namespace tideline::storage
