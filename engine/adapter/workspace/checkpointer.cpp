#include "adapter/workspace/checkpointer.h"

namespace tideline::adapter {
namespace {

/// Below this many rows' worth, waste in the file is not worth a rewrite.
constexpr std::size_t kTolerableWaste = 2000;
constexpr unsigned kRestAfterFailure = 25;

}  // namespace

void Checkpointer::forget(ObjectId id) {
    weights_.erase(id);
    weight_freed_.erase(id);
}

storage::Updates Checkpointer::begin(const std::vector<ObjectId>& objects) {
    storage::Updates snapshots;
    if (rest_ > 0) --rest_;
    if (rest_ > 0) return snapshots;
    for (const ObjectId id : objects) {
        const auto found = coordinator_.collections.find(id);
        if (found == coordinator_.collections.end()) continue;
        const storage::Collection& stored = *found->second;
        // Waiting until half is waste keeps the cost constant for each update.
        if (stored.upper() <= stored.since() || weights_[id] <= 2 * stored.weight() + kTolerableWaste)
            continue;
        snapshots.emplace_back(id, stored.snapshot(stored.since()));
        weight_freed_[id] = weights_[id] - stored.weight();
    }
    return snapshots;
}

void Checkpointer::finish(bool saved) {
    if (!saved && !weight_freed_.empty()) rest_ = kRestAfterFailure;
    for (const auto& [id, freed] : std::exchange(weight_freed_, {})) weights_[id] -= saved ? freed : 0;
}

}  // namespace tideline::adapter
