// Numbers and dates as people write them, turned into the forms that mean the same everywhere.
#pragma once

#include <array>
#include <optional>

#include "connectors/source_column.h"
#include "core/rows/column.h"

namespace tideline::connectors {

enum class DateOrder : std::uint8_t { MonthFirst, DayFirst };
inline constexpr std::array<std::string_view, 2> kDateOrderNames{"mdy", "dmy"};
inline constexpr std::array<std::string_view, 2> kDecimalMarks{".", ","};

/// `1.234,5` as `1234.5`, if `decimal_mark` is a comma. Digits may be grouped in threes by the other
/// mark, by spaces or by apostrophes. Nothing if it is not such a number.
std::optional<std::string> plain_number(std::string_view text, char decimal_mark);

/// `1/2/2024 3:04 PM`, `2024/2/1` or `1 Feb 2024` in ISO 8601's form, whether or not that day exists.
/// With points, as in `1.2.2024`, the day always comes first. Nothing if it is not such a date.
std::optional<std::string> iso_time(std::string_view text, DateOrder order);

/// What is known of how a source spells its values.
struct LocalSpelling {
    /// Throws if `text` is no value of the type, or could be either of two.
    void push(const Type& type, std::string_view text, Column& out) const;

    std::optional<char> decimal_mark;
    std::optional<DateOrder> date_order;
    std::optional<std::string> null_text;
    bool has_exact_times =
        false;  ///< Whether it is an error to drop a time of day or an offset, as a cast would.
};

}  // namespace tideline::connectors
