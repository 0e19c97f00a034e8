// The coordinator's side of a source: it gives each commit its time, has it saved with the source's
// position, and moves the write frontier of the source's relations.
//
// Initial contents carry the time of the source's creation, and until they come the frontier stays there.
// After that a source is stamped as a table is, and shares its timeline's frontier. One that carries its own
// times keeps a frontier of its own.
#pragma once

#include "adapter/coordinator.h"
#include "adapter/sources/source_runner.h"
#include "storage/file/journal.h"

namespace tideline::adapter {

class Ingestion : public std::enable_shared_from_this<Ingestion> {
public:
    /// The relations' collections must exist. It is to go on from `saved`, if that has a position.
    Ingestion(Coordinator& coordinator, std::unique_ptr<SourceRunner> runner, ObjectId source,
              std::vector<ObjectId> relations, storage::Secrets secrets, const storage::Bookmark& saved);

    void start();
    /// In place of `start`, for one that may not yet touch what it would. Its rows can be read meanwhile.
    void hold(std::string reach) { held_reach_ = std::move(reach); }
    const std::string* held_reach() const { return held_reach_ ? &*held_reach_ : nullptr; }
    /// Whether it has yet to catch up with what was there when it started.
    bool is_loading() const { return !has_caught_up_ && !is_kept_behind(); }
    /// Whether it has resumed, and cannot catch up since it is held or paused, or the clock is frozen.
    bool is_kept_behind() const;
    /// Whether it is still reading what was added to a local file while the workspace was closed.
    bool is_resuming() const;

    /// Gives a running source one more. Until the source retracts it, reads get the `placeholder`.
    void add_relation(ObjectId id, const Error& placeholder);

    SourceRunner& runner() const { return *runner_; }
    bool carries_times() const { return runner_->prepared().carries_times; }
    /// Any may have been dropped, but keeps its place.
    const std::vector<ObjectId>& relations() const { return relations_; }
    const storage::Secrets& secrets() const { return secrets_; }
    /// Where its last commit left it.
    const storage::Bookmark& bookmark() const { return bookmark_; }

    std::string_view status() const;
    std::string message() const;
    /// Set while it waits for room in the memory budget.
    const std::optional<Error>& memory_shortage() const { return memory_shortage_; }

    bool is_paused() const { return paused_; }
    void set_paused(bool paused);
    void clock_changed();
    /// Whether it may still have records for the step that the clock has taken.
    bool is_catching_up() const { return catching_up_ && !paused_; }

    /// For a source that is being dropped: the result waits for it to stop, and then clears up.
    connectors::DropCleanup dismiss();

private:
    void note_memory_shortage(bool is_short);
    void update_frontier();
    bool must_wait() const;
    void save_next();
    void finish(const storage::Changeset& changes, const Error* error);
    void look_for_idleness();

    Coordinator& coordinator_;
    std::shared_ptr<SourceRunner> runner_;
    ObjectId source_;
    std::vector<ObjectId> relations_;
    Timeline& timeline_;
    storage::Secrets secrets_;
    std::string maker_;

    storage::Bookmark bookmark_;
    std::deque<SourceCommit> commits_;  ///< The first may be being saved.
    std::uint64_t commits_received_ = 0;
    bool is_saving_ = false;
    bool has_resumed_locally_ = false;
    bool has_caught_up_ = false;
    bool paused_ = false;
    bool catching_up_ = false;
    connectors::SourceStatus status_ = connectors::SourceStatus::Starting;
    std::string message_, save_failure_;
    std::optional<std::string> held_reach_;
    std::optional<Error> memory_shortage_;
};

}  // namespace tideline::adapter
