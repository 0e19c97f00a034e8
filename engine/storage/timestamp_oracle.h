// Gives out the times of writes and reads, and keeps the one write frontier that tables and caught-up sources
// share. That moves only when a read needs it to, so commits that no read separates share a time. It stops
// short of any write that is not yet durable, so nobody can read one.
#pragma once

#include <algorithm>
#include <set>

#include "storage/clock.h"

namespace tideline::storage {

class TimestampOracle {
public:
    explicit TimestampOracle(const Clock& clock) : clock_(clock) {}

    Time upper() const {
        return std::min({sealed_, clock_.horizon(), in_flight_.empty() ? kEndOfTime : *in_flight_.begin()});
    }
    /// Later than every time that has been given out, for reading or writing.
    Time reach() const { return std::max(sealed_, last_stamp_ + 1); }

    /// The time for a write made now. It stays open for more until it is sealed.
    Time stamp() { return *in_flight_.insert(last_stamp_ = std::max({last_stamp_, sealed_, clock_.now()})); }
    /// Says that a stamped write has been stored, or never will be.
    void settle(Time stamp, bool stored) {
        in_flight_.erase(in_flight_.find(stamp));
        if (stored) last_stored_ = stamp;
    }

    /// Closes the present to further writes, and gives a time at which to read all those stored so far.
    /// That time is complete at once, unless it is shared with a write in flight.
    Time seal_present() {
        sealed_ = std::max(reach(), clock_.now() + 1);
        return std::max(upper() - 1, last_stored_);
    }
    void seal_before(Time time) { sealed_ = std::max(sealed_, time); }

private:
    const Clock& clock_;
    Time sealed_ = 0;
    Time last_stamp_ = 0;
    Time last_stored_ = 0;
    std::multiset<Time> in_flight_;
};

}  // namespace tideline::storage
