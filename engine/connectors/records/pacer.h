// When each record of a replay is due: at a number of rows a second, or by the rows' own times.
#pragma once

#include "catalog/object.h"
#include "connectors/options.h"

namespace tideline::connectors {

/// From the options `rows_per_second`, `replay_speed` and `replay_by`. `usual_column` stands in for the last.
catalog::Pace pace_of(const ConnectorOptions& options, const Schema& columns,
                      const std::string& usual_column);

class Pacer {
public:
    Pacer(catalog::Pace pace, Schema columns) : pace_(pace), columns_(std::move(columns)) {}

    const catalog::Pace& pace() const { return pace_; }
    void set_pace(const catalog::Pace& pace, Time now);
    /// Counts from now, so that time in which nothing could be given is not made up for.
    void rebase(Time now);

    /// When the next record may be read.
    Time next_read() const;
    void count_record() { ++records_; }

    /// When a row that has been read may be given. One that is behind those before it is due at once.
    Time due(const Row& row) const;
    void note_given(const Row& row, Time now);
    /// The latest of the times given so far, in Unix milliseconds.
    std::optional<Word> replayed() const { return replayed_; }

private:
    std::optional<Word> time_of(const Row& row) const;

    catalog::Pace pace_;
    Schema columns_;
    Time start_ = 0;
    Time records_ = 0;            ///< Since the start.
    std::optional<Word> origin_;  ///< The rows' own time at the start.
    std::optional<Word> replayed_;
};

}  // namespace tideline::connectors
