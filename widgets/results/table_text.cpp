#include "results/table_text.h"

#include <QIODevice>

#include <set>

namespace tideline::widgets {
namespace {

using Category = api::ResultColumn::Category;
using Cell = std::optional<QString>;

Cell cell_from(const std::optional<std::string>& text) {
    return text ? Cell(QString::fromStdString(*text)) : std::nullopt;
}

bool is_finite_number(const QString& text, Category category) {
    return category == Category::Number && !text.isEmpty() && text.back().isDigit();
}

/// A spreadsheet runs text that starts as a formula does, unless an apostrophe comes first.
QString defused(const QString& text, Category category) {
    const QString start = text.left(64).trimmed();
    const bool is_risky = text.startsWith('\t') || text.startsWith('\r') ||
                          (start.isEmpty() ? text.size() > 64 : QString("=+-@").contains(start.front()));
    return is_risky && !is_finite_number(text, category) ? '\'' + text : text;
}

/// NULL is nothing. Empty text is a pair of quotes, but between tabs it is nothing too.
QString delimited_field(const Cell& cell, Category category, char delimiter) {
    if (!cell || (cell->isEmpty() && delimiter == '\t')) return {};
    const std::string text = defused(*cell, category).toStdString();
    // A spreadsheet may split at semicolons or tabs, whatever the file's own delimiter.
    const bool may_be_split = text.find_first_of("\t;") != std::string::npos;
    return QString::fromStdString(api::quote_csv_field(text, delimiter, may_be_split));
}

QString json_string(const QString& text) {
    return QString::fromStdString(api::quote_json(text.toStdString()));
}

/// Numbers and JSON go as they are, which keeps every digit.
QString json_value(const Cell& cell, Category category) {
    if (!cell) return "null";
    if (category == Category::Boolean) return *cell == "t" ? "true" : "false";
    return category == Category::Json || is_finite_number(*cell, category) ? *cell : json_string(*cell);
}

QString markdown_cell(const Cell& cell) {
    if (!cell) return "*NULL*";
    QString text;
    for (const QChar each : *cell) {
        if (QStringView(u"\\|*_`[]<>&~").contains(each)) text += '\\';
        if (each != '\r') text += each == '\n' ? QString("<br>") : each;
    }
    return text;
}

struct CopiedLine {
    QString text;
    std::int64_t copies;
};

/// A few lines can stand for more rows than a clipboard holds, or for fewer than none.
bool can_be_repeated(const std::vector<CopiedLine>& lines) {
    constexpr double kMostRepeatedLetters = 4e6;
    double letters = 0;
    for (const auto& [text, copies] : lines) {
        if (copies < 0) return false;
        letters += static_cast<double>(copies - 1) * static_cast<double>(text.size() + 1);
    }
    return letters <= kMostRepeatedLetters;
}

class TableWriter {
public:
    TableWriter(TableFormat format, std::vector<api::ResultColumn> columns)
        : format_(format), columns_(std::move(columns)) {}

    QString opening() const {
        if (format_ == TableFormat::Json) return "[";
        QStringList names;
        QStringList rules;
        for (const api::ResultColumn& column : columns_) {
            names << field(QString::fromStdString(column.name), Category::Text);
            rules << (column.category == Category::Number ? "--:" : "---");
        }
        return joined(names) + (format_ == TableFormat::Markdown ? joined(rules) : "");
    }

    QString record(const std::vector<Cell>& cells) const {
        QStringList fields;
        for (std::size_t i = 0; i < cells.size(); ++i) {
            const QString key = format_ == TableFormat::Json
                                    ? json_string(QString::fromStdString(columns_[i].name)) + ": "
                                    : "";
            fields << key + field(cells[i], columns_[i].category);
        }
        return joined(fields);
    }

