// What a connector implements if its data is a sequence of records: a file, a topic, a bucket, a stream.
#pragma once

#include "connectors/position.h"
#include "connectors/record.h"
#include "core/time.h"

namespace tideline::connectors {

class RecordReader {
public:
    virtual ~RecordReader() = default;

    /// Null when it has caught up; the records before the first null are the source's initial contents.
    /// It may wait for a service to answer, but never for new data. It throws an Outage if that cannot be
    /// reached, and any other Error if the data can no longer be trusted. After either it is called again,
    /// and must not have lost a record.
    virtual const Record* next(const std::stop_token& stop) = 0;
    /// The milliseconds from catching up to looking again; nothing for never.
    virtual std::optional<Time> pause() const = 0;
    /// Whether no record can follow.
    virtual bool has_ended() const { return false; }

    /// What is being read, for errors: `file "a.csv"`.
    virtual std::string subject() const = 0;
    /// Of all that there is so far, if that is known.
    virtual std::optional<int> percent_read() const { return {}; }
    /// Anything that the source's status should mention.
    virtual std::string remark() const { return {}; }

    /// The place after the last record given.
    virtual void save(PositionWriter& position) const = 0;
    virtual void restore(PositionReader& position) = 0;
};

}  // namespace tideline::connectors
