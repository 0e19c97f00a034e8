#include "adapter/row_queue.h"

namespace tideline::adapter {

Schema row_columns(const Started& started) {
    if (!started.subscription) return started.columns;
    Schema columns{{"mz_timestamp", TypeId::BigInt}};
    if (started.progress) columns.push_back({"mz_progressed", TypeId::Boolean});
    if (!started.enveloped) columns.push_back({"mz_diff", TypeId::BigInt});
    columns.insert(columns.end(), started.columns.begin(), started.columns.end());
    return columns;
}

RowQueue::RowQueue(const Started& started)
    : columns_(row_columns(started)),
      time_zone_(started.time_zone),
      subscription_(started.subscription),
      progress_(started.progress),
      first_data_column_(columns_.size() - started.columns.size()) {}

void RowQueue::push(const Event& event) {
    if (const auto* result = std::get_if<ResultRows>(&event)) {
        if (!result->rows->empty()) runs_.push_back({result->rows});
    } else if (const auto* changes = std::get_if<Changes>(&event)) {
        for (const BlockPtr& block : changes->rows) {
            if (!block->empty()) runs_.push_back({block, changes->time, changes->receipt});
        }
    } else if (const auto* progress = std::get_if<Progress>(&event)) {
        if (!progress_ || progress->upper == kEndOfTime) return;
        // A later promise covers an earlier one, so an idle reader's queue does not grow.
        if (runs_.size() > 1 && !runs_.back().rows) runs_.pop_back();
        runs_.push_back({nullptr, progress->upper});
    }
}

Datum RowQueue::front(std::size_t column) const {
    const Run& run = runs_.front();
    if (column >= first_data_column_)
        return run.rows ? run.rows->column(column - first_data_column_).datum(row_) : Datum{};
    if (column == 0) return Datum::of(static_cast<Word>(run.time));
    if (column == 1 && progress_) return Datum::of(Word{!run.rows});
    return run.rows ? Datum::of(run.rows->diffs()[row_]) : Datum{};
}

Diff RowQueue::front_copies() const {
    return subscription_ ? 1 : runs_.front().rows->diffs()[row_] - copies_popped_;
}

void RowQueue::pop(Diff copies) {
    if (copies < front_copies()) {
        copies_popped_ += copies;
        return;
    }
    copies_popped_ = 0;
    Run& run = runs_.front();
    if (run.rows && ++row_ < run.rows->size()) return;
    row_ = 0;
    if (run.receipt) read_receipts_.push_back(std::move(run.receipt));
    runs_.pop_front();
}

}  // namespace tideline::adapter
