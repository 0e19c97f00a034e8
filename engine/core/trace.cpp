#include "core/trace.h"

#include <algorithm>

#include "core/error.h"

namespace tideline {

Time Trace::upper() const {
    if (frontier_) upper_ = std::max(upper_, frontier_());
    return upper_;
}

void Trace::follow(std::function<Time()> frontier) {
    upper();
    frontier_ = std::move(frontier);
}

Time Trace::next_change(Time from) const {
    const auto change = std::ranges::lower_bound(changes_, from, {}, &Change::time);
    return change == changes_.end() ? kEndOfTime : change->time;
}

ReadHold Trace::hold(Time time, std::string holder) {
    ensure(time >= since_, "a read hold is taken at a readable time");
    return {holders_, time, std::move(holder)};
}

Time Trace::last_complete() const {
    const Time frontier = upper();
    if (frontier == kEndOfTime) return changes_.empty() ? since_ : changes_.back().time;
    return std::max(frontier, since_ + 1) - 1;
}

Time Trace::retained_from() const {
    if (retention_.keeps_all) return since_;
    const Time latest = last_complete();
    const Time by_span = std::min(retained_, latest - std::min(latest, retention_.span));
    if (retention_.distinct_times == 0) return by_span;
    if (changes_.size() <= retention_.distinct_times) return since_;
    return std::min(by_span, changes_[changes_.size() - retention_.distinct_times].time);
}

Time Trace::reachable_since(Time time) const {
    const Time latest = last_complete();
    time = std::min(time, latest - std::min(latest, retention_.minimum));
    return std::max(since_, holders_->empty() ? time : std::min(time, holders_->begin()->first));
}

void Trace::compact(Time time) {
    since_ = reachable_since(time);
    // A change at `since` itself is part of the snapshot, but only once that time is complete.
    const Time settled = std::min(since_ + 1, upper());
    std::size_t count = 0;
    for (; !changes_.empty() && changes_.front().time < settled; ++count) {
        history_bytes_ -= changes_.front().bytes;
        changes_.pop_front();
    }
    if (count > 0) forget(count);
}

void Trace::record(Change change) {
    ensure(change.time >= upper_, "an update comes at or after the write frontier");
    history_bytes_ += change.bytes;
    if (!changes_.empty() && changes_.back().time == change.time) {
        changes_.back().updates += change.updates;
        changes_.back().bytes += change.bytes;
    } else {
        ensure(changes_.empty() || changes_.back().time < change.time, "updates come in time order");
        changes_.push_back(change);
    }
}

std::vector<Time> plan_compaction(const std::vector<std::pair<Trace*, Time>>& traces_and_limits,
                                  std::size_t budget) {
    std::vector<Time> plan;
    std::size_t kept = 0;
    const auto is_exempt = [&](const Trace* trace) { return trace->retention().keeps_all && budget > 0; };
    for (const auto& [trace, limit] : traces_and_limits) {
        plan.push_back(trace->reachable_since(std::min(limit, trace->retained_from())));
        if (is_exempt(trace)) continue;
        kept += trace->history_bytes();
        for (const Trace::Change& change : trace->changes()) {
            if (change.time > plan.back()) break;
            kept -= change.bytes;
        }
    }
    if (kept <= budget) return plan;

    std::vector<Trace::Change> changes;
    for (std::size_t i = 0; i < plan.size(); ++i) {
        if (is_exempt(traces_and_limits[i].first)) continue;
        const std::deque<Trace::Change>& own = traces_and_limits[i].first->changes();
        changes.insert(changes.end(), std::ranges::upper_bound(own, plan[i], {}, &Trace::Change::time),
                       own.end());
    }
    std::ranges::sort(changes, {}, &Trace::Change::time);
    Time cut = 0;
    for (auto change = changes.begin(); kept > budget; ++change) {
        kept -= change->bytes;
        cut = change->time;
    }
    for (std::size_t i = 0; i < plan.size(); ++i) {
        const auto& [trace, limit] = traces_and_limits[i];
        if (!is_exempt(trace)) plan[i] = std::max(plan[i], trace->reachable_since(std::min(limit, cut)));
    }
    return plan;
}

}  // namespace tideline
