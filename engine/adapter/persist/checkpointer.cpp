#include "adapter/persist/checkpointer.h"

namespace tideline::adapter {
namespace {

/// Below this many rows' worth, waste in the file is not worth a rewrite.
constexpr std::size_t kTolerableWaste = 2000;
constexpr unsigned kRestAfterFailure = 25;
/// An object rests for about a minute after a rewrite, and a large one for longer, since commits wait for it.
constexpr std::size_t kLeastRest = 150;
constexpr std::size_t kRowsPerRest = 1000;

}  // namespace

void Checkpointer::keep(ObjectId id, storage::Collection& collection) {
    collections_[id] = &collection;
    saved_[id].weight = std::max(saved_[id].weight, collection.weight());
}

void Checkpointer::reset() {
    saved_.clear();
    in_progress_.clear();
}

void Checkpointer::forget(ObjectId id) {
    collections_.erase(id);
    saved_.erase(id);
    in_progress_.erase(id);
}

bool Checkpointer::is_due(Saved& saved, storage::Collection& stored) {
    if (stored.upper() <= stored.since()) return false;
    // Only the snapshot is rewritten, so waiting for as much waste keeps the cost constant for each update.
    if (saved.weight > stored.weight() + stored.snapshot_weight() + kTolerableWaste) return true;
    if (saved.rest > 0) --saved.rest;
    if (saved.rest > 0 || stored.removals_compacted() == saved.removals_erased) return false;
    if (stored.removals_cancelled() > saved.removals_erased) return true;
    stored.merge();
    return false;
}

storage::Updates Checkpointer::begin() {
    storage::Updates snapshots;
    if (rest_ > 0) --rest_;
    if (rest_ > 0) return snapshots;
    for (const auto& [id, collection] : collections_) {
        storage::Collection& stored = *collection;
        if (!is_due(saved_[id], stored)) continue;
        snapshots.emplace_back(id, stored.snapshot(stored.since()));
        const std::size_t weight = saved_[id].weight;
        in_progress_[id] = {weight - std::min(weight, stored.weight()), stored.removals_cancelled()};
    }
    return snapshots;
}

void Checkpointer::finish(bool saved) {
    if (!saved && !in_progress_.empty()) rest_ = kRestAfterFailure;
    for (const auto& [id, rewrite] : std::exchange(in_progress_, {})) {
        if (!saved) continue;
        const std::size_t weight = saved_[id].weight - rewrite.weight_freed;
        saved_[id] = {weight, rewrite.removals_erased, kLeastRest + weight / kRowsPerRest};
    }
}

}  // namespace tideline::adapter
