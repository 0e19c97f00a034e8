#include "core/values/times/datetime.h"

#include "core/values/failures.h"
#include "core/values/numbers/big_int.h"
#include "core/values/times/time_zone.h"

namespace tideline {
namespace {

/// The era comes after everything else.
std::string format_date_then(Word days, std::string_view rest) {
    const CivilDate date = CivilDate::of(days);
    return fmt::format("{:04}-{:02}-{:02}{}{}", date.year_of_era(), date.month, date.day, rest,
                       date.year > 0 ? "" : " BC");
}

std::string format_endless(Word value) {
    return value == kInfiniteFuture ? "infinity" : "-infinity";
}

}  // namespace

Word checked_date(Word days) {
    if (!is_valid_date(days)) throw_datetime_overflow("date");
    return days;
}

Word checked_timestamp(Int128 micros) {
    if (!is_valid_timestamp(micros)) throw_datetime_overflow("timestamp");
    return static_cast<Word>(micros);
}

Word date_to_timestamp(Word days) {
    if (!is_finite_time(days)) return days;
    if (days > kLastTimestampDay) throw Error(sqlstate::kDatetimeOverflow, "date out of range for timestamp");
    return days * kMicrosPerDay;
}

Word timestamp_to_date(Word timestamp) {
    return is_finite_time(timestamp) ? day_of(timestamp) : timestamp;
}

Word add_interval(Word timestamp, Interval interval) {
    if (!is_finite_time(timestamp)) return timestamp;
    if (interval.months != 0) {
        CivilDate date = CivilDate::of(day_of(timestamp));
        const Word months = date.year * 12 + date.month - 1 + interval.months;
        date.year = floor_divide(months, 12);
        date.month = floor_modulo(months, 12) + 1;
        date.day = std::min(date.day, days_in_month(date.year, date.month));
        timestamp = checked_timestamp(Int128{date.days()} * kMicrosPerDay + time_of_day(timestamp));
    }
    timestamp = checked_timestamp(timestamp + Int128{interval.days} * kMicrosPerDay);
    return checked_timestamp(Int128{timestamp} + interval.micros);
}

Word add_interval_locally(Word timestamp, Interval interval) {
    const TimeZone& zone = TimeZone::local();
    for (const Interval part : {Interval{0, 0, interval.months}, Interval{0, interval.days}}) {
        if (part.months != 0 || part.days != 0)
            timestamp = zone.from_wall_clock(add_interval(zone.to_wall_clock(timestamp), part));
    }
    return add_interval(timestamp, Interval{interval.micros});
}

Int128 round_micros(Int128 micros, int digits) {
    const BigInt unit = BigInt::power_of_ten(6 - digits);
    return (BigInt(micros).divide_rounding(unit) * unit).small();
}

std::string format_date(Word days) {
    return is_finite_time(days) ? format_date_then(days, "") : format_endless(days);
}

std::string format_time(Word micros) {
    const ClockTime time = ClockTime::of(micros);
    std::string text =
        fmt::format("{:02}:{:02}:{:02}", std::abs(time.hour), std::abs(time.minute), std::abs(time.second));
    if (time.micro != 0) {
        text += fmt::format(".{:06}", std::abs(time.micro));
        text.erase(text.find_last_not_of('0') + 1);
    }
    return text;
}

std::string format_offset(Word micros_east) {
    std::string text = (micros_east < 0 ? '-' : '+') + format_time(micros_east);
    while (text.ends_with(":00")) text.resize(text.size() - 3);
    return text;
}

std::string format_timestamp(Word micros, bool with_zone) {
    if (!is_finite_time(micros)) return format_endless(micros);
    const Word offset = with_zone ? TimeZone::local().offset_at(micros) : 0;
    micros += offset;
    return format_date_then(
        day_of(micros), ' ' + format_time(time_of_day(micros)) + (with_zone ? format_offset(offset) : ""));
}

}  // namespace tideline
