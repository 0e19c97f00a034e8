#include "adapter/copy/decoder.h"

#include "core/values/ascii.h"
#include "core/values/copy_text.h"
#include "core/values/failures.h"
#include "core/values/text_form.h"
#include "core/values/utf8.h"

namespace tideline::adapter {

CopyDecoder::CopyDecoder(const sql::ast::CopyFrom& statement, const Schema& columns,
                         const MemoryBudget& budget, const TimeZone* time_zone)
    : format_(statement.options, CopyDirection::From, columns),
      table_(statement.table.name),
      columns_(columns),
      rows_(types_of(columns)),
      budget_(budget),
      time_zone_(time_zone) {}

void CopyDecoder::append(std::string_view data) {
    // A client may send a row at a time.
    constexpr std::size_t kCheckedBytes = std::size_t{2} << 20;
    unchecked_bytes_ += data.size();
    if (unchecked_bytes_ >= kCheckedBytes) budget_.check_write(std::exchange(unchecked_bytes_, 0));
    for (const char c : data) {
        if (ended_) return;
        if (std::exchange(after_carriage_return_, false) && c == '\n') continue;
        const bool escaped = std::exchange(after_escape_, false);
        if ((c == '\n' || c == '\r') && !in_quotes_ && !escaped) {
            after_carriage_return_ = c == '\r';
            end_line();
            continue;
        }
        line_ += c;
        if (c == '\n') ++quoted_lines_;
        if (escaped) continue;
        if (format_.csv && c == format_.quote) {
            in_quotes_ = !in_quotes_;
        } else {
            after_escape_ = format_.csv ? in_quotes_ && c == format_.escape : c == '\\';
        }
    }
    if (line_.size() > kMaxValueBytes) {
        throw Error(sqlstate::kProgramLimitExceeded, "line {} is longer than {} MiB", line_number_,
                    kMaxValueBytes >> 20);
    }
}

Blocks CopyDecoder::finish() {
    if (!line_.empty()) end_line();
    return rows_.take();
}

void CopyDecoder::end_line() {
    try {
        take_line();
    } catch (Error& error) {
        const std::string column = column_ == nullptr ? "" : ", column " + column_->name;
        error.detail += fmt::format("{}COPY {}, line {}{}", error.detail.empty() ? "" : "\n", table_,
                                    line_number_, column);
        throw;
    }
    line_.clear();
    line_number_ += 1 + std::exchange(quoted_lines_, 0);
}

void CopyDecoder::take_line() {
    if (in_quotes_) throw Error(sqlstate::kBadCopyFormat, "unterminated CSV quoted field");
    utf8::validate(line_);
    ended_ = line_ == "\\.";
    const bool is_header = line_number_ == 1 && format_.header != CopyFormat::Header::Absent;
    if (ended_ || (is_header && format_.header != CopyFormat::Header::Match)) return;

    cells_.clear();
    std::string_view rest = line_;
    for (bool more = !columns_.empty() || !rest.empty(); more; more = ascii::take(rest, format_.delimiter)) {
        if (cells_.size() == columns_.size())
            throw Error(sqlstate::kBadCopyFormat, "extra data after last expected column");
        cells_.push_back(format_.csv ? read_csv_cell(rest) : read_text_cell(rest));
    }
    if (cells_.size() < columns_.size())
        throw Error(sqlstate::kBadCopyFormat, "missing data for column \"{}\"", columns_[cells_.size()].name);
    if (is_header) {
        check_header();
    } else {
        push_row();
    }
}

CopyDecoder::Cell CopyDecoder::read_text_cell(std::string_view& rest) const {
    const auto* start = rest.begin();
    Cell cell;
    copy_text::take_field(rest, format_.delimiter, cell.text);
    cell.spells_null = std::string_view(start, rest.begin()) == format_.null;
    return cell;
}

CopyDecoder::Cell CopyDecoder::read_csv_cell(std::string_view& rest) const {
    Cell cell;
    for (bool open = false; !rest.empty() && (open || rest[0] != format_.delimiter); rest.remove_prefix(1)) {
        if (open && rest[0] == format_.escape && rest.size() > 1 &&
            (rest[1] == format_.quote || rest[1] == format_.escape)) {
            rest.remove_prefix(1);
            cell.text += rest[0];
        } else if (rest[0] == format_.quote) {
            open = !open;
            cell.quoted = true;
        } else {
            cell.text += rest[0];
        }
    }
    cell.spells_null = cell.text == format_.null;
    return cell;
}

void CopyDecoder::check_header() const {
    for (std::size_t i = 0; i < columns_.size(); ++i) {
        if (cells_[i].text == columns_[i].name) continue;
        throw Error(sqlstate::kBadCopyFormat,
                    R"(column name mismatch in header line field {}: got "{}", expected "{}")", i + 1,
                    cells_[i].text, columns_[i].name);
    }
}

void CopyDecoder::push_row() {
    const LocalZone zone(time_zone_);
    Block& block = rows_.next();
    for (std::size_t i = 0; i < columns_.size(); ++i) {
        column_ = &columns_[i];
        const Cell& cell = cells_[i];
        if (cell.spells_null && (cell.quoted ? format_.force_null[i] : !format_.force_not_null[i])) {
            block.column(i).push_null();
        } else {
            block.column(i).push(parse_value(column_->type, cell.text));
        }
    }
    column_ = nullptr;
    block.diffs().push_back(1);
}

}  // namespace tideline::adapter
