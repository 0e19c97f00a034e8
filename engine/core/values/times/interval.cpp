#include "core/values/times/interval.h"

#include <cmath>
#include <cstring>

#include "core/values/failures.h"
#include "core/values/times/datetime.h"

namespace tideline {
namespace {

Word whole_part_of(double value) {
    if (!(std::abs(value) < 0x1p63)) throw_datetime_overflow("interval");
    return static_cast<Word>(value);
}

/// Rounding at each step keeps a third of a month from coming out as 9 days 23:59:59.999999.
Interval spill_fractions(double months, double days, double micros) {
    constexpr double kSecondsPerDay = 86'400;
    const auto tidy = [](double value) { return std::rint(value * 1e6) / 1e6; };
    const auto fraction = [](double value) { return value - std::trunc(value); };
    const double month_days = tidy(fraction(months) * 30);
    double seconds = tidy((fraction(days) + month_days - std::trunc(month_days)) * kSecondsPerDay);
    const double second_days = std::trunc(seconds / kSecondsPerDay);
    seconds -= second_days * kSecondsPerDay;
    return Interval::checked(
        whole_part_of(months),
        Int128{whole_part_of(days)} + whole_part_of(month_days) + whole_part_of(second_days),
        whole_part_of(std::rint(micros + seconds * 1e6)));
}

}  // namespace

Interval Interval::checked(Int128 months, Int128 days, Int128 micros) {
    const Interval result{static_cast<Word>(micros), static_cast<std::int32_t>(days),
                          static_cast<std::int32_t>(months)};
    if (result.months != months || result.days != days || result.micros != micros)
        throw_datetime_overflow("interval");
    return result;
}

Interval Interval::decode(std::string_view bytes) {
    static_assert(std::has_unique_object_representations_v<Interval>);
    Interval result;
    std::memcpy(static_cast<void*>(&result), bytes.data(), sizeof result);
    return result;
}

std::string Interval::to_string() const {
    std::string text;
    bool after_negative = false;
    const auto begin_part = [&](Word value) {
        if (!text.empty()) text += ' ';
        if (after_negative && value > 0) text += '+';
        after_negative = value < 0;
    };
    for (const auto& [value, unit] : {std::pair{months / 12, "year"}, {months % 12, "mon"}, {days, "day"}}) {
        if (value == 0) continue;
        begin_part(value);
        text += fmt::format("{} {}{}", value, unit, value == 1 ? "" : "s");
    }
    if (micros == 0 && !text.empty()) return text;
    begin_part(micros);
    return text + (micros < 0 ? "-" : "") + format_time(micros);
}

Interval Interval::canonical() const {
    // Filling the coarsest part first always leaves the others room.
    Int128 rest = span();
    const auto take = [&](Word unit) {
        const Int128 count = std::clamp<Int128>(rest / unit, INT32_MIN, INT32_MAX);
        rest -= count * unit;
        return count;
    };
    const Int128 whole_months = take(30 * kMicrosPerDay);
    const Int128 whole_days = take(kMicrosPerDay);
    return checked(whole_months, whole_days, rest);
}

Interval Interval::constrained(int fields, int digits) const {
    using namespace interval_field;
    if (fields == 0 || (fields & kSecond) != 0)
        return digits < 0 ? *this : checked(months, days, round_micros(micros, digits));
    if ((fields & kMinute) != 0) return {micros - micros % kMicrosPerMinute, days, months};
    if ((fields & kHour) != 0) return {micros - micros % kMicrosPerHour, days, months};
    if ((fields & kDay) != 0) return {0, days, months};
    return {0, 0, (fields & kMonth) != 0 ? months : months - months % 12};
}

Interval Interval::operator+(Interval other) const {
    return checked(Int128{months} + other.months, Int128{days} + other.days, Int128{micros} + other.micros);
}

Interval Interval::operator-(Interval other) const {
    return checked(Int128{months} - other.months, Int128{days} - other.days, Int128{micros} - other.micros);
}

Interval Interval::operator*(double factor) const {
    return spill_fractions(months * factor, days * factor, static_cast<double>(micros) * factor);
}

Interval Interval::operator/(double divisor) const {
    if (divisor == 0) throw_division_by_zero();
    return spill_fractions(months / divisor, days / divisor, static_cast<double>(micros) / divisor);
}

}  // namespace tideline
