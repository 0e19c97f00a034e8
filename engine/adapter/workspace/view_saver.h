// The output of materialized views, on its way to the workspace file. A view's write frontier waits for it.
#pragma once

#include "adapter/coordinator.h"

namespace tideline::adapter {

/// A view's progress as its bookmark, and back.
storage::Bookmark to_bookmark(const compute::Progress& progress);
std::optional<compute::Progress> to_progress(const storage::Bookmark& bookmark);

class ViewSaver {
public:
    explicit ViewSaver(Coordinator& coordinator) : coordinator_(coordinator) {}

    /// From now on the view's frontier waits. Its output before `upper` is saved, or goes with every write.
    void watch(ObjectId id, Time upper);
    bool watches(ObjectId id) const { return views_.contains(id); }
    void forget(ObjectId id);
    /// There is no file after all.
    void release_all();

    /// Whether `begin` would add anything.
    bool has_output() const;
    /// Adds what the views have worked out since they were last saved.
    void begin(storage::Changeset& changes);
    void finish(const Error* error);

    // A view whose output could not be saved stalls. It tries again alone, at growing intervals, so that one
    // which does not fit on the disk holds up nothing else.

    bool any_stalled() const { return !stalls_.empty(); }
    /// Null unless it has stalled.
    const Error* failure(ObjectId id) const { return stalls_.contains(id) ? &stalls_.at(id).error : nullptr; }
    /// Counts off one interval.
    void tick();
    /// Has the next `begin` try a stalled view, if one is due.
    bool choose_retry();

private:
    struct Stall {
        Error error;
        unsigned interval, remaining;
    };

    bool is_due(ObjectId id) const;

    Coordinator& coordinator_;
    std::map<ObjectId, Time> views_;  ///< The saved upper of each.
    std::map<ObjectId, compute::Progress> saving_;
    std::map<ObjectId, Stall> stalls_;
    std::optional<ObjectId> retry_;
};

}  // namespace tideline::adapter
