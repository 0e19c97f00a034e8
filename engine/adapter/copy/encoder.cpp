#include "adapter/copy/encoder.h"

#include "core/values/copy_text.h"
#include "core/values/csv_text.h"
#include "core/values/text_form.h"
#include "core/values/times/local_zone.h"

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
    const LocalZone zone(rows.time_zone());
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
    if (!format_.csv) return copy_text::append_escaped(text, format_.delimiter, out);
    const bool looks_like_end = columns_.size() == 1 && text == "\\.";
    append_csv_field(text, {format_.delimiter, format_.quote, format_.escape, format_.null},
                     force_quote || looks_like_end, out);
}

}  // namespace tideline::adapter
