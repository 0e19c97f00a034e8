#pragma once

#include <limits>

#include "output/row_writer.h"

namespace tideline::cli {

/// Turns one statement's events into rows on standard output.
class ResultPrinter {
public:
    static constexpr std::int64_t kAllRows = std::numeric_limits<std::int64_t>::max();

    /// The limit is for a query's rows, and not a subscription's.
    explicit ResultPrinter(Format format, std::int64_t most_rows = kAllRows)
        : format_(format), most_rows_(most_rows) {}

    void print(const api::Event& event);
    /// The query's rows so far, printed or not.
    std::int64_t rows() const { return rows_; }

private:
    void start(const api::Started& started);
    void print_rows(const api::Rows& rows);
    void print_changes(const api::Changes& changes);
    void print_progress(api::Time upper);
    Cells stream_cells(api::Time time, std::optional<std::int64_t> diff) const;
    Cells with_data(Cells cells, const api::Rows& rows, std::size_t row) const;
    void flush();

    Format format_;
    std::int64_t most_rows_;
    std::int64_t rows_ = 0;
    api::Started started_;
    std::unique_ptr<RowWriter> writer_;
};

}  // namespace tideline::cli
