// Keeps the workspace's file in step with the engine. With no file, every write succeeds at once.
//
// Closing saves nothing: all that must survive is saved before anyone can see it.
#pragma once

#include "adapter/workspace/checkpointer.h"
#include "adapter/workspace/since_saver.h"
#include "adapter/workspace/trust.h"
#include "adapter/workspace/view_saver.h"
#include "storage/file/journal.h"

namespace tideline::adapter {

class Workspace {
public:
    using Done = storage::Journal::Done;

    /// Reads the file, if there is one, and sets the coordinator's clock from it.
    Workspace(Coordinator& coordinator, Persistence persistence);
    ~Workspace();

    bool is_saved() const { return !persistence_.path.empty(); }
    bool is_dormant() const { return persistence_.is_dormant; }
    const std::string& path() const { return persistence_.path; }
    /// What relative paths start from; empty for the working folder.
    const std::string& folder() const { return folder_; }
    std::string locate(const std::string& path) const;
    /// About the state in which the file was found.
    const std::vector<std::string>& warnings() const { return warnings_; }
    /// Set once the file can take no more writes.
    const Error* breakdown() const;

    /// `done` is called once the changes, and the catalog as it stands, are durable.
    void write(storage::Changeset changes, Done done);
    /// The same, to wait for. It throws the error.
    Async save(storage::Changeset changes = {});
    /// Throws unless an empty write succeeds. It lets what cannot be undone fail before it leaves a trace.
    Async check_room() { return is_saved() ? save() : Async(); }
    /// Goes back to living in memory if the file has been deleted or replaced, so that it can be saved anew.
    Async give_up_lost_file();
    /// Gives a workspace in memory a file, from now on. If `done` gets an error, it has none after all.
    void save_as(const std::string& path, Done done);

    /// For changes that the catalog would be wrong without. They go with it until they are saved.
    void write_with_catalog(storage::Changeset changes) {
        if (journal_) owed_.add(std::move(changes));
    }
    void note_catalog_change() { catalog_changed_ = true; }
    /// Those whose transaction has yet to commit. The file's catalog leaves them out.
    std::set<ObjectId> provisional;
    /// For the connectors that were prepared while it was in memory.
    const std::shared_ptr<std::atomic<bool>> was_saved_later = std::make_shared<std::atomic<bool>>();
    /// The object has gone, and so must its rows.
    void forget(ObjectId id);

    // Trust.

    const std::string& id() const { return trust_.identity().id; }
    /// The maker of a source or sink that is being defined. `saved` is what its definition has, unless it is
    /// new.
    std::string maker_of(const std::optional<std::string>& saved, const std::string& definition) const;
    bool is_inherited(const std::string& maker) const { return !maker.empty() && maker != id(); }
    /// Whether a source or sink may start. One that `is_new` is the user's own wish, and is trusted from now
    /// on.
    bool admit(const catalog::Object& object, bool is_new);
    /// What an object would touch, as a line of the list that the user agrees to.
    std::string describe_reach(const catalog::Object& object) const;
    /// Starts all that is held, and remembers that.
    void trust_all();
    /// The secret that a key in one of `maker`'s definitions stands for. Any thread may call the result.
    std::function<std::optional<std::string>(const std::string&)> secret_finder(
        const std::string& maker) const;

    // Frontiers, which are saved before they move.

    /// How near to `wanted` the object's read frontier may go now.
    Time allow_since(ObjectId id, Time wanted);
    /// Saves what materialized views have worked out. Call it whenever they may have.
    void keep_views_up();
    /// Why a materialized view's output cannot be saved; null if it can.
    const Error* obstacle_to(ObjectId view) const { return views_.failure(view); }
    /// Whether it is such a view, or comes from one.
    bool is_held_up(ObjectId id) const;

    // Restoring. Saved definitions run as their statements did, and find what they had through these.

    /// No time before this may be given out again.
    Time earliest_time() const { return earliest_time_; }
    /// Runs the saved definitions, and starts saving. It must be the coordinator's first task.
    void restore();
    bool is_restoring() const { return saved_.has_value(); }
    /// The id for a new object.
    ObjectId id_for(const catalog::Name& name);
    storage::Bookmark saved_bookmark(ObjectId id) const;
    /// Where a materialized view goes on from. Nothing if it must start afresh, and then its rows are let go.
    std::optional<Time> resumption_of(const catalog::Object& view);
    /// The file has the view's output before `upper`. Its frontier goes further only as more is saved.
    void watch_view(ObjectId id, Time upper);
    /// False for an index that the object did not read before, which may lack its history or have failed.
    bool may_read(const catalog::Name& reader, ObjectId index) const;
    /// Adds the object's collection: with its saved history if it has one, or else empty from `since`.
    storage::Collection& open_collection(const catalog::Object& object, Time since, Retention retention);

private:
    void open_file();
    void require_trust() const;
    void warn_of_orphaned_slots();
    bool may_start(const std::string& reach, const std::string& maker) const;
    void move_paths_to(const std::string& folder);
    void follow_file();
    void start_journal(storage::Secrets kept);
    storage::Journal::PendingMetadata pending_metadata();
    storage::ClockState clock_to_save() const;
    storage::Secrets secrets_in_use() const;
    bool keeps_frontiers_of(const catalog::Object& object) const;
    std::vector<ObjectId> kept_traces() const;
    void adopt_new_views();
    void add_frontiers(storage::Changeset& changes, bool has_catalog);
    void turn_away_stuck_queries();
    void keep_up();
    const storage::Definition* saved_definition(const catalog::Name& name) const;
    void settle_broken_view(const storage::Definition& view);
    bool saved_rows_fit(const catalog::Object& object) const;
    void abandon_file(bool removes_it);

    Coordinator& coordinator_;
    Persistence persistence_;
    Trust trust_;
    std::string folder_;
    std::vector<std::string> warnings_;
    Time earliest_time_ = 0;
    std::unique_ptr<storage::WorkspaceFile> file_;  ///< Until the journal takes it.
    std::optional<storage::Contents> saved_;

    bool catalog_changed_ = false;
    storage::Changeset owed_;  ///< Goes with every write until one succeeds.
    Checkpointer checkpointer_;
    SinceSaver sinces_;
    ViewSaver views_;
    bool is_upkeep_due_ = false;  ///< The next write must bring all frontiers up to date.
    bool is_checkpointing_ = false;
    bool is_writing_ = false;
    std::shared_ptr<storage::Journal> journal_;
};

}  // namespace tideline::adapter
