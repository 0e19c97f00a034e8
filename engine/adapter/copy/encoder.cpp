#include "adapter/copy/encoder.h"

#include "core/values/copy_text.h"
#include "core/values/text_form.h"

namespace tideline::adapter {

std::string CopyEncoder::header() const {
    if (format_.header == CopyFormat::Header::Absent) return {};
    std::string line;
    for (std::size_t i = 0; i < columns_.size(); ++i) {
        if (i > 0) line += format_.delimiter;
        append_field(columns_[i].name, false, line);
    }
    return line + '\n';
}

void CopyEncoder::encode(const RowQueue& rows, std::string& out) const {
    for (std::size_t i = 0; i < columns_.size(); ++i) {
        if (i > 0) out += format_.delimiter;
        const Datum value = rows.front(i);
        if (value.null) {
            out += format_.null;
        } else {
            append_field(format_value(columns_[i].type, value), format_.force_quote[i], out);
        }
    }
    out += '\n';
}

void CopyEncoder::append_field(std::string_view text, bool force_quote, std::string& out) const {
    if (!format_.csv) {
        copy_text::append_escaped(text, format_.delimiter, out);
    } else if (force_quote || needs_quotes(text)) {
        out += format_.quote;
        for (const char c : text) {
            if (c == format_.quote || c == format_.escape) out += format_.escape;
            out += c;
        }
        out += format_.quote;
    } else {
        out += text;
    }
}

bool CopyEncoder::needs_quotes(std::string_view text) const {
    const bool looks_like_end = columns_.size() == 1 && text == "\\.";
    return text == format_.null || looks_like_end || std::ranges::any_of(text, [&](char c) {
               return c == format_.delimiter || c == format_.quote || c == '\n' || c == '\r';
           });
}

}  // namespace tideline::adapter
