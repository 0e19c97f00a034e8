#include "output/result_printer.h"

#include "output/standard_output.h"

namespace tideline::cli {

void ResultPrinter::print(const api::Event& event) {
    if (const auto* started = std::get_if<api::Started>(&event))
        start(*started);
    else if (const auto* result = std::get_if<api::ResultRows>(&event))
        print_rows(*result->rows);
    else if (const auto* changes = std::get_if<api::Changes>(&event))
        print_changes(*changes);
    else if (const auto* progress = std::get_if<api::Progress>(&event))
        print_progress(progress->upper);
    else if (std::holds_alternative<api::Done>(event) && writer_)
        flush();
}

void ResultPrinter::start(const api::Started& started) {
    using enum api::ResultColumn::Category;
    started_ = started;
    Columns columns;
    if (started.subscription) {
        columns.push_back({"mz_timestamp", "bigint", Number});
        if (started.progress) columns.push_back({"mz_progressed", "boolean", Boolean});
        if (!started.enveloped) columns.push_back({"mz_diff", "bigint", Number});
    }
    columns.insert(columns.end(), started.columns.begin(), started.columns.end());
    writer_ = format_(columns);
}

void ResultPrinter::print_rows(const api::Rows& rows) {
    for (std::size_t row = 0; row < rows.size(); rows_ += rows.diff(row++)) {
        if (rows_ < most_rows_)
            writer_->write(with_data({}, rows, row), std::min(rows.diff(row), most_rows_ - rows_));
    }
}

void ResultPrinter::print_changes(const api::Changes& changes) {
    for (const api::RowsPtr& rows : changes.rows) {
        for (std::size_t row = 0; row < rows->size(); ++row)
            writer_->write(with_data(stream_cells(changes.time, rows->diff(row)), *rows, row), 1);
    }
    flush();
}

void ResultPrinter::print_progress(api::Time upper) {
    if (!started_.progress || upper == api::kEndOfTime) return;
    Cells cells = stream_cells(upper, std::nullopt);
    cells.resize(cells.size() + started_.columns.size());
    writer_->write(cells, 1);
    flush();
}

/// The cells that lead a subscription's row. A progress row is one without a diff.
Cells ResultPrinter::stream_cells(api::Time time, std::optional<std::int64_t> diff) const {
    Cells cells{std::to_string(time)};
    if (started_.progress) cells.emplace_back(diff ? "f" : "t");
    if (!started_.enveloped) cells.push_back(diff ? std::optional(std::to_string(*diff)) : std::nullopt);
    return cells;
}

Cells ResultPrinter::with_data(Cells cells, const api::Rows& rows, std::size_t row) const {
    for (std::size_t column = 0; column < started_.columns.size(); ++column)
        cells.push_back(rows.text(row, column));
    return cells;
}

void ResultPrinter::flush() {
    writer_->end_batch();
    flush_output();
}

}  // namespace tideline::cli
