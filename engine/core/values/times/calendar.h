// The proleptic Gregorian calendar, on days counted from 1970-01-01. Year 0 is 1 BC.
#pragma once

#include <array>
#include <string_view>

#include "core/values/numbers/integer.h"

namespace tideline {

inline constexpr Word kMicrosPerSecond = 1'000'000;
inline constexpr Word kMicrosPerMinute = 60 * kMicrosPerSecond;
inline constexpr Word kMicrosPerHour = 60 * kMicrosPerMinute;
inline constexpr Word kMicrosPerDay = 24 * kMicrosPerHour;
/// The Julian day number of day 0.
inline constexpr Word kJulianEpoch = 2'440'588;
/// 2000-01-01, from which PostgreSQL counts.
inline constexpr Word kPostgresEpochDay = 10'957;
/// In Unix milliseconds. The clock and generators stay before it.
inline constexpr Word kStartOfYear10000 = 253'402'300'800'000;

inline constexpr std::array<std::string_view, 12> kMonthNames{
    "January", "February", "March",     "April",   "May",      "June",
    "July",    "August",   "September", "October", "November", "December"};
inline constexpr std::array<std::string_view, 7> kWeekdayNames{"Sunday",   "Monday", "Tuesday", "Wednesday",
                                                               "Thursday", "Friday", "Saturday"};

/// Not absl::CivilDay, which takes twice as long over a count of days, once for each row.
struct CivilDate {
    static CivilDate of(Word days);
    /// A day past the end of its month runs on into the next.
    Word days() const;
    bool is_valid() const;
    /// As it is written, beside AD or BC.
    Word year_of_era() const { return year > 0 ? year : 1 - year; }

    Word year = 1970;
    Word month = 1;
    Word day = 1;
};

/// A length of time, or a time of day, in parts that all have the sign of the whole.
struct ClockTime {
    static ClockTime of(Word micros);

    Word hour = 0;
    Word minute = 0;
    Word second = 0;
    Word micro = 0;
};

struct IsoWeek {
    static IsoWeek of(Word days);
    Word monday() const;

    Word year;
    Word week;
};

Word days_in_month(Word year, Word month);
Word day_of_year(Word days);

/// From 0 for Sunday.
constexpr Word weekday(Word days) {
    return floor_modulo(days + 4, 7);
}
/// From 1 for Monday.
constexpr Word iso_weekday(Word days) {
    return floor_modulo(days + 3, 7) + 1;
}

}  // namespace tideline
