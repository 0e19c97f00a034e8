// RETAIN ROWS: which of a relation's rows are due to be retracted. Tables and sources share this.
#pragma once

#include "connectors/event_time/row_schedule.h"
#include "connectors/event_time/watermark.h"

namespace tideline::connectors {

/// Visits the rows that a history leaves, with the time at which each came.
void for_each_kept(const std::vector<Delta>& history, const Schema& columns,
                   const std::function<void(const BlockPtr& rows, Time arrival)>& visit);

/// It goes by the watermark if the relation has one, and otherwise by the clock. A reading is of that.
class Forgetter {
public:
    /// It starts with the rows that `history` leaves.
    Forgetter(const catalog::EventTime& terms, const Schema& columns, const std::vector<Delta>& history);

    void add(const BlockPtr& rows, Time arrival);
    /// The reading at which the next row is due, if it has any.
    std::optional<Word> next_due() const;
    /// The retractions that are due by `reading`. It raises `forgotten_through` to the latest of their times.
    Blocks take_due(Word reading, Word& forgotten_through);

private:
    Word retention_;
    std::optional<RowTimes> times_;
    RowSchedule schedule_;
};

}  // namespace tideline::connectors
