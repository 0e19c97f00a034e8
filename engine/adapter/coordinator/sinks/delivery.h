// The coordinator's side of a sink: it runs the sink's dataflow, hands the output to a writer on another
// executor, and after any failure tries again, at growing intervals.
#pragma once

#include "adapter/blocking_executor.h"
#include "adapter/coordinator/coordinator.h"

namespace tideline::adapter {

class Delivery {
public:
    Delivery(const Delivery&) = delete;
    Delivery& operator=(const Delivery&) = delete;
    virtual ~Delivery() = default;

    const connectors::PreparedSink& prepared() const { return prepared_; }
    /// Why the destination is not being kept up, if it is not. Waiting for a source's first copy is no
    /// reason.
    std::optional<Error> trouble() const;
    /// Whether the destination has had the object's rows.
    virtual bool has_populated() const { return last_written_.has_value(); }
    /// In wall time.
    std::optional<Time> last_written() const { return last_written_; }
    /// How long the last change had been in the engine by the time that it was written.
    std::optional<Time> latency() const { return latency_; }
    /// Its read and write frontiers as users see them, which never go back though `upper()` may.
    std::pair<Time, Time> shown_frontiers() const;
    const std::deque<Trace::Change>& recent_changes() const { return recent_; }
    /// The last error of its writer or its dataflow, until it next writes.
    const std::optional<Error>& error() const { return error_; }
    /// If one is running.
    virtual std::optional<ObjectId> dataflow() const = 0;
    /// The destination has every change before this.
    virtual Time upper() const = 0;
    /// Asks that all times through `time` be written soon, even if nothing changed in them.
    virtual void hasten(Time /*time*/) {}
    /// The workspace has been given a file, and its destination should now say so.
    virtual void note_saved() {}
    /// For a sink that an earlier run had, whose write frontier must not go back.
    virtual void inherit_frontier() {}
    /// What the workspace must keep for it to go on.
    virtual storage::Bookmark bookmark() const { return {}; }

    /// Lets go of the destination, until `start`.
    Async stop();
    /// It opens its destination once the sinks that were dropped with these clean-ups have let go of theirs.
    void start(Cleanups::Attempts predecessors = {});
    /// Until it is first started, it touches nothing outside.
    bool is_held() const { return is_held_; }
    /// For a sink that is being dropped: the result waits for its writer to close.
    Task dismiss();

protected:
    Delivery(Coordinator& coordinator, ObjectId id, connectors::PreparedSink prepared);

    /// Opens a writer and feeds it, until that fails.
    virtual Async deliver() = 0;
    /// Called once `deliver` has failed or been stopped.
    virtual void on_interruption() = 0;

    /// A restart would find its write frontier no earlier than this, so it is shown no later.
    virtual Time assured_upper() const { return kEndOfTime; }
    void inherit_upper(Time upper) { shown_since_ = shown_upper_ = upper; }
    Time shown_upper() const { return shown_upper_; }

    Coordinator& coordinator() const { return coordinator_; }
    const catalog::Object& sink() const { return coordinator_.catalog().get(id_); }

    using Writer = std::unique_ptr<connectors::SinkWriter>;
    /// On the sink's own executor.
    Async with_writer(std::function<void(Writer&, const std::stop_token&)> work);
    /// Waits until `wake` is called, or at most for `limit`.
    Async await_news(std::optional<std::chrono::milliseconds> limit = {});
    void wake() const { wake_(); }

    void set_error(std::optional<Error> error) { error_ = std::move(error); }
    void note_received(const Delta& delta);
    /// `newest` is the time of the last change in it, unless it was a snapshot or had none.
    void note_written(std::optional<Time> newest);

private:
    Async keep_delivering(Cleanups::Attempts predecessors);
    Async close_writer();

    Coordinator& coordinator_;
    ObjectId id_;
    connectors::PreparedSink prepared_;
    std::shared_ptr<Writer> writer_ =
        std::make_shared<Writer>();  ///< Only the blocking executor touches what it points to.

    bool is_held_ = true;
    std::optional<Error> error_;
    std::optional<Time> last_written_, latency_;
    std::deque<Trace::Change> recent_;
    mutable Time shown_since_ = 0, shown_upper_ = 0;

    Task wake_ = [] {};
    std::shared_ptr<BlockingExecutor> blocking_;
    Async delivering_;
};

inline ObjectId cluster_of(const Coordinator& coordinator, const catalog::Object& sink) {
    return coordinator.catalog().find<catalog::Cluster>(sink.cluster)->id;
}

/// The latest time that is complete in all that a sink comes from, or else the first that will be.
Time latest_time_for(Coordinator& coordinator, const catalog::Object& sink);

}  // namespace tideline::adapter
