#include "connectors/sniffing/csv_layout.h"

#include <algorithm>
#include <map>

#include "connectors/formats/local_spelling.h"
#include "connectors/framing/csv_tokenizer.h"
#include "connectors/sniffing/type_inference.h"
#include "core/values/ascii.h"

namespace tideline::connectors {

namespace {

constexpr std::size_t kSampledRecords = 200;

/// A year is as likely to head a column as to be in one.
enum class Cell : std::uint8_t { Empty, Label, Year, Value };

Cell classify_cell(std::string_view text) {
    if (text.empty()) return Cell::Empty;
    if (text.size() == 4 && (text.starts_with("19") || text.starts_with("20")) &&
        std::ranges::all_of(text, ascii::is_digit))
        return Cell::Year;
    const bool is_value = narrowest_type(text) != TypeId::Text || plain_number(text, '.') ||
                          plain_number(text, ',') || iso_time(text, DateOrder::DayFirst);
    return is_value ? Cell::Value : Cell::Label;
}

struct RecordShape {
    std::size_t width() const { return cells.size(); }
    bool has_only_first_filled() const {
        return !cells.empty() &&
               std::ranges::count(cells.begin() + 1, cells.end(), Cell::Empty) + 1 == std::ssize(cells);
    }

    std::size_t line;
    std::vector<Cell> cells;       ///< None if it is malformed.
    bool names_delimiter = false;  ///< Excel's `sep=;`
    bool may_be_comment = false;
    bool before_blank = false;
};

/// The first records, as one delimiter splits them.
class Outline {
public:
    using Place = std::vector<RecordShape>::const_iterator;

    Outline(const CsvSample& sample, char delimiter) {
        read_shapes(sample, delimiter);
        std::map<std::size_t, std::size_t> counts;
        for (const RecordShape& shape : shapes) ++counts[shape.width()];
        for (const RecordShape& shape : shapes) {
            const std::size_t count = counts[shape.width()];
            // A few lines of title must not outvote a short table.
            if (shape.width() <= 1 || count * 3 < shapes.size() || count <= records) continue;
            width = shape.width();
            records = count;
        }
    }

    /// The first record that is not shaped like a title. Spreadsheets pad one to the table's width.
    Place first_of_table() const {
        return std::ranges::find_if_not(shapes, [&](const RecordShape& shape) {
            return shape.has_only_first_filled() || shape.may_be_comment ||
                   (shape.width() != width && shape.before_blank);
        });
    }

    /// Whether the record has such a cell at the head of a column that is mostly numbers or dates.
    bool has_above_values(Place record, Cell cell) const {
        for (std::size_t i = 0; record->width() == width && i < width; ++i) {
            std::ptrdiff_t majority = 0;
            for (const RecordShape& below : std::ranges::subrange(record + 1, shapes.end())) {
                if (below.width() == width && below.cells[i] != Cell::Empty)
                    majority += below.cells[i] == Cell::Label ? -1 : 1;
            }
            if (majority > 0 && record->cells[i] == cell) return true;
        }
        return false;
    }

    /// Whether something other than its place shows the record to be a header, with a title above it.
    bool is_header_under_title(Place record) const {
        if (record == shapes.begin() || record == shapes.end()) return false;
        if (shapes.front().names_delimiter && record == shapes.begin() + 1) return true;
        if (has_above_values(record, Cell::Value)) return false;
        if (has_above_values(record, Cell::Label)) return true;
        const bool is_double_spaced = record + 1 != shapes.end() && record->before_blank;
        return (record - 1)->before_blank && !is_double_spaced &&
               std::cmp_less(record - shapes.begin(), records);
    }

