#include "core/values/csv_text.h"

#include <algorithm>

namespace tideline {

void append_csv_field(std::string_view text, const CsvStyle& style, bool force_quotes, std::string& out) {
    const auto is_special = [&](char c) {
        return c == style.delimiter || c == style.quote || c == '\n' || c == '\r';
    };
    if (!force_quotes && text != style.null && std::ranges::none_of(text, is_special)) {
        out += text;
        return;
    }
    out += style.quote;
    for (const char c : text) {
        if (c == style.quote || c == style.escape) out += style.escape;
        out += c;
    }
    out += style.quote;
}

}  // namespace tideline
