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

    /// The file has all of the view's output before `upper`.
    void resume(ObjectId id, Time upper);
    bool has_saved(ObjectId id) const { return saved_upper_.contains(id) && saved_upper_.at(id); }
    void forget(ObjectId id);
    /// There is no file after all.
    void release_all();

    bool has_output() const;
    /// Why the last attempt to save output failed, if it did.
    const std::optional<Error>& failure() const { return failure_; }
    /// Whether that keeps the view's frontier back.
    bool is_stuck(ObjectId id) const;

    /// Adds all that a view holds, unless the file has the view already.
    void begin_view(ObjectId id, storage::Changeset& changes);
    /// Adds what the file's views have worked out since.
    void begin_output(storage::Changeset& changes);
    void finish(const Error* error);

private:
    void add(ObjectId id, std::vector<Delta> output, storage::Changeset& changes);

    Coordinator& coordinator_;
    /// Of each view whose frontier waits for the file. Nothing until its first save has succeeded.
    std::map<ObjectId, std::optional<Time>> saved_upper_;
    std::map<ObjectId, compute::Progress> saving_;
    bool is_saving_output_ = false;
    std::optional<Error> failure_;
};

}  // namespace tideline::adapter