    std::vector<RecordShape> shapes;
    std::size_t width = 1;    ///< The usual one.
    std::size_t records = 0;  ///< That have it, if it is more than one.

private:
    void read_shapes(const CsvSample& sample, char delimiter) {
        CsvTokenizer tokenizer(delimiter, sample.framing.has_escapes, sample.framing.comment);
        tokenizer.append(sample.text, sample.whole_file);
        while (const CsvRecord* record = shapes.size() < kSampledRecords ? tokenizer.next() : nullptr) {
            if (record->line <= sample.framing.skip_lines) continue;
            if (record->blank()) {
                if (!shapes.empty()) shapes.back().before_blank = true;
                continue;
            }
            RecordShape& shape = shapes.emplace_back(RecordShape{record->line});
            if (!record->problem.empty()) continue;
            for (const CsvField& field : record->fields)
                shape.cells.push_back(classify_cell(field.trimmed()));
            shape.names_delimiter = shape.has_only_first_filled() && record->fields.front().text == "sep=";
            shape.may_be_comment = record->text.starts_with('#');
        }
    }
};

Error header_unknown(const Outline& outline, Outline::Place candidate) {
    const RecordShape& first = outline.shapes.front();
    Error error(sqlstate::kBadCopyFormat, "the header could be line {} or line {}", first.line,
                candidate->line);
    error.hint =
        fmt::format("Add WITH (skip_lines = {}) for the one, or WITH (skip_lines = {}) for the other.",
                    first.line - 1, candidate->line - 1);
    if (first.width() == 1)
        error.hint +=
            " If the file has one column, end the format with DELIMITED BY a character that it lacks.";
    return error;
}

}  // namespace

char detect_delimiter(const CsvSample& sample, std::optional<std::size_t> columns) {
    char best = ',';
    std::size_t best_records = 0;
    std::optional<char> rival;
    for (const char delimiter : {',', ';', '\t', '|'}) {
        const Outline outline(sample, delimiter);
        if (outline.records == 0 || outline.records < best_records || (columns && outline.width != *columns))
            continue;
        rival = outline.records == best_records ? std::optional(best) : std::nullopt;
        best = delimiter;
        best_records = outline.records;
    }
    if (rival) {
        throw Error(sqlstate::kBadCopyFormat, "the fields could be delimited by {:?} or by {:?}", *rival,
                    best)
            .with_hint("Say which with DELIMITED BY, at the end of FORMAT CSV WITH HEADER.");
    }
    return best;
}

bool is_one_column(const CsvSample& sample, char delimiter, bool may_have_title) {
    const Outline outline(sample, delimiter);
    const auto is_narrow = [](const RecordShape& shape) { return shape.width() == 1; };
    if (outline.shapes.empty() || !is_narrow(outline.shapes.front())) return false;
    if (!may_have_title) return true;
    const auto candidate = outline.first_of_table();
    if (outline.is_header_under_title(candidate)) return false;
    if (candidate != outline.shapes.end() && candidate != outline.shapes.begin() &&
        (candidate - 1)->before_blank)
        return false;
    return std::cmp_greater_equal(std::ranges::count_if(outline.shapes, is_narrow), outline.records);
}

std::size_t count_title_lines(const CsvSample& sample, char delimiter) {
    const Outline outline(sample, delimiter);
    const auto candidate = outline.first_of_table();
    if (outline.records < 2 || candidate == outline.shapes.end()) return 0;
    if (candidate->width() != 0 && candidate->width() != outline.width) {
        const auto full =
            std::ranges::find(candidate, outline.shapes.end(), outline.width, &RecordShape::width);
        throw Error(sqlstate::kBadCopyFormat, "line {} has {} fields, but most lines have {}",
                    candidate->line, candidate->width(), outline.width)
            .with_hint(fmt::format(
                "If it is part of a title, add WITH (skip_lines = {}). If it is the header, "
                "add WITH (skip_lines = {}).",
                full == outline.shapes.end() ? candidate->line : full->line - 1, candidate->line - 1));
    }
    if (candidate == outline.shapes.begin()) return 0;
    if (outline.is_header_under_title(candidate)) return candidate->line - 1;
    // What is as wide as the table can be its header: with a name for each column, two columns, or rows
    // below.
    const RecordShape& first = outline.shapes.front();
    if (first.width() == outline.width && (!first.has_only_first_filled() || outline.width == 2 ||
                                           outline.has_above_values(candidate, Cell::Value)))
        return 0;
    throw header_unknown(outline, candidate);
}

bool starts_with_row(const CsvSample& sample, char delimiter) {
    const Outline outline(sample, delimiter);
    return !outline.shapes.empty() && outline.has_above_values(outline.shapes.begin(), Cell::Value);
}

}  // namespace tideline::connectors
