// A result or a subscription as a plain sequence of rows, for readers that take it at their own pace.
#pragma once

#include <deque>

#include "adapter/events.h"

namespace tideline::adapter {

/// With `mz_timestamp`, `mz_progressed` and `mz_diff` first, where the statement has them.
Schema row_columns(const Started& started);

/// Holds the engine's own blocks. Copies of a row, and a subscription's extra columns, are made on demand.
class RowQueue {
public:
    explicit RowQueue(const Started& started);

    const Schema& columns() const { return columns_; }
    const TimeZone* time_zone() const { return time_zone_; }
    bool is_subscription() const { return subscription_; }

    /// Ignores events that carry no rows.
    void push(const Event& event);

    bool empty() const { return runs_.empty(); }
    /// A value of the first row.
    Datum front(std::size_t column) const;
    /// How many times the first row comes in succession. No more than that may be popped at once.
    Diff front_copies() const;
    void pop(Diff copies = 1);
    /// Tells the engine that the changes popped so far have been read.
    void acknowledge() { read_receipts_.clear(); }

private:
    struct Run {
        BlockPtr rows;  ///< Null for a progress row.
        Time time = 0;
        std::shared_ptr<const void> receipt{};
    };

    Schema columns_;
    const TimeZone* time_zone_;
    bool subscription_;
    bool progress_;
    std::size_t first_data_column_;
    std::deque<Run> runs_;
    std::size_t row_ = 0;  ///< Within the first run.
    Diff copies_popped_ = 0;
    std::vector<std::shared_ptr<const void>> read_receipts_;
};

}  // namespace tideline::adapter
