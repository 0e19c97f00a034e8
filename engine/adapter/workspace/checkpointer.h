// Bounds the workspace file, by replacing old updates with a snapshot.
#pragma once

#include "adapter/coordinator.h"

namespace tideline::adapter {

class Checkpointer {
public:
    explicit Checkpointer(const Coordinator& coordinator) : coordinator_(coordinator) {}

    void count_saved(ObjectId id, const Delta& delta) { weights_[id] += storage::weight_of(delta); }
    void forget(ObjectId id);
    void forget_all() { weights_.clear(); }

    /// The snapshots that are worth saving now, of these objects.
    storage::Updates begin(const std::vector<ObjectId>& objects);
    void finish(bool saved);

private:
    const Coordinator& coordinator_;
    std::map<ObjectId, std::size_t> weights_;       ///< Of what the file holds.
    std::map<ObjectId, std::size_t> weight_freed_;  ///< By the checkpoint in progress.
    unsigned rest_ = 0;  ///< Calls to pass over, after snapshots that did not fit on the disk.
};

}  // namespace tideline::adapter
