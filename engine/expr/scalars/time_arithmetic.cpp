// Operators on dates, times and intervals, and the functions that measure or rebalance intervals.
#include "core/values/failures.h"
#include "core/values/times/datetime.h"
#include "core/values/times/time_zone.h"
#include "expr/library.h"
#include "expr/lift.h"

namespace tideline::expr {
namespace {

Word add_days_to_date(Word date, Word days) {
    return is_finite_time(date) ? checked_date(date + days) : date;
}

Word add_time_to_date(Word date, Word time) {
    return add_interval(date_to_timestamp(date), Interval{time});
}

Word add_interval_to_time(Word time, Interval interval) {
    return time_of_day(time + time_of_day(interval.micros));
}

Word days_between(Word later, Word earlier) {
    if (!is_finite_time(later) || !is_finite_time(earlier))
        throw Error(sqlstate::kDatetimeOverflow, "cannot subtract infinite dates");
    return later - earlier;
}

Interval time_between(Word later, Word earlier) {
    if (!is_finite_time(later) || !is_finite_time(earlier))
        throw Error(sqlstate::kDatetimeOverflow, "cannot subtract infinite timestamps");
    const Int128 micros = Int128{later} - earlier;
    return Interval::checked(0, micros / kMicrosPerDay, micros % kMicrosPerDay);
}

Interval justify_hours(Interval x) {
    const Int128 micros = Interval{x.micros, x.days}.span();
    return Interval::checked(x.months, micros / kMicrosPerDay, micros % kMicrosPerDay);
}

Interval justify_days(Interval x) {
    const Word days = Word{x.months} * 30 + x.days;
    return Interval::checked(days / 30, days % 30, x.micros);
}

Interval justify_interval(Interval x) {
    const Int128 days = x.span() / kMicrosPerDay;
    return Interval::checked(days / 30, days % 30, x.span() % kMicrosPerDay);
}

/// Subtracts field by field. A borrowed month has the length of the earlier date's.
Interval symbolic_age(Word later, Word earlier) {
    if (!is_finite_time(later) || !is_finite_time(earlier)) throw_datetime_overflow("timestamp");
    if (later < earlier) return -symbolic_age(earlier, later);
    later = TimeZone::local().to_wall_clock(later);
    earlier = TimeZone::local().to_wall_clock(earlier);
    const CivilDate to = CivilDate::of(day_of(later));
    const CivilDate from = CivilDate::of(day_of(earlier));
    const Word micros = time_of_day(later) - time_of_day(earlier);
    const Word days = to.day - from.day - (micros < 0 ? 1 : 0);
    const Word months = (to.year - from.year) * 12 + to.month - from.month - (days < 0 ? 1 : 0);
    return Interval::checked(months, days < 0 ? days + days_in_month(from.year, from.month) : days,
                             time_of_day(micros));
}

/// A period may be given backwards, and a NULL end may be any time at all.
std::optional<bool> periods_overlap(std::optional<Word> start1, std::optional<Word> end1,
                                    std::optional<Word> start2, std::optional<Word> end2) {
    if (!start1 || (end1 && start1 > end1)) std::swap(start1, end1);
    if (!start2 || (end2 && start2 > end2)) std::swap(start2, end2);
    if (!start1 || !start2) return std::nullopt;
    if (start1 != start2 && (start1 < start2 ? start2 < end1 : start1 < end2)) return true;
    if (!end1 || !end2) return std::nullopt;
    return start1 == start2;
}

/// Each period has either an end or a length.
template <Word (*Add)(Word, Interval)>
std::optional<bool> spans_overlap(std::optional<Word> start1, AnyOrNull extent1, std::optional<Word> start2,
                                  AnyOrNull extent2) {
    const auto end = [](std::optional<Word> start, const Any& extent) -> std::optional<Word> {
        if (extent.value.null) return {};
        if (!extent.type.is(TypeId::Interval)) return extent.value.word;
        return start ? std::optional(Add(*start, Interval::decode(extent.value.bytes))) : std::nullopt;
    };
    return periods_overlap(start1, end(start1, extent1), start2, end(start2, extent2));
}

void add_time_operators(Registry& r) {
    r.partial("+(date, int4) -> date", lift<add_days_to_date>(), "Adds days to a date.");
    r.partial("+(int4, date) -> date",
              lift([](Word days, Word date) { return add_days_to_date(date, days); }));
    r.partial("+(date, time) -> timestamp", lift<add_time_to_date>(), "Joins a date and a time of day.");
    r.partial("+(time, date) -> timestamp",
              lift([](Word time, Word date) { return add_time_to_date(date, time); }));
    r.partial("+(T, interval) -> T for timestamp timestamptz", lift<add_interval_locally>(),
              "Adds an interval.");
    r.partial("+(interval, T) -> T for timestamp timestamptz",
              lift([](Interval x, Word t) { return add_interval_locally(t, x); }));
    r.partial("+(date, interval) -> timestamp",
              lift([](Word date, Interval x) { return add_interval(date_to_timestamp(date), x); }));
    r.partial("+(interval, date) -> timestamp",
              lift([](Interval x, Word date) { return add_interval(date_to_timestamp(date), x); }));
    r.total("+(time, interval) -> time", lift<add_interval_to_time>());
    r.total("+(interval, time) -> time",
            lift([](Interval x, Word time) { return add_interval_to_time(time, x); }));
    r.partial("+(interval, interval) -> interval", lift([](Interval a, Interval b) { return a + b; }));
    r.partial("-(date, int4) -> date",
              lift([](Word date, Word days) { return add_days_to_date(date, -days); }),
              "Subtracts days from a date.");
    r.partial("-(date, date) -> int4", lift<days_between>(), "The days between two dates.");
    r.partial("-(T, T) -> interval for timestamp timestamptz", lift<time_between>(),
              "The time between two moments.");
    r.total("-(time, time) -> interval", lift([](Word a, Word b) { return Interval{a - b}; }));
    r.partial("-(T, interval) -> T for timestamp timestamptz",
              lift([](Word t, Interval x) { return add_interval_locally(t, -x); }), "Subtracts an interval.");
    r.partial("-(date, interval) -> timestamp",
              lift([](Word date, Interval x) { return add_interval(date_to_timestamp(date), -x); }));
    r.total("-(time, interval) -> time",
            lift([](Word time, Interval x) { return time_of_day(time - time_of_day(x.micros)); }));
    r.partial("-(interval, interval) -> interval", lift([](Interval a, Interval b) { return a - b; }));
    r.partial("-(interval) -> interval", lift([](Interval x) { return -x; }), "Negates an interval.");
    r.partial("*(interval, float8) -> interval", lift([](Interval x, double factor) { return x * factor; }),
              "Multiplies an interval.");
    r.partial("*(float8, interval) -> interval", lift([](double factor, Interval x) { return x * factor; }));
    r.partial("/(interval, float8) -> interval", lift([](Interval x, double divisor) { return x / divisor; }),
              "Divides an interval.");
}

}  // namespace

void add_time_arithmetic(Registry& r) {
    add_time_operators(r);
    r.partial("age(T, T) -> interval for timestamp timestamptz", lift<symbolic_age>(),
              "The first minus the second, in years, months and days.");
    r.partial("justify_hours(interval) -> interval", lift<justify_hours>(),
              "Turns each 24 hours into a day.");
    r.partial("justify_days(interval) -> interval", lift<justify_days>(), "Turns each 30 days into a month.");
    r.partial("justify_interval(interval) -> interval", lift<justify_interval>(),
              "Justifies both hours and days, and gives all parts one sign.");
    r.total("overlaps(T, T, T, T) -> bool for time timestamp timestamptz", lift<periods_overlap>(),
            "Whether two periods overlap; also written `(a, b) OVERLAPS (c, d)`.");
    for (const std::string form : {"T, interval, T, interval", "T, T, T, interval", "T, interval, T, T"}) {
        r.partial("overlaps(" + form + ") -> bool for timestamp timestamptz",
                  lift<spans_overlap<add_interval_locally>>());
        r.total("overlaps(" + form + ") -> bool for time", lift<spans_overlap<add_interval_to_time>>());
    }
}

}  // namespace tideline::expr
