// The state that all sessions share, and the passing of time. Only its executor touches any of it.
#pragma once

#include "adapter/clusters.h"
#include "adapter/commit_gate.h"
#include "adapter/database.h"
#include "adapter/drop_cleanups.h"
#include "adapter/table_state.h"
#include "storage/file/contents.h"
#include "storage/timeline.h"

namespace tideline::adapter {

namespace epsio {
class Attachment;
}

class Delivery;
class Ingestion;
class Introspection;
class Transaction;
class Workspace;

/// How often idle progress is sent, to those who watch for it.
inline constexpr std::chrono::milliseconds kHeartbeat{100};

struct Timeline {
    storage::Timeline times;
    /// Never has a row. A dataflow that depends on time alone reads it, to have a frontier to follow.
    ObjectId ticker{};
};

/// A query or subscription that is running.
struct Reader {
    std::vector<ObjectId> dependencies;
    std::function<void(const Error&)> interrupt;
    // For a subscription:
    std::function<api::Object()> describe{};
    Task replan{};  ///< What it depends on has been replaced.
};

class Coordinator {
public:
    Coordinator(Runtime& runtime, Limits limits, Persistence persistence, SourceAdapter adapt_source);
    Coordinator(const Coordinator&) = delete;
    Coordinator& operator=(const Coordinator&) = delete;
    ~Coordinator();

    Executor& executor() const { return *executor_; }

    // Collections and dataflows

    const std::shared_ptr<storage::Collection>& add_collection(ObjectId id, std::vector<Type> types,
                                                               Time since, Retention retention);
    /// Adds a collection that starts empty, and whose write frontier is its timeline's.
    void add_following_collection(const catalog::Object& object, Retention retention);
    /// Where an object's frontiers are; null if it has none, as a plain view does not.
    Trace* trace(ObjectId id) const;
    /// That of its trace, except while an index is rebuilt after a restart.
    Time write_frontier(ObjectId id) const;
    /// The least write frontier of all that the object's dataflow reads.
    Time inputs_frontier(const catalog::Object& object);
    /// The object, and all that it depends on at any depth.
    std::set<ObjectId> upstream_of(std::span<const ObjectId> objects) const;
    /// Stores updates, and tells the dataflows that read them. Follow it with `advance`.
    void append(ObjectId id, Delta delta);
    /// Gives the request its collections, but for those that it has snapshots of.
    void supply_inputs(compute::DataflowRequest& request, std::string_view timeline_name);
    /// Does that, and starts it.
    void start_dataflow(compute::DataflowRequest request, std::string_view timeline_name);

    /// Of a source or sink; none for anything else.
    const std::map<std::string, std::string>& secrets_of(ObjectId id) const;

    /// Removes one object, whose dependents must have gone.
    void drop(ObjectId id);
    /// Removes those that are still there, with all that depends on them.
    void drop_all(std::vector<ObjectId> ids);
    /// Frees what an object had, once it has left the catalog. Dataflows that read it see no more changes.
    void retire(const catalog::Object& object);

    // Time

    /// Naming a timeline creates it. A query with no inputs takes its time from the system's.
    Timeline& timeline(std::string_view name);
    /// Its objects must have gone.
    void drop_timeline(const std::string& name);
    /// Later than every time that the clock's timelines have given out.
    Time reach() const;

    /// Stamps the updates with one time, saves them, and only then lets them be read.
    /// `done` comes in between, with an error if they could not be saved.
    void commit(Timeline& timeline, storage::Changeset changes, std::function<void(Time, const Error*)> done);
    /// Waits for the transactions that are being saved. The caller keeps others out, by holding the gate.
    Async finish_commits() {
        return wait_until([this] { return committing.empty(); });
    }
    /// Gives an event that is no commit a millisecond of its own, if the clock is frozen.
    void tick();
    /// Completes the present on every timeline that follows the clock.
    void seal_all();
    /// Tells everything that waits for the clock to look at it again.
    void clock_changed();
    /// Whether sources must keep their records back.
    bool is_standing_still() const { return clock.is_frozen() && steps_in_progress == 0; }

    /// Lets time catch up with the clock, starts the work that this allows, and arranges to be
    /// called again when there will be more.
    void advance();
    /// Looks again after each `advance`.
    Async wait_until(std::function<bool()> condition);

    // Only the coordinator's own statements reach these, so they are plain members.
    Runtime& runtime;
    const Limits limits;
    const SourceAdapter adapt_source;
    MemoryBudget memory_budget{runtime};

private:
    std::unique_ptr<Executor> executor_;
    std::unique_ptr<Executor> background_;
    storage::Clock wall_clock_;  ///< For introspection, which goes on whatever is done to the other.

public:
    storage::Clock clock;
    std::size_t steps_in_progress = 0;
    std::size_t history_budget = limits.history_bytes;
    catalog::Catalog catalog;
    std::map<std::string, Timeline, std::less<>> timelines;
    std::map<ObjectId, std::shared_ptr<storage::Collection>> collections;
    compute::Controller controller;
    Clusters clusters;
    std::map<ObjectId, TableState> tables;
    std::map<ObjectId, std::shared_ptr<Ingestion>> sources;
    std::map<ObjectId, Reader> readers;
    std::map<ObjectId, std::unique_ptr<Delivery>> sinks;
    std::unique_ptr<epsio::Attachment> attachment;
    DropCleanups drop_cleanups;
    CommitGate commit_gate;
    /// Those that have passed the gate, and are being saved.
    std::vector<const Transaction*> committing;
    std::unique_ptr<Workspace> workspace;
    std::unique_ptr<Introspection> introspection;
    std::map<std::uint64_t, std::unique_ptr<Session>> sessions;

private:
    Timeline& add_timeline(std::string_view name, const storage::Clock& source, Time start);
    std::vector<ObjectId> with_ticker(std::vector<ObjectId> inputs, const plan::Plan& plan,
                                      std::string_view timeline_name);
    void wake_after(Time due, const storage::Clock& source, Time& wake_time);
    void compact();

    std::vector<Task> waiters_;
    Time clock_wake_ = kEndOfTime, wall_wake_ = kEndOfTime;
};

/// A read's own dataflow, which goes when this does.
class ReaderHandle {
public:
    ReaderHandle(Coordinator& coordinator, compute::DataflowRequest request, std::string_view timeline,
                 Reader reader);
    ReaderHandle(const ReaderHandle&) = delete;
    ReaderHandle& operator=(const ReaderHandle&) = delete;
    ~ReaderHandle();

    ObjectId id() const { return id_; }

private:
    Coordinator& coordinator_;
    ObjectId id_;
};

Retention default_retention(std::string_view timeline);

/// Whether its times are the clock's, whatever is on it.
inline bool is_present_tense(std::string_view timeline) {
    return timeline.empty() || timeline == catalog::kSystemTimeline ||
           timeline == catalog::kIntrospectionTimeline;
}

/// Whether it exists without a statement of its own.
inline bool is_builtin_timeline(std::string_view timeline) {
    return is_present_tense(timeline) || timeline.starts_with(catalog::kOwnTimelinePrefix);
}

}  // namespace tideline::adapter
