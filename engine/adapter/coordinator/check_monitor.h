// Follows a check's output, time by time, and keeps the record of its failures.
#pragma once

#include "storage/collection.h"
#include "tideline/overview.h"

namespace tideline::adapter {

class CheckMonitor {
public:
    /// `output` has all that came before `start`, and `saved` is what `to_string` gave for just that.
    CheckMonitor(const storage::Collection& output, Time start, Word revision, std::string_view saved);

    /// Takes in the output that is new. It gives the first time in it at which a failure began, if any did.
    std::optional<Time> catch_up();
    /// Forgets the past. A check that has rows now has failed since they came.
    void reset(Word revision);
    void set_paused_at(std::optional<Time> time) { record_.paused_at = time; }

    const api::CheckRecord& record() const { return record_; }
    std::string to_string() const;

private:
    bool is_failing() const { return record_.status == api::CheckRecord::Status::Failing; }
    void restore(std::string_view saved);
    void begin_failure(Time time);
    void end_failure(Time time);

    const storage::Collection& output_;
    Time seen_;  ///< The first time that it has not looked at.
    Diff rows_;
    ErrorCounts errors_;
    Word revision_;
    api::CheckRecord record_;
};

}  // namespace tideline::adapter
