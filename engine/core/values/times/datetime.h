// Dates, times of day and timestamps. One with a zone counts from midnight in UTC; see also local_zone.h.
#pragma once

#include <limits>

#include "core/values/times/calendar.h"
#include "core/values/times/interval.h"

namespace tideline {

/// `infinity` and `-infinity`, as dates and as timestamps.
inline constexpr Word kInfiniteFuture = std::numeric_limits<Word>::max();
inline constexpr Word kInfinitePast = std::numeric_limits<Word>::min();

/// 4714-11-24 BC, the first day of both types.
inline constexpr Word kFirstDay = -kJulianEpoch;
/// 5874897-12-31.
inline constexpr Word kLastDateDay = 2'145'042'905;
/// 294246-12-31, in the last whole year whose microseconds fit a word.
inline constexpr Word kLastTimestampDay = 106'751'981;

constexpr bool is_finite_time(Word value) {
    return value != kInfiniteFuture && value != kInfinitePast;
}
constexpr bool is_valid_date(Word days) {
    return days >= kFirstDay && days <= kLastDateDay;
}
constexpr bool is_valid_timestamp(Int128 micros) {
    return micros >= kFirstDay * kMicrosPerDay && micros < (kLastTimestampDay + 1) * kMicrosPerDay;
}

constexpr Word day_of(Word timestamp) {
    return floor_divide(timestamp, kMicrosPerDay);
}
constexpr Word time_of_day(Word timestamp) {
    return floor_modulo(timestamp, kMicrosPerDay);
}

Word checked_date(Word days);
Word checked_timestamp(Int128 micros);
Word date_to_timestamp(Word days);
Word timestamp_to_date(Word timestamp);
/// Months first, stopping at the end of a short one; then days; then the rest.
Word add_interval(Word timestamp, Interval interval);
/// The same for a timestamptz, whose months and days are those of the local zone's calendar.
Word add_interval_locally(Word timestamp, Interval interval);
/// Keeps `digits` of the fraction of a second. Halves go away from zero.
Int128 round_micros(Int128 micros, int digits);

std::string format_date(Word days);
/// Serves intervals too, so the hours may run past a day. The sign is left out.
std::string format_time(Word micros);
/// Such as "+09" or "-03:30".
std::string format_offset(Word micros_east);
std::string format_timestamp(Word micros, bool with_zone);

Word parse_date(std::string_view text);
Word parse_time(std::string_view text);
Word parse_timestamp(std::string_view text, bool with_zone);

}  // namespace tideline
