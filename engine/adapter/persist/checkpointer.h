// Bounds the workspace file, and clears deleted rows out of it, by replacing old updates with a snapshot.
#pragma once

#include "storage/collection.h"
#include "storage/file/contents.h"

namespace tideline::adapter {

class Checkpointer {
public:
    /// The collection must live until it is forgotten. What it has now is in the file.
    void keep(ObjectId id, storage::Collection& collection);
    void forget(ObjectId id);
    /// There is no file any more.
    void reset();
    void count_saved(ObjectId id, const Delta& delta) { saved_[id].weight += storage::weight_of(delta); }

    /// The snapshots that are worth saving now. It is called a few times a second.
    storage::Updates begin();
    void finish(bool saved);

private:
    /// What the file holds for an object.
    struct Saved {
        std::size_t weight = 0;
        std::size_t removals_erased = 0;
        std::size_t rest = 0;  ///< Calls to pass over, before it is rewritten only to erase more.
    };
    struct Rewrite {
        std::size_t weight_freed = 0;
        std::size_t removals_erased = 0;
    };

    static bool is_due(Saved& saved, storage::Collection& stored);

    std::map<ObjectId, storage::Collection*> collections_;
    std::map<ObjectId, Saved> saved_;
    std::map<ObjectId, Rewrite> in_progress_;
    unsigned rest_ = 0;  ///< Calls to pass over, after snapshots that did not fit on the disk.
};

}  // namespace tideline::adapter
