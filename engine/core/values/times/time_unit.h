// The units and fields of time, under all the names that intervals, `extract` and `date_trunc` accept.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace tideline {

enum class TimeUnit : std::uint8_t {
    // Lengths of time, from the finest.
    Microsecond,
    Millisecond,
    Second,
    Minute,
    Hour,
    Day,
    Week,
    Month,
    Quarter,
    Year,
    Decade,
    Century,
    Millennium,
    // These can only be extracted.
    Zone,
    ZoneHour,
    ZoneMinute,
    Epoch,
    Weekday,
    IsoWeekday,
    DayOfYear,
    IsoYear,
    Julian,
};

/// In any case.
std::optional<TimeUnit> find_time_unit(std::string_view name);

}  // namespace tideline
