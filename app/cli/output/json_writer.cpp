// JSON Lines: an object for each row, so that a stream can be read as it comes.
#include <algorithm>

#include "output/row_writer.h"
#include "output/standard_output.h"

namespace tideline::cli {

namespace {

std::string json_value(const std::optional<std::string>& cell, api::ResultColumn::Category category) {
    using enum api::ResultColumn::Category;
    if (!cell) return "null";
    if (category == Boolean) return cell->starts_with('t') ? "true" : "false";
    // JSON has no numbers for NaN and Infinity.
    const bool is_number = category == Number && cell->find_first_of("NI") == std::string::npos;
    if (!is_number && category != Json) return api::quote_json(*cell);
    // A `json` value keeps its spacing, which must not end the line.
    std::string value = *cell;
    std::ranges::replace_if(value, [](char byte) { return byte == '\n' || byte == '\r'; }, ' ');
    return value;
}

class JsonWriter final : public RowWriter {
public:
    explicit JsonWriter(Columns columns) : columns_(std::move(columns)) {}

    void write(const Cells& row, std::int64_t copies) override {
        std::string line = "{";
        for (std::size_t i = 0; i < row.size(); ++i) {
            if (i > 0) line += ',';
            line += api::quote_json(columns_[i].name) + ':' + json_value(row[i], columns_[i].category);
        }
        line += "}\n";
        for (; copies > 0; --copies) write_output(line);
    }

private:
    Columns columns_;
};

}  // namespace

std::unique_ptr<RowWriter> make_json_writer(const Columns& columns) {
    return std::make_unique<JsonWriter>(columns);
}

}  // namespace tideline::cli
