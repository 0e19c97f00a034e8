#include "adapter/coordinator/check_monitor.h"

#include <numeric>
#include <sstream>

namespace tideline::adapter {
namespace {

constexpr std::size_t kMostFailuresListed = 500;

}  // namespace

CheckMonitor::CheckMonitor(const storage::Collection& output, Time start, Word revision,
                           std::string_view saved)
    : output_(output),
      seen_(start),
      rows_(output.latest_count()),
      errors_(output.latest_errors()),
      revision_(revision) {
    restore(saved);
    if (is_failing() && rows_ == 0 && errors_.empty()) end_failure(start);
}

/// The text is the revision, the count of failures, and then the bounds of each that is listed.
void CheckMonitor::restore(std::string_view saved) {
    std::istringstream in{std::string(saved)};
    Word revision = 0;
    in >> revision >> record_.failures;
    for (api::CheckRecord::Failure failure; in >> failure.from >> failure.until;)
        record_.recent.push_back(failure);
    if (record_.recent.empty()) return;
    record_.first_failed_at = record_.recent.front().from;
    using enum api::CheckRecord::Status;
    record_.status = record_.recent.back().until == kEndOfTime ? Failing : Failed;
    // A reset is saved with the definition, and the record only with the next output.
    if (revision != revision_) reset(revision_);
}

std::string CheckMonitor::to_string() const {
    std::string text = fmt::format("{} {}", revision_, record_.failures);
    for (const auto& [from, until] : record_.recent) text += fmt::format(" {} {}", from, until);
    return text;
}

std::optional<Time> CheckMonitor::catch_up() {
    std::optional<Time> began;
    if (output_.next_change(seen_) == kEndOfTime) return began;
    for (const Delta& delta : output_.updates_from(seen_)) {
        for (const BlockPtr& block : delta.blocks)
            rows_ = std::accumulate(block->diffs().begin(), block->diffs().end(), rows_);
        errors_.add(delta.errors);
        // A query that is in error has not shown that it has no rows.
        const bool fails = rows_ != 0 || !errors_.empty();
        if (fails && !is_failing()) {
            begin_failure(delta.time);
            began = began.value_or(delta.time);
        } else if (!fails && is_failing()) {
            end_failure(delta.time);
        }
        seen_ = delta.time + 1;
    }
    return began;
}

void CheckMonitor::reset(Word revision) {
    revision_ = revision;
    const api::CheckRecord old = std::exchange(record_, {});
    if (old.status == api::CheckRecord::Status::Failing) begin_failure(old.recent.back().from);
}

void CheckMonitor::begin_failure(Time time) {
    record_.status = api::CheckRecord::Status::Failing;
    record_.first_failed_at = record_.first_failed_at.value_or(time);
    ++record_.failures;
    if (record_.recent.size() == kMostFailuresListed) record_.recent.erase(record_.recent.begin() + 1);
    record_.recent.push_back({time});
}

void CheckMonitor::end_failure(Time time) {
    record_.status = api::CheckRecord::Status::Failed;
    record_.recent.back().until = time;
}

}  // namespace tideline::adapter
