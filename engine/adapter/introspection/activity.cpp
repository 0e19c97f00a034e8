// When objects changed.

#include "adapter/introspection/introspection.h"

namespace tideline::adapter {
namespace {

using ChangeList = std::deque<Trace::Change>;

/// An object with no history of its own changes when what it reads does.
void collect_histories(const Coordinator& coordinator, ObjectId id, std::set<ObjectId>& seen,
                       std::vector<std::pair<const ChangeList*, Time>>& histories) {
    if (!seen.insert(id).second) return;
    if (const Trace* trace = coordinator.trace(id)) {
        histories.emplace_back(&trace->changes(), trace->upper());
    } else if (const catalog::Object* object = coordinator.catalog().find(id)) {
        for (const ObjectId input : object->dependencies)
            collect_histories(coordinator, input, seen, histories);
    } else {
        for (const auto& [dataflow, reader] : coordinator.readers()) {
            if (reader.subscription && reader.subscription->id == id)
                histories.emplace_back(reader.subscription->changes, kEndOfTime);
        }
    }
}

}  // namespace

std::vector<api::Activity> activity_of(const ChangeList& changes) {
    constexpr std::size_t kMostChangesVisited = 200'000;
    constexpr std::size_t kMostEntries = 2000;
    constexpr std::ptrdiff_t kMostSamples = 1000;

    std::vector<api::Activity> activity;
    if (changes.empty()) return activity;
    const auto first =
        changes.end() - static_cast<std::ptrdiff_t>(std::min(changes.size(), kMostChangesVisited));
    // Earlier changes are estimated from a sample, so that a long log's lane still starts at its first date.
    const std::ptrdiff_t earlier = first - changes.begin();
    for (std::ptrdiff_t at = 0, stride = earlier / kMostSamples + 1; at < earlier; at += stride)
        activity.push_back({changes[at].time, changes[at].updates * std::min(stride, earlier - at)});
    Time bucket = 1;
    while (changes.size() > kMostEntries && (changes.back().time - first->time) / bucket > kMostEntries)
        bucket *= 10;
    Time bucket_start = 0;
    for (auto change = first; change != changes.end(); ++change) {
        if (change == first || change->time - bucket_start >= bucket) {
            bucket_start = change->time - change->time % bucket;
            activity.push_back({change->time, 0});
        }
        activity.back().updates += change->updates;
    }
    return activity;
}

std::optional<Time> find_change(const Coordinator& coordinator, const std::vector<api::Id>& objects,
                                Time from, bool later) {
    std::set<ObjectId> seen;
    std::vector<std::pair<const ChangeList*, Time>> histories;
    for (const api::Id id : objects) collect_histories(coordinator, ObjectId{id}, seen, histories);

    std::optional<Time> nearest;
    for (const auto& [changes, upper] : histories) {
        if (later) {
            const auto next = std::ranges::upper_bound(*changes, from, {}, &Trace::Change::time);
            if (next != changes->end() && next->time < upper)
                nearest = std::min(nearest.value_or(kEndOfTime), next->time);
        } else {
            const auto end =
                std::ranges::lower_bound(*changes, std::min(from, upper), {}, &Trace::Change::time);
            if (end != changes->begin()) nearest = std::max(nearest.value_or(0), std::prev(end)->time);
        }
    }
    return nearest;
}

}  // namespace tideline::adapter
