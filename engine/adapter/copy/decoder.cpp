#include "adapter/copy/decoder.h"

#include "core/values/ascii.h"
#include "core/values/copy_text.h"
#include "core/values/failures.h"
#include "core/values/plain_values.h"
#include "core/values/text_form.h"
#include "core/values/utf8.h"

namespace tideline::adapter {

CopyDecoder::CopyDecoder(const sql::ast::CopyFrom& statement, const Schema& columns,
                         const MemoryBudget& budget, const TimeZone* time_zone)
    : format_(statement.options, CopyDirection::From, columns),
      table_(statement.table.name),
      columns_(columns),
      rows_(types_of(columns)),
      growth_(budget),
      time_zone_(time_zone),
      has_end_marker_(!format_.csv || !statement.path),
      cells_(columns.size()),
      unescaped_(columns.size()) {}

void CopyDecoder::append(std::string_view data) {
    growth_.add(data.size());
    const LocalZone zone(time_zone_);
    while (!data.empty() && !ended_) {
        if (std::exchange(after_carriage_return_, false)) {
            check_line_end(ascii::take(data, '\n'));
        } else if (!line_.empty() || !take_plain_line(data)) {
            gather_line(data);
        }
    }
    if (line_.size() > kMaxValueBytes) {
        throw Error(sqlstate::kProgramLimitExceeded, "line {} is longer than {} MiB", line_number_,
                    kMaxValueBytes >> 20);
    }
}

/// Nearly every line is whole in the data, and can be read where it is.
bool CopyDecoder::take_plain_line(std::string_view& data) {
    constexpr std::size_t kLongest = 4096;
    const std::size_t end = data.substr(0, kLongest).find('\n');
    if (end == std::string_view::npos) return false;
    std::string_view line = data.substr(0, end);
    if (line.ends_with('\r')) line.remove_suffix(1);
    if (line.find(format_.csv ? format_.quote : '\\') != std::string_view::npos ||
        line.find('\r') != std::string_view::npos)
        return false;
    data.remove_prefix(end + 1);
    end_line(line, true);
    check_line_end(true);
    return true;
}

void CopyDecoder::gather_line(std::string_view& data) {
    while (!data.empty()) {
        const char c = data.front();
        data.remove_prefix(1);
        const bool escaped = std::exchange(after_escape_, false);
        if ((c == '\n' || c == '\r') && !in_quotes_ && !escaped) {
            after_carriage_return_ = c == '\r';
            end_line(line_, false);
            if (c == '\n') check_line_end(true);
            return;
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
}

/// Where the ends differ, one of them is likely to be part of a value.
void CopyDecoder::check_line_end(bool has_line_feed) {
    if (!has_line_feeds_) has_line_feeds_ = has_line_feed;
    if (has_line_feeds_ == has_line_feed || ended_) return;
    throw Error(sqlstate::kBadCopyFormat, "{} {} found in data", format_.csv ? "unquoted" : "literal",
                has_line_feed ? "newline" : "carriage return")
        .with_detail(fmt::format("COPY {}, line {}", table_, line_number_ - 1))
        .with_hint("Some lines end with a carriage return alone, and others do not.");
}

Blocks CopyDecoder::finish() {
    const LocalZone zone(time_zone_);
    if (!line_.empty()) end_line(line_, false);
    return rows_.take();
}

void CopyDecoder::end_line(std::string_view line, bool is_plain) {
    try {
        take_line(line, is_plain);
    } catch (Error& error) {
        const std::string column = column_ == nullptr ? "" : ", column " + column_->name;
        error.detail += fmt::format("{}COPY {}, line {}{}", error.detail.empty() ? "" : "\n", table_,
                                    line_number_, column);
        throw;
    }
    line_.clear();
    line_number_ += 1 + std::exchange(quoted_lines_, 0);
}

void CopyDecoder::take_line(std::string_view line, bool is_plain) {
    if (in_quotes_) throw Error(sqlstate::kBadCopyFormat, "unterminated CSV quoted field");
    utf8::validate(line);
    ended_ = has_end_marker_ && line == "\\.";
    const bool is_header = line_number_ == 1 && format_.header != CopyFormat::Header::Absent;
    if (ended_ || (is_header && format_.header != CopyFormat::Header::Match)) return;

    std::size_t count = 0;
    std::string_view rest = line;
    for (bool more = !columns_.empty() || !rest.empty(); more; more = ascii::take(rest, format_.delimiter)) {
        if (count == columns_.size())
            throw Error(sqlstate::kBadCopyFormat, "extra data after last expected column");
        Cell& cell = cells_[count];
        std::string& text = unescaped_[count++];
        if (is_plain)
            read_plain_cell(rest, cell);
        else
            cell = format_.csv ? read_csv_cell(rest, text) : read_text_cell(rest, text);
    }
    if (count < columns_.size())
        throw Error(sqlstate::kBadCopyFormat, "missing data for column \"{}\"", columns_[count].name);
    if (is_header) {
        check_header();
    } else {
        push_row();
    }
}

[[gnu::always_inline]] inline void CopyDecoder::read_plain_cell(std::string_view& rest, Cell& cell) const {
    const std::string_view text = rest.substr(0, rest.find(format_.delimiter));
    rest.remove_prefix(text.size());
    cell.text = text;
    cell.quoted = false;
    cell.spells_null = equal_bytes(text, format_.null);
}

CopyDecoder::Cell CopyDecoder::read_text_cell(std::string_view& rest, std::string& text) const {
    const auto* start = rest.begin();
    text.clear();
    copy_text::take_field(rest, format_.delimiter, text);
    return {text, false, std::string_view(start, rest.begin()) == format_.null};
}

CopyDecoder::Cell CopyDecoder::read_csv_cell(std::string_view& rest, std::string& text) const {
    bool quoted = false;
    text.clear();
    for (bool open = false; !rest.empty() && (open || rest[0] != format_.delimiter); rest.remove_prefix(1)) {
        if (open && rest[0] == format_.escape && rest.size() > 1 &&
            (rest[1] == format_.quote || rest[1] == format_.escape)) {
            rest.remove_prefix(1);
            text += rest[0];
        } else if (rest[0] == format_.quote) {
            open = !open;
            quoted = true;
        } else {
            text += rest[0];
        }
    }
    return {text, quoted, text == format_.null};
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
    Block& block = rows_.next();
    for (std::size_t i = 0; i < columns_.size(); ++i) {
        column_ = &columns_[i];
        const Cell& cell = cells_[i];
        if (cell.spells_null && (cell.quoted ? format_.force_null[i] : !format_.force_not_null[i])) {
            block.column(i).push_null();
        } else if (column_->type.is(TypeId::Text)) {
            // An escape can stand for any byte.
            if (!format_.csv) utf8::validate(cell.text);
            block.column(i).push_bytes(cell.text);
        } else if (!push_if_plain(column_->type, cell.text, block.column(i))) {
            block.column(i).push(parse_value(column_->type, cell.text));
        }
    }
    column_ = nullptr;
    block.diffs().push_back(1);
}

}  // namespace tideline::adapter
