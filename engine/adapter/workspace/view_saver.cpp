#include "adapter/workspace/view_saver.h"

#include <absl/strings/numbers.h>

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

void ViewSaver::watch(ObjectId id, Time upper) {
    views_[id] = upper;
    coordinator_.controller.set_saved(id, compute::Progress{upper});
}

void ViewSaver::forget(ObjectId id) {
    views_.erase(id);
    saving_.erase(id);
    stalls_.erase(id);
}

void ViewSaver::release_all() {
    for (const auto& [id, upper] : std::exchange(views_, {})) coordinator_.controller.set_saved(id, {});
    stalls_.clear();
}

bool ViewSaver::is_due(ObjectId id) const {
    return retry_ ? id == *retry_ : !stalls_.contains(id) && coordinator_.controller.is_ahead_of_saved(id);
}

bool ViewSaver::has_output() const {
    return std::ranges::any_of(views_, [&](const auto& view) { return is_due(view.first); });
}

void ViewSaver::begin(storage::Changeset& changes) {
    for (const auto& [id, upper] : views_) {
        if (!is_due(id)) continue;
        for (Delta& delta : coordinator_.collections.at(id)->updates_from(upper))
            changes.updates.emplace_back(id, std::move(delta));
        changes.bookmarks.emplace_back(id, to_bookmark(saving_[id] = coordinator_.controller.progress(id)));
    }
    retry_.reset();
}

void ViewSaver::finish(const Error* error) {
    constexpr unsigned kLongestInterval = 16;
    for (const auto& [id, progress] : std::exchange(saving_, {})) {
        if (error == nullptr) {
            views_[id] = progress.upper;
            stalls_.erase(id);
            coordinator_.controller.set_saved(id, progress);
        } else {
            const unsigned interval =
                stalls_.contains(id) ? std::min(2 * stalls_.at(id).interval, kLongestInterval) : 1;
            stalls_.insert_or_assign(id, Stall{*error, interval, interval});
        }
    }
}

void ViewSaver::tick() {
    for (auto& [id, stall] : stalls_) stall.remaining -= stall.remaining > 0 ? 1 : 0;
}

bool ViewSaver::choose_retry() {
    const auto due =
        std::ranges::find_if(stalls_, [](const auto& stall) { return stall.second.remaining == 0; });
    if (due != stalls_.end()) retry_ = due->first;
    return retry_.has_value();
}

}  // namespace tideline::adapter
