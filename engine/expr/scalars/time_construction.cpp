// Putting times together from their fields, and moving them between zones.
#include "core/values/failures.h"
#include "core/values/times/datetime.h"
#include "core/values/times/time_zone.h"
#include "expr/library.h"
#include "expr/lift.h"

namespace tideline::expr {
namespace {

Word date_from_fields(Word year, Word month, Word day) {
    const CivilDate date{year < 0 ? year + 1 : year, month, day};
    if (year == 0 || !date.is_valid())
        throw Error(sqlstate::kDatetimeOverflow, "date field value out of range: {}-{:02}-{:02}", year, month,
                    day);
    if (!is_valid_date(date.days()))
        throw Error(sqlstate::kDatetimeOverflow, "date out of range: {}-{:02}-{:02}", year, month, day);
    return date.days();
}

Word time_from_fields(Word hour, Word minute, double second) {
    if (hour >= 0 && hour <= 24 && minute >= 0 && minute < 60 && second >= 0 && second <= 60) {
        const Word micros = (hour * 60 + minute) * kMicrosPerMinute + std::llrint(second * 1e6);
        if (micros <= kMicrosPerDay) return micros;
    }
    throw Error(sqlstate::kDatetimeOverflow, "time field value out of range: {}:{:02}:{:02g}", hour, minute,
                second);
}

Word timestamp_from_fields(Word year, Word month, Word day, Word hour, Word minute, double second) {
    const Word days = date_from_fields(year, month, day);
    return checked_timestamp(Int128{days} * kMicrosPerDay + time_from_fields(hour, minute, second));
}

Interval interval_from_fields(Word years, Word months, Word weeks, Word days, Word hours, Word minutes,
                              double seconds) {
    if (!std::isfinite(seconds) || std::abs(seconds) > 9e12) throw_datetime_overflow("interval");
    return Interval::checked(years * 12 + months, weeks * 7 + days,
                             Int128{hours * 60 + minutes} * kMicrosPerMinute + std::llrint(seconds * 1e6));
}

Word from_unix_seconds(double seconds) {
    if (std::isnan(seconds)) throw Error(sqlstate::kDatetimeOverflow, "timestamp cannot be NaN");
    if (std::isinf(seconds)) return seconds > 0 ? kInfiniteFuture : kInfinitePast;
    // PostgreSQL scales the seconds since 2000, which rounds differently.
    constexpr Word kSecondsTo2000 = kPostgresEpochDay * kMicrosPerDay / kMicrosPerSecond;
    const double since_2000 = std::clamp(std::rint((seconds - kSecondsTo2000) * 1e6), -1e20, 1e20);
    const Int128 micros = static_cast<Int128>(since_2000) + kSecondsTo2000 * kMicrosPerSecond;
    if (!is_valid_timestamp(micros))
        throw Error(sqlstate::kDatetimeOverflow, "timestamp out of range: \"{:g}\"", seconds);
    return static_cast<Word>(micros);
}

TimeZone zone_of(Any zone) {
    if (!zone.type.is(TypeId::Interval)) return TimeZone::named(zone.value.bytes);
    const Interval offset = Interval::decode(zone.value.bytes);
    if (offset.months != 0 || offset.days != 0) {
        throw Error(sqlstate::kInvalidParameterValue,
                    "interval time zone \"{}\" must not include months or days", offset.to_string());
    }
    return TimeZone(offset.micros - offset.micros % kMicrosPerSecond);
}

Word to_wall_clock(Any zone, Word utc) {
    return is_finite_time(utc) ? checked_timestamp(zone_of(zone).to_wall_clock(utc)) : utc;
}

Word from_wall_clock(Any zone, Word local) {
    return is_finite_time(local) ? zone_of(zone).from_wall_clock(local) : local;
}

Word local_from_fields(Word year, Word month, Word day, Word hour, Word minute, double second) {
    return TimeZone::local().from_wall_clock(timestamp_from_fields(year, month, day, hour, minute, second));
}

Word zoned_from_fields(Word year, Word month, Word day, Word hour, Word minute, double second, Text zone) {
    const Word local = timestamp_from_fields(year, month, day, hour, minute, second);
    // Here alone, a bare offset has ISO's sign and not POSIX's.
    const bool offset = zone.starts_with('+') || zone.starts_with('-');
    return checked_timestamp(Int128{local} + (offset
                                                  ? parse_timestamp(fmt::format("1970-01-01 {}", zone), true)
                                                  : -TimeZone::named(zone).offset_at_local(local)));
}

}  // namespace

void add_time_construction(Registry& r) {
    r.total("date(T) -> date for timestamp timestamptz", lift([](Word timestamp) {
                return timestamp_to_date(TimeZone::local().to_wall_clock(timestamp));
            }),
            "The same as a cast to date.");
    r.total("date(date) -> date", identity());
    r.partial("date(text) -> date", lift<parse_date>());
    r.partial("make_date(year int4, month int4, day int4) -> date", lift<date_from_fields>(),
              "A date from its year, month and day.");
    r.partial("make_time(hour int4, min int4, sec float8) -> time", lift<time_from_fields>(),
              "A time from its hour, minute and second.");
    r.partial(
        "make_timestamp(year int4, month int4, mday int4, hour int4, min int4, sec float8) -> timestamp",
        lift<timestamp_from_fields>(), "A timestamp from its year, month, day, hour, minute and second.");
    r.partial(
        "make_timestamptz(year int4, month int4, mday int4, hour int4, min int4, sec float8) -> timestamptz",
        lift<local_from_fields>(), "A moment from its year, month, day, hour, minute, second and zone.");
    r.partial(
        "make_timestamptz(year int4, month int4, mday int4, hour int4, min int4, sec float8, timezone text) "
        "-> timestamptz",
        lift<zoned_from_fields>());
    r.partial(
        "make_interval(years int4 = 0, months int4 = 0, weeks int4 = 0, days int4 = 0, hours int4 = 0, mins "
        "int4 = 0, secs float8 = 0) -> interval",
        lift<interval_from_fields>(),
        "An interval from years, months, weeks, days, hours, minutes and seconds.");
    r.partial("to_timestamp(float8) -> timestamptz", lift<from_unix_seconds>(),
              "The moment so many seconds after the start of 1970.");
    r.partial("timezone(T, timestamptz) -> timestamp for text interval", lift<to_wall_clock>(),
              "What a zone's clocks show at a moment; written `x AT TIME ZONE zone`.");
    r.partial("timezone(T, timestamp) -> timestamptz for text interval", lift<from_wall_clock>(),
              "The moment at which a zone's clocks show this; written `x AT TIME ZONE zone`.");
}

}  // namespace tideline::expr
