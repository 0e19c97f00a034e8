// The coordinator's side of a source: it gives each commit its time, has it saved with the source's
// position, and moves the write frontier of the source's relations.
//
// Initial contents carry the time of the source's creation, and until they come the frontier stays there.
// After that a source is stamped as a table is, and shares its timeline's frontier. One that carries its own
// times keeps a frontier of its own.
#pragma once

#include "adapter/coordinator/coordinator.h"
#include "adapter/coordinator/sources/source_runner.h"

namespace tideline::adapter {

class Ingestion : public std::enable_shared_from_this<Ingestion> {
public:
    /// The relations' collections must exist. It is to go on from `saved`, if that has a position.
    Ingestion(Coordinator& coordinator, const catalog::Object& source, connectors::PreparedSource prepared,
              const storage::Bookmark& saved);

    void start();
    /// Until it is started, it touches nothing outside. Its rows can be read meanwhile.
    bool is_held() const { return is_held_; }
    /// Throws if it is held. Nothing may act on settings that the user has yet to trust.
    void check_is_not_held() const;
    /// Whether it has yet to catch up with what was there when it started.
    bool is_loading() const { return !has_caught_up_ && !is_kept_behind(); }
    /// Whether it has resumed, and cannot catch up since it is held or paused, or the clock is frozen.
    bool is_kept_behind() const;

    /// Takes on the relations of its new definition. Their collections must exist.
    void redefine(const std::vector<ObjectId>& relations, const connectors::Source& redefined);
    /// As `Coordinator::drive_source`.
    void drive(connectors::ManualCommand command, std::function<void(const Error*)> done);

    const connectors::PreparedSource& prepared() const { return runner_->prepared(); }
    bool carries_times() const { return prepared().carries_times; }
    std::size_t uncommitted_bytes() const { return runner_->uncommitted_bytes(); }
    /// Any may have been dropped, but keeps its place.
    const std::vector<ObjectId>& relations() const { return relations_; }
    /// Where its last commit left it.
    const storage::Bookmark& bookmark() const { return bookmark_; }

    std::string_view status() const;
    std::string message() const;
    /// Whether it has failed, or any of its relations has an error that is not just a wait for its first
    /// copy.
    bool is_in_error() const;
    /// Set while it waits for room in the memory budget.
    const std::optional<Error>& memory_shortage() const { return memory_shortage_; }

    bool is_paused() const { return paused_; }
    void set_paused(bool paused);
    void set_pace(const catalog::Pace& pace) { runner_->set_pace(pace_ = pace); }
    const connectors::SourceProgress& progress() const { return progress_; }
    void clock_changed();
    /// Whether it may still have records for the step that the clock has taken.
    bool is_catching_up() const { return catching_up_ && !paused_; }

    /// For a source that is being dropped: the result waits for it to stop.
    Task dismiss();

private:
    bool forgets() const;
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

    storage::Bookmark bookmark_;
    std::deque<SourceCommit> commits_;  ///< The first may be being saved.
    std::uint64_t commits_received_ = 0;
    bool is_saving_ = false;
    bool is_held_ = true;
    bool has_caught_up_ = false;
    bool paused_ = false;
    bool catching_up_ = false;
    connectors::SourceStatus status_ = connectors::SourceStatus::Starting;
    catalog::Pace pace_;
    connectors::SourceProgress progress_;
    std::string message_, save_failure_;
    std::optional<Error> memory_shortage_;
};

}  // namespace tideline::adapter
