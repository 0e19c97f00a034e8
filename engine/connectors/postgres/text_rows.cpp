#include "connectors/postgres/text_rows.h"

#include <charconv>

#include "core/values/copy_text.h"
#include "core/values/text_form.h"

namespace tideline::connectors::postgres {

/// The server has checked the value, so the commonest types need no more than reading.
void push_cell(const Type& type, std::string_view text, Column& column) {
    Word number = 0;
    if (type.is_string()) {
        column.push_bytes(text);
    } else if (type.is_integer() &&
               std::from_chars(text.data(), text.data() + text.size(), number).ec == std::errc()) {
        column.push_word(number);
    } else {
        column.push(parse_value(type, text));
    }
}

void split_copy_line(std::string_view line, std::string& scratch, Cells& cells) {
    if (line.ends_with('\n')) line.remove_suffix(1);
    cells.clear();
    scratch.clear();
    scratch.reserve(line.size());
    for (std::size_t start = 0; start <= line.size();) {
        std::string_view field = line.substr(start, line.find('\t', start) - start);
        start += field.size() + 1;
        if (field.find('\\') == std::string_view::npos) {
            cells.emplace_back(field);
        } else if (field == "\\N") {
            cells.emplace_back();
        } else {
            const std::size_t first = scratch.size();
            copy_text::take_field(field, '\t', scratch);
            cells.emplace_back(std::string_view(scratch).substr(first));
        }
    }
}

void append_copy_line(const Schema& columns, const Block& block, std::size_t row, std::string& out) {
    for (std::size_t i = 0; i < columns.size(); ++i) {
        const Datum value = block.column(i).datum(row);
        if (value.null) {
            out += "\\N";
        } else {
            copy_text::append_escaped(format_value(columns[i].type, value), '\t', out);
        }
        out += i + 1 < columns.size() ? '\t' : '\n';
    }
}

Error unholdable(std::string_view table, std::string_view column, const Error& cause) {
    return Error(cause.state, "column \"{}\" of {} has a value that Tideline cannot hold: {}", column, table,
                 cause.message);
}

}  // namespace tideline::connectors::postgres