    const char* separator() const { return format_ == TableFormat::Json ? "," : ""; }
    const char* closing() const { return format_ == TableFormat::Json ? "\n]\n" : ""; }

private:
    QString field(const Cell& cell, Category category) const {
        if (format_ == TableFormat::Csv) return delimited_field(cell, category, ',');
        return format_ == TableFormat::Json ? json_value(cell, category) : markdown_cell(cell);
    }

    QString joined(const QStringList& fields) const {
        if (format_ == TableFormat::Csv) return fields.join(',') + '\n';
        return format_ == TableFormat::Json ? "\n  {" + fields.join(", ") + '}'
                                            : "| " + fields.join(" | ") + " |\n";
    }

    TableFormat format_;
    std::vector<api::ResultColumn> columns_;
};

}  // namespace

QString copied_text(const Grid& grid, const std::vector<QRect>& blocks, bool with_header) {
    std::set<int> positions;
    std::set<int> columns;
    for (const QRect& block : blocks) {
        for (int position = block.top(); position <= block.bottom(); ++position)
            positions.insert(positions.end(), position);
        for (int column = block.left(); column <= block.right(); ++column) columns.insert(column);
    }
    if (positions.size() == 1 && columns.size() == 1 && !with_header)
        return cell_from(grid.cell(*positions.begin(), *columns.begin())).value_or("");

    std::vector<CopiedLine> copied;
    for (const int position : positions) {
        const std::int64_t copies = grid.lines()[position].copies;
        if (copies == 0) continue;
        QStringList fields;
        for (const int column : columns)
            fields << delimited_field(cell_from(grid.cell(position, column)), grid.column(column).category,
                                      '\t');
        copied.push_back({fields.join('\t'), copies});
    }
    const bool with_counts = grid.part == SheetPart::Changes || !can_be_repeated(copied);

    QStringList lines;
    if (with_header) {
        QStringList names;
        if (with_counts) names << (grid.part == SheetPart::Changes ? "diff" : "copies");
        for (const int column : columns)
            names << delimited_field(cell_from(grid.column(column).name), Category::Text, '\t');
        lines << names.join('\t');
    }
    for (const auto& [text, copies] : copied)
        lines << (with_counts ? QStringList{QString::number(copies) + '\t' + text}
                              : QStringList(copies, text));
    return lines.join('\n');
}

bool write_table(const Grid& grid, TableFormat format, QIODevice& device, std::atomic<int>& percent,
                 const std::stop_token& stop) {
    const Lines& lines = grid.lines();
    // Without its snapshot, a subscription's rows are net changes, and may count below zero.
    const bool with_diffs = grid.part == SheetPart::Changes ||
                            !lines.select([](const Line& line) { return line.copies < 0; }).empty();
    std::vector<api::ResultColumn> all = grid.columns;
    if (with_diffs)
        all.insert(all.begin(), {{"mz_timestamp", "", Category::Number}, {"mz_diff", "", Category::Number}});
    const TableWriter writer(format, all);

    bool is_first = true;
    if (device.write(writer.opening().toUtf8()) < 0) return false;
    for (std::size_t i = 0; i < lines.size(); ++i) {
        const Line& line = lines[grid.part == SheetPart::Changes ? lines.size() - 1 - i : i];
        if (line.copies == 0) continue;
        std::vector<Cell> cells;
        if (with_diffs) cells = {QString::number(line.time), QString::number(line.copies)};
        for (std::size_t column = 0; column < grid.columns.size(); ++column)
            cells.push_back(cell_from(line.row.text(column)));
        const QByteArray record = writer.record(cells).toUtf8();
        for (std::int64_t copy = 0; copy < (with_diffs ? 1 : line.copies); ++copy) {
            if (stop.stop_requested() ||
                device.write((std::exchange(is_first, false) ? "" : writer.separator()) + record) < 0)
                return false;
        }
        percent = static_cast<int>(100 * i / lines.size());
    }
    return device.write(writer.closing()) >= 0;
}

}  // namespace tideline::widgets
