// Anything that can be read at the times in `[since, upper)`: a stored collection, or an index.
// A trace knows when it changed and who holds it, but not where its rows are kept.
#pragma once

#include <deque>
#include <functional>
#include <vector>

#include "core/read_hold.h"

namespace tideline {

/// How much history to keep when nothing holds it.
struct Retention {
    Time span = 0;                   ///< Counted back from `upper`…
    std::size_t distinct_times = 0;  ///< …or this many times of change, if that reaches further back.
    Time minimum = 0;                ///< A span that outranks the history budget.
    bool keeps_all = false;          ///< Whether all of it stays, until the process runs short of memory.
};

class Trace {
public:
    struct Change {
        Time time;
        std::size_t updates;
        std::size_t bytes;
    };

    Trace(Time since, Retention retention) : since_(since), retention_(retention) {}
    Trace(const Trace&) = delete;
    Trace& operator=(const Trace&) = delete;
    virtual ~Trace() = default;

    Time since() const { return since_; }
    Time upper() const;
    /// The time just before `upper`; or, if it has ended, that of its last change.
    Time last_complete() const;
    const Retention& retention() const { return retention_; }

    /// Lets the write frontier follow another's, worked out when asked for. That keeps the passing
    /// of time free: nothing has to be told. An empty function stops it where it stands.
    void follow(std::function<Time()> frontier);

    /// The first time at or after `from` at which it changed; kEndOfTime if there is none yet.
    Time next_change(Time from) const;
    const std::deque<Change>& changes() const { return changes_; }
    /// The memory that compacting all the way would free.
    std::size_t history_bytes() const { return history_bytes_; }

    ReadHold hold(Time time, std::string holder);
    const Holders& holders() const { return *holders_; }
    /// Has the retention policy keep this time too. Unlike a hold, that gives way to the history budget.
    void retain(Time time) { retained_ = time; }

    /// Where the retention policy would put `since`.
    Time retained_from() const;
    /// As near to `time` as `since` may go, given the holds and the minimum retention.
    Time reachable_since(Time time) const;
    /// Moves `since` as near to `time` as it may go.
    void compact(Time time);

protected:
    void record(Change change);
    /// Called once `since` has reached the first `count` changes.
    virtual void forget(std::size_t count) = 0;

private:
    Time since_;
    mutable Time upper_ = since_;
    std::function<Time()> frontier_;
    Retention retention_;
    Time retained_ = kEndOfTime;
    std::deque<Change> changes_;
    std::size_t history_bytes_ = 0;
    std::shared_ptr<Holders> holders_ = std::make_shared<Holders>();
};

/// Where each `since` should go: by its policy, and then dropping the oldest history until the rest fits
/// `budget` bytes. Each trace is paired with a time that it must not pass. One that `keeps_all` counts only
/// against a budget of zero.
std::vector<Time> plan_compaction(const std::vector<std::pair<Trace*, Time>>& traces_and_limits,
                                  std::size_t budget);

}  // namespace tideline
