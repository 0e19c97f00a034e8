// What a connector implements if its data is a sequence of records: a file, a topic, a bucket, a stream.
#pragma once

#include <chrono>

#include "connectors/position.h"
#include "connectors/record.h"
#include "core/time.h"

namespace tideline::connectors {

/// A reader gives this in place of a record when those so far are no longer what its origin holds. The
/// records from there to the next null replace them all, at one time.
inline const Record fresh_start;

/// Records may have gone from their origin before they were read. The reader goes on after them.
struct Gap : Error {
    explicit Gap(std::string_view cause) : Error(sqlstate::kObjectNotInPrerequisiteState, "{}", cause) {}
};

/// Unix milliseconds by the real clock, which services go by whatever a timeline's clock says.
Time wall_time();
/// Throws if `stop` ends the wait.
void wait_until(std::chrono::steady_clock::time_point moment, const std::stop_token& stop);

class RecordReader {
public:
    virtual ~RecordReader() = default;

    /// Null when it has caught up; the records before the first null are the source's initial contents.
    /// It may wait for a service to answer, but never for new data. It throws an Outage if that cannot be
    /// reached, a Gap once for each, and any other Error while the data cannot be trusted. After any of
    /// them it is called again, and must not have lost a record.
    virtual const Record* next(const std::stop_token& stop) = 0;
    /// The milliseconds from catching up to looking again; nothing for never.
    virtual std::optional<Time> pause() const = 0;
    /// Asked now and then while reads fail, if it would never look again. True if its origin has changed, and
    /// `next` will start afresh.
    virtual bool look_for_correction(const std::stop_token& /*stop*/) { return false; }
    /// Whether no record can follow.
    virtual bool has_ended() const { return false; }
    /// Whether it will end, once it has caught up.
    virtual bool is_finite() const { return !pause(); }
    /// The names of the parts of its origin that are each in an order of their own, and may have more
    /// records.
    virtual std::vector<std::string> partitions() const { return {}; }
    /// The one that the last record is from.
    virtual std::string_view partition() const { return {}; }

    /// What is being read, for errors: `file "a.csv"`.
    virtual std::string subject() const = 0;
    /// Of all that there is so far, if that is known.
    virtual std::optional<int> percent_read() const { return {}; }
    /// Anything that the source's status should mention.
    virtual std::string remark() const { return {}; }

    /// The place after the last record given. It is committed whenever it changes, even with no record.
    virtual void save(PositionWriter& position) const = 0;
    virtual void restore(PositionReader& position) = 0;
};

}  // namespace tideline::connectors
