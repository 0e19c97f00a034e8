// The quoting of a CSV field, for everything that writes one.
#pragma once

#include <string>
#include <string_view>

namespace tideline {

struct CsvStyle {
    char delimiter = ',';
    char quote = '"';
    char escape = '"';
    std::string_view null{};  ///< What is written for NULL, so that text which looks the same needs quotes.
};

/// With quotes if it needs them, or if `force_quotes` says so.
void append_csv_field(std::string_view text, const CsvStyle& style, bool force_quotes, std::string& out);

}  // namespace tideline
