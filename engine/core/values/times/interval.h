// Intervals. Months, days and time are kept apart, since none is a fixed number of another.
#pragma once

#include "core/values/times/calendar.h"

namespace tideline {

/// The fields that a type such as `interval day to second` names, as PostgreSQL's grammar numbers them.
/// An interval's Type keeps them in `scale`, where zero means all.
namespace interval_field {
inline constexpr int kMonth = 1 << 1;
inline constexpr int kDay = 1 << 3;
inline constexpr int kHour = 1 << 10;
inline constexpr int kMinute = 1 << 11;
inline constexpr int kSecond = 1 << 12;
inline constexpr int kAll = 0x7FFF;
}  // namespace interval_field

struct Interval {
    /// Throws if a part does not fit.
    static Interval checked(Int128 months, Int128 days, Int128 micros);
    /// `fields` says what a number without a unit counts.
    static Interval parse(std::string_view text, int fields = 0);
    static Interval decode(std::string_view bytes);
    /// Borrows from this interval.
    std::string_view bytes() const { return {reinterpret_cast<const char*>(this), sizeof *this}; }
    std::string to_string() const;

    /// In microseconds, at 30 days to a month. Intervals compare by this.
    Int128 span() const { return (Int128{months} * 30 + days) * kMicrosPerDay + micros; }
    Interval canonical() const;
    /// Without what is finer than the last of `fields`, or than `digits` of a second (-1 for all).
    Interval constrained(int fields, int digits) const;

    Interval operator-() const { return Interval() - *this; }
    Interval operator+(Interval other) const;
    Interval operator-(Interval other) const;
    /// Fractions of months and days spill into the finer parts.
    Interval operator*(double factor) const;
    Interval operator/(double divisor) const;

    Word micros = 0;
    std::int32_t days = 0;
    std::int32_t months = 0;
};

/// The digits after a second's decimal point, rounded to microseconds.
Word fraction_to_micros(std::string_view digits);

}  // namespace tideline
