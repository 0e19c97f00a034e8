// CSV with a header, quoted as PostgreSQL's COPY quotes it.
#include "output/row_writer.h"
#include "output/standard_output.h"

namespace tideline::cli {

namespace {

std::string csv_line(const Cells& row) {
    std::string line;
    for (const auto& cell : row) {
        if (&cell != row.data()) line += ',';
        // COPY would read a lone `\.` as the end of the data.
        if (cell) line += api::quote_csv_field(*cell, ',', row.size() == 1 && *cell == "\\.");
    }
    return line + '\n';
}

class CsvWriter final : public RowWriter {
public:
    explicit CsvWriter(const Columns& columns) {
        Cells names;
        for (const api::ResultColumn& column : columns) names.emplace_back(column.name);
        unwritten_header_ = csv_line(names);
    }

    void write(const Cells& row, std::int64_t copies) override {
        write_header();
        const std::string line = csv_line(row);
        for (; copies > 0; --copies) write_output(line);
    }

    void end_batch() override { write_header(); }

private:
    /// The header waits for a row, so that a query which fails prints nothing.
    void write_header() {
        write_output(unwritten_header_);
        unwritten_header_.clear();
    }

    std::string unwritten_header_;
};

}  // namespace

std::unique_ptr<RowWriter> make_csv_writer(const Columns& columns) {
    return std::make_unique<CsvWriter>(columns);
}

}  // namespace tideline::cli
