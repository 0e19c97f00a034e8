// The changes that a sink has yet to write. Its inputs are held, so these can always be worked out again:
// when too many have gathered the dataflow is stopped, and it starts again once the writer has caught up.
//
// No time at which the object has an error is ever given. The time that heals it has the net change.
#pragma once

#include "adapter/coordinator/change_stream.h"

namespace tideline::adapter {

class Backlog {
public:
    struct Listener {
        Task on_news;
        std::function<void(const Delta&)> on_change;
    };

    /// The part of a backlog that a restart could not work out again, and so is saved.
    struct Carryover {
        Time upper = 0;                ///< Zero if there is none.
        std::vector<Delta> changes{};  ///< All that are unwritten before that.
        /// What all changes before `upper` add up to, if the inputs will start afresh.
        std::optional<Blocks> contents{};
    };

    /// From a snapshot at `origin`, if `lower` is zero, and otherwise with the changes from `lower` on.
    Backlog(Coordinator& coordinator, const catalog::Object& sink, Time origin, Time lower,
            Listener listener);

    /// Call it before anything else.
    void resume_with(Carryover carryover);
    /// For a sink that has written the times before `written`, and whose plan took over at `seam`.
    Carryover carryover(Time written, Time seam) const;

    /// Runs the dataflow, unless enough is waiting. Throws if it has failed, and the next call tries again.
    void fill(const catalog::Object& sink);
    /// Has `successor` take over from `sink`, no earlier than `earliest`. Gives the first time of its own.
    Time switch_to(const catalog::Object& sink, const catalog::Object& successor, Time earliest);

    /// Every change before this is here. Zero until the snapshot is.
    Time upper() const;
    /// What keeps that from moving.
    const ErrorCounts& errors() const { return withheld_.errors; }
    bool has_failed() const { return failure_.has_value(); }
    bool has_changes() const { return !ready_.empty(); }
    /// The one that it waits for, if any is running.
    std::optional<ObjectId> dataflow() const;

    /// A frontier that makes a batch of modest size.
    Time next_upper() const;
    std::vector<Delta> before(Time upper) const;
    void drop_before(Time upper);
    /// Lets the inputs forget what only the times before `upper` need.
    void release(Time upper);

    /// Whether a sink's inputs can be read at `time`.
    static bool reaches(const Coordinator& coordinator, const catalog::Object& sink, Time time);

private:
    ChangeStream::Query query_of(const catalog::Object& sink);
    void hold_inputs(const catalog::Object& sink, Time time);
    void start(const catalog::Object& sink);
    void gather();
    void add_ready(Delta delta);

    Coordinator& coordinator_;
    Listener listener_;
    ObjectId cluster_;
    Time origin_;
    Time upper_;
    Time seam_ = 0;  ///< Where the present plan took over. Earlier times cannot be worked out again.
    std::vector<Type> types_;
    /// What the changes so far add up to. It is kept only for a built-in relation, whose history ends with
    /// the run.
    std::optional<Blocks> contents_;
    bool awaits_new_contents_ = false;  ///< Of this run, which the next change is the difference to.
    std::vector<ReadHold> holds_;
    std::deque<Delta> ready_;
    std::size_t ready_bytes_ = 0;
    Delta withheld_;  ///< Since an error appeared.
    std::optional<Error> failure_;
    std::optional<ChangeStream> stream_;
};

}  // namespace tideline::adapter
