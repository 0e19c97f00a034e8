#include "adapter/workspace/view_saver.h"

#include <absl/strings/numbers.h>

#include <ranges>

namespace tideline::adapter {

storage::Bookmark to_bookmark(const compute::Progress& progress) {
    return {.upper = progress.upper, .position = std::to_string(progress.quiet_until)};
}

std::optional<compute::Progress> to_progress(const storage::Bookmark& bookmark) {
    if (!bookmark.upper) return {};
    Time quiet_until = 0;
    const bool is_quiet = bookmark.position && absl::SimpleAtoi(*bookmark.position, &quiet_until);
    return compute::Progress{*bookmark.upper, is_quiet ? quiet_until : *bookmark.upper};
}

void ViewSaver::resume(ObjectId id, Time upper) {
    saved_upper_[id] = upper;
    coordinator_.controller.set_saved(id, compute::Progress{upper});
}

void ViewSaver::forget(ObjectId id) {
    saved_upper_.erase(id);
    saving_.erase(id);
}

void ViewSaver::release_all() {
    for (const auto& [id, upper] : std::exchange(saved_upper_, {})) coordinator_.controller.set_saved(id, {});
    failure_.reset();
}

bool ViewSaver::has_output() const {
    return std::ranges::any_of(std::views::keys(saved_upper_),
                               [&](ObjectId id) { return coordinator_.controller.is_ahead_of_saved(id); });
}

bool ViewSaver::is_stuck(ObjectId id) const {
    return failure_ && saved_upper_.contains(id) && coordinator_.controller.is_ahead_of_saved(id);
}

void ViewSaver::begin_view(ObjectId id, storage::Changeset& changes) {
    if (has_saved(id)) return;
    changes.cleared.push_back(id);
    add(id, coordinator_.collections.at(id)->history(), changes);
    // Even a write that fails may have reached the disk.
    if (saved_upper_.try_emplace(id).second)
        coordinator_.controller.set_saved(id, compute::Progress{saving_.at(id).upper});
}

void ViewSaver::begin_output(storage::Changeset& changes) {
    is_saving_output_ = true;
    for (const auto& [id, upper] : saved_upper_) {
        if (upper && coordinator_.controller.is_ahead_of_saved(id))
            add(id, coordinator_.collections.at(id)->updates_from(*upper), changes);
    }
}

void ViewSaver::add(ObjectId id, std::vector<Delta> output, storage::Changeset& changes) {
    for (Delta& delta : output) changes.updates.emplace_back(id, std::move(delta));
    changes.bookmarks.emplace_back(id, to_bookmark(saving_[id] = coordinator_.controller.progress(id)));
}

void ViewSaver::finish(const Error* error) {
    if (std::exchange(is_saving_output_, false)) failure_.reset();
    for (const auto& [id, progress] : std::exchange(saving_, {})) {
        if (error != nullptr) {
            failure_ = *error;
        } else {
            saved_upper_[id] = progress.upper;
            coordinator_.controller.set_saved(id, progress);
        }
    }
}

}  // namespace tideline::adapter
