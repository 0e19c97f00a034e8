#include "adapter/workspace/since_saver.h"

namespace tideline::adapter {

Time SinceSaver::allow(ObjectId id, Time wanted) {
    Mark& mark = marks_[id];
    mark.wanted = wanted;
    has_wishes_ |= wanted > mark.allowed;
    return std::min(wanted, mark.allowed);
}

void SinceSaver::begin(const std::vector<ObjectId>& objects, storage::Changeset& changes) {
    has_wishes_ = false;
    for (const ObjectId id : objects) {
        Mark& mark = marks_[id];
        // A new dependent may need history that the file had given up. That binds at once.
        const Time since = coordinator_.trace(id)->reachable_since(mark.wanted);
        mark.allowed = std::min(mark.allowed, since);
        if (mark.in_file == since) continue;
        mark.saving = since;
        changes.bookmarks.push_back({id, {.since = since}});
    }
}

void SinceSaver::finish(bool saved) {
    for (auto& [id, mark] : marks_) {
        const std::optional<Time> since = std::exchange(mark.saving, {});
        if (since && saved) mark.in_file = mark.allowed = *since;
    }
}

}  // namespace tideline::adapter
