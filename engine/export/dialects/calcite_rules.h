// The functions that Flink and Feldera share, and the parts of their spellings that are alike.
#pragma once

#include <variant>

#include "core/value.h"
#include "export/query/rules.h"

namespace tideline::exporting::calcite {

using Values = std::span<const Written>;

inline constexpr std::string_view kSixPlaces = "The result may be rounded to 6 decimal places.";
inline constexpr std::string_view kExactFormat = "Text that does not fit the format exactly gives NULL.";
inline constexpr std::string_view kJsonAsText =
    "JSON is read from its text, so spaces, the digits of a number and a JSON null may come out otherwise.";

/// `own` come first, and so take precedence.
std::vector<Rule> with_shared_rules(std::vector<Rule> own);

/// A literal of text, with no line end in it.
std::string literal(std::string_view text);
/// A literal of an interval of days and less, which is not negative. Empty if it cannot be written as one.
std::string short_interval(Word micros);

/// A format of to_char, with each of YYYY, YY, MM, DD, HH24, HH12, MI, SS, MS and US replaced by the target's
/// field in that place. Nothing if it has any other.
std::optional<std::string> date_format(std::string_view format, std::span<const std::string_view, 10> fields,
                                       std::string_view letter_t);

/// date_bin, given how a target counts a timestamp's milliseconds and makes one from them.
std::string binned(Values values, std::string_view to_milliseconds, std::string_view from_milliseconds);

/// The difference of two times, or `extract` or `date_part` of the epoch, given how a target counts a time's
/// seconds.
template <std::string (*epoch_of)(const Written& time)>
std::string by_epoch(std::string_view name, Values values) {
    if (name == "-") return fmt::format("({} - {})", epoch_of(values[0]), epoch_of(values[1]));
    return name == "extract" ? epoch_of(values[1]) : "CAST(" + epoch_of(values[1]) + " AS DOUBLE)";
}

/// A key, or a place in an array from 0.
using JsonPath = std::vector<std::variant<std::string, int>>;
/// Gives what is at a path, as JSON or else as `->>` would.
using JsonReader = std::string (*)(const Written& json, const JsonPath& path, bool as_text);
/// `->`, `->>`, `#>`, `#>>`, and `@>` of an object of scalars.
std::string json_operator(std::string_view name, Values values, JsonReader read);

}  // namespace tideline::exporting::calcite
