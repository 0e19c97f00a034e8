// The templates, such as 'YYYY-MM-DD HH24:MI', by which times are written and read.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace tideline::expr {

enum class TimeField : std::uint8_t {
    Literal,
    // Numbers.
    Hour12,
    Hour24,
    Minute,
    Second,
    Fraction,
    SecondOfDay,
    Year,
    YearWithComma,
    IsoYear,
    Century,
    Quarter,
    Month,
    WeekOfMonth,
    WeekOfYear,
    IsoWeek,
    Day,
    DayOfYear,
    IsoDayOfYear,
    Weekday,
    IsoWeekday,
    Julian,
    ZoneHour,
    ZoneMinute,
    // Words.
    Meridiem,
    Era,
    MonthName,
    RomanMonth,
    WeekdayName,
    ZoneName,
    ZoneOffset,
};

struct TimeTemplateItem {
    bool is_number() const { return field != TimeField::Literal && field < TimeField::Meridiem; }
    /// The word in the case that this is written in, and padded to its width.
    std::string styled(std::string_view word) const;

    TimeField field;
    /// As written: a word takes its case and its dots from this.
    std::string text;
    /// The usual number of digits or letters.
    int width = 0;
    bool padded = true;   ///< Unless it has the prefix FM.
    std::string ordinal;  ///< The suffix TH or th, if it has one.
};

inline constexpr std::array<std::string_view, 12> kRomanMonths{"I",   "II",   "III", "IV", "V",  "VI",
                                                               "VII", "VIII", "IX",  "X",  "XI", "XII"};

/// Valid until the thread's next call.
const std::vector<TimeTemplateItem>& parse_time_template(std::string_view pattern);

/// "st", "nd", "rd" or "th" for a number, in the case of `model`.
std::string ordinal_suffix(std::string_view digits, std::string_view model);

}  // namespace tideline::expr
