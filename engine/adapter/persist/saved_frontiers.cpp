#include "adapter/persist/saved_frontiers.h"

#include <absl/strings/numbers.h>

namespace tideline::adapter {

storage::Bookmark to_bookmark(const compute::Progress& progress, const std::string& note) {
    return {.upper = progress.upper,
            .position = fmt::format("{}{}{}", progress.quiet_until, note.empty() ? "" : " ", note)};
}

std::string note_in(const storage::Bookmark& bookmark) {
    const std::size_t space = bookmark.position.value_or("").find(' ');
    return bookmark.position && space != std::string::npos ? bookmark.position->substr(space + 1) : "";
}

std::optional<compute::Progress> to_progress(const storage::Bookmark& bookmark) {
    if (!bookmark.upper) return {};
    Time quiet_until = 0;
    const bool is_quiet =
        bookmark.position &&
        absl::SimpleAtoi(bookmark.position->substr(0, bookmark.position->find(' ')), &quiet_until);
    return compute::Progress{*bookmark.upper, is_quiet ? quiet_until : *bookmark.upper};
}

void SavedFrontiers::start() {
    is_started_ = are_sinces_due_ = true;
    for (const auto& [id, view] : views_) keep_view(id, *view.output, view.saved_upper, view.note);
}

void SavedFrontiers::stop() {
    is_started_ = false;
    clock_.set_horizon(kEndOfTime);
    for (auto& [id, since] : sinces_) since = {since.trace};
    for (auto& [id, view] : views_) {
        view.saved_upper.reset();
        controller_.set_saved(id, {});
    }
    stalls_.clear();
    retry_.reset();
}

void SavedFrontiers::keep_view(ObjectId id, const storage::Collection& output,
                               std::optional<Time> saved_upper, Note note) {
    views_[id] = {&output, saved_upper, std::move(note)};
    if (is_started_) controller_.set_saved(id, compute::Progress{saved_upper.value_or(output.since())});
}

void SavedFrontiers::forget(ObjectId id) {
    sinces_.erase(id);
    views_.erase(id);
    stalls_.erase(id);
    saving_sinces_.erase(id);
    saving_views_.erase(id);
}

Time SavedFrontiers::allow_since(ObjectId id, Time wanted) {
    const auto kept = sinces_.find(id);
    if (!is_started_ || kept == sinces_.end()) return wanted;
    Since& since = kept->second;
    since.wanted = wanted;
    has_wishes_ |= wanted > since.allowed;
    return std::min(wanted, since.allowed);
}

Time SavedFrontiers::promised_since(ObjectId id) const {
    const Time in_file = sinces_.contains(id) ? sinces_.at(id).in_file.value_or(0) : 0;
    return std::max(in_file, saving_sinces_.contains(id) ? saving_sinces_.at(id) : 0);
}

storage::ClockState SavedFrontiers::clock_to_save() const {
    storage::ClockState state = clock_.state();
    state.offset -= std::exchange(state.skew, 0);
    const auto lead =
        state.frozen ? 1 : static_cast<Time>(storage::kGreatestLead * std::max(state.rate, 1.0));
    // A horizon that moves in steps is the same for a run of commits, which then need not write it.
    const Time step = std::max<Time>(lead / 10, 1);
    state.horizon = std::max(oracle_.reach(), (clock_.now() + lead) / step * step);
    return state;
}

bool SavedFrontiers::tick() {
    for (auto& [id, stall] : stalls_) stall.remaining -= stall.remaining > 0 ? 1 : 0;
    are_sinces_due_ = true;
    return has_wishes_ || clock_to_save().horizon != clock_.horizon();
}

std::vector<ObjectId> SavedFrontiers::views_due() const {
    if (retry_ && views_.contains(*retry_)) return {*retry_};
    std::vector<ObjectId> due = controller_.views_ahead_of_saved();
    std::erase_if(due, [&](ObjectId id) { return stalls_.contains(id); });
    return due;
}

bool SavedFrontiers::choose_retry() {
    const auto due =
        std::ranges::find_if(stalls_, [](const auto& stall) { return stall.second.remaining == 0; });
    if (due != stalls_.end()) retry_ = due->first;
    return retry_.has_value();
}

void SavedFrontiers::begin(storage::Changeset& changes) {
    begin_views(changes);
    if (std::exchange(are_sinces_due_, false)) begin_sinces(changes);
    saving_horizon_ = changes.clock.emplace(clock_to_save()).horizon;
    // A horizon that is drawn in binds at once, and one that is pushed out only when it is durable.
    clock_.set_horizon(std::min(clock_.horizon(), saving_horizon_));
}

void SavedFrontiers::begin_views(storage::Changeset& changes) {
    for (const ObjectId id : views_due()) {
        const auto& [output, saved_upper, note] = views_.at(id);
        storage::Bookmark bookmark = to_bookmark(saving_views_[id] = controller_.progress(id), note());
        if (!saved_upper) {
            changes.cleared.push_back(id);
            bookmark.since = std::max(output->since(), promised_since(id));
        }
        for (Delta& delta : saved_upper ? output->updates_from(*saved_upper) : output->history())
            changes.updates.emplace_back(id, std::move(delta));
        changes.bookmarks.emplace_back(id, std::move(bookmark));
    }
    retry_.reset();
}

void SavedFrontiers::begin_sinces(storage::Changeset& changes) {
    has_wishes_ = false;
    for (auto& [id, kept] : sinces_) {
        // A hold that came after the wish takes some of it back, at once.
        const Time since = kept.trace->reachable_since(kept.wanted);
        kept.allowed = std::min(kept.allowed, since);
        if (kept.in_file == since) continue;
        saving_sinces_[id] = since;
        changes.bookmarks.push_back({id, {.since = since}});
    }
}

void SavedFrontiers::finish(const Error* error) {
    finish_views(error);
    const std::map<ObjectId, Time> saved = std::exchange(saving_sinces_, {});
    if (error != nullptr) return;
    for (const auto& [id, since] : saved) sinces_.at(id).in_file = sinces_.at(id).allowed = since;
    clock_.set_horizon(saving_horizon_);
}

void SavedFrontiers::finish_views(const Error* error) {
    constexpr unsigned kLongestInterval = 16;
    for (const auto& [id, progress] : std::exchange(saving_views_, {})) {
        if (error == nullptr) {
            views_.at(id).saved_upper = progress.upper;
            stalls_.erase(id);
            controller_.set_saved(id, progress);
        } else {
            const unsigned interval =
                stalls_.contains(id) ? std::min(2 * stalls_.at(id).interval, kLongestInterval) : 1;
            stalls_.insert_or_assign(id, Stall{*error, interval, interval});
        }
    }
}

}  // namespace tideline::adapter
