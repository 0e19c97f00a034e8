// Reads intervals: '1 day 2 hours ago', '1-2 3 04:05:06' and ISO 8601's 'P1DT2H'.
#include <charconv>
#include <cmath>

#include "core/error.h"
#include "core/values/ascii.h"
#include "core/values/numbers/big_int.h"
#include "core/values/times/interval.h"
#include "core/values/times/time_unit.h"

namespace tideline {
namespace {

double fraction_value(std::string_view digits) {
    const std::string text = "0." + std::string(digits);
    double value = 0;
    std::from_chars(text.data(), text.data() + text.size(), value);
    return value;
}

TimeUnit finest_interval_field(int fields) {
    using namespace interval_field;
    if (fields == 0 || (fields & kSecond) != 0) return TimeUnit::Second;
    if ((fields & kMinute) != 0) return TimeUnit::Minute;
    if ((fields & kHour) != 0) return TimeUnit::Hour;
    if ((fields & kDay) != 0) return TimeUnit::Day;
    return (fields & kMonth) != 0 ? TimeUnit::Month : TimeUnit::Year;
}

class IntervalReader {
public:
    IntervalReader(std::string_view text, int fields)
        : text_(text), rest_(ascii::trimmed(text)), fields_(fields) {}

    Interval read() {
        if (ascii::take(rest_, 'P')) {
            read_iso();
        } else {
            ascii::take(rest_, '@');
            while (skip_space(), !rest_.empty()) read_part();
        }
        if (seen_ == 0) throw bad_syntax();
        if (days_ != static_cast<std::int32_t>(days_) || !fits_word(micros_)) throw overflow();
        const int sign = ago_ ? -1 : 1;
        return Interval::checked(months_ * sign, days_ * sign, micros_ * sign);
    }

private:
    /// Both parts have the amount's sign.
    struct Amount {
        Int128 whole = 0;
        double fraction = 0;
    };

    Error bad_syntax() const {
        return Error(sqlstate::kInvalidDatetimeFormat, "invalid input syntax for type interval: \"{}\"",
                     text_);
    }
    Error overflow() const {
        return Error(sqlstate::kIntervalFieldOverflow, "interval field value out of range: \"{}\"", text_);
    }

    void skip_space() {
        ascii::take_while(rest_, [](char c) { return ascii::is_space(c) || c == ','; });
    }

    Amount read_amount(int sign) {
        const std::string_view whole = ascii::take_while(rest_, ascii::is_digit);
        const std::string_view fraction =
            ascii::take(rest_, '.') ? ascii::take_while(rest_, ascii::is_digit) : "";
        if (whole.empty() && fraction.empty()) throw bad_syntax();
        if (whole.size() > 19) throw overflow();
        return {BigInt::from_digits(whole).small() * sign, fraction_value(fraction) * sign};
    }

    void read_iso() {
        using enum TimeUnit;
        for (bool in_time = false; !rest_.empty(); rest_.remove_prefix(1)) {
            if (rest_.front() == 'T') {
                in_time = true;
                continue;
            }
            const Amount amount = read_amount(ascii::take_sign(rest_) ? -1 : 1);
            const std::size_t place = rest_.empty()
                                          ? std::string_view::npos
                                          : std::string_view(in_time ? "HMS" : "YMWD").find(rest_.front());
            if (place == std::string_view::npos) throw bad_syntax();
            add(amount, in_time ? std::array{Hour, Minute, Second}[place]
                                : std::array{Year, Month, Week, Day}[place]);
        }
    }

    void read_part() {
        if (ascii::equal_ignoring_case(rest_, "ago")) {
            ago_ = true;
            rest_ = {};
            return;
        }
        const int sign = ascii::take_sign(rest_) ? -1 : 1;
        skip_space();
        const Amount amount = read_amount(sign);
        if (ascii::take(rest_, ':')) {
            read_clock(amount, sign);
        } else if (ascii::take(rest_, '-')) {
            read_months(amount, sign);
        } else {
            add(amount, read_unit());
        }
    }

    void read_months(Amount years, int sign) {
        const std::string_view digits = ascii::take_while(rest_, ascii::is_digit);
        // Otherwise a date would pass for years, months and seconds.
        if (digits.empty() || rest_.starts_with('-') || years.fraction != 0) throw bad_syntax();
        const BigInt months = BigInt::from_digits(digits);
        if (months.compare(11) > 0) throw overflow();
        add(years, TimeUnit::Year);
        add({months.small() * sign}, TimeUnit::Month);
    }

    TimeUnit read_unit() {
        skip_space();
        std::string_view ahead = rest_;
        const std::string_view name = ascii::take_while(ahead, ascii::is_letter);
        if (name.empty() || ascii::equal_ignoring_case(name, "ago")) {
            // A bare number counts days if hours follow it.
            ascii::take_sign(ahead);
            if (ascii::take_while(ahead, ascii::is_digit).empty()) return finest_interval_field(fields_);
            const bool hours_follow =
                ahead.starts_with(':') ||
                (ahead.empty() ? finest_interval_field(fields_) : find_time_unit(ascii::trimmed(ahead))) ==
                    TimeUnit::Hour;
            if (!hours_follow) throw bad_syntax();
            return TimeUnit::Day;
        }
        rest_ = ahead;
        const std::optional<TimeUnit> unit = find_time_unit(name);
        if (!unit) throw bad_syntax();
        return *unit;
    }

    void read_clock(Amount first, int sign) {
        std::array<Amount, 3> parts{first, read_amount(sign)};
        if (ascii::take(rest_, ':')) {
            parts[2] = read_amount(sign);
        } else if (parts[1].fraction != 0 || fields_ == (interval_field::kMinute | interval_field::kSecond)) {
            parts = {Amount(), parts[0], parts[1]};
        }
        if (parts[0].fraction != 0 || parts[1].fraction != 0) throw bad_syntax();
        if (parts[1].whole * sign > 59 || parts[2].whole * sign > 60) throw overflow();
        add(parts[0], TimeUnit::Hour);
        add(parts[1], TimeUnit::Minute);
        add(parts[2], TimeUnit::Second);
    }

    void add(Amount amount, TimeUnit unit) {
        const unsigned bit = 1U << static_cast<unsigned>(unit);
        if ((seen_ & bit) != 0) throw bad_syntax();
        seen_ |= bit;
        if (unit >= TimeUnit::Day && amount.whole != static_cast<std::int32_t>(amount.whole))
            throw overflow();
        switch (unit) {
            case TimeUnit::Microsecond: add_micros(amount, 1); break;
            case TimeUnit::Millisecond: add_micros(amount, 1000); break;
            case TimeUnit::Second: add_micros(amount, kMicrosPerSecond); break;
            case TimeUnit::Minute: add_micros(amount, kMicrosPerMinute); break;
            case TimeUnit::Hour: add_micros(amount, kMicrosPerHour); break;
            case TimeUnit::Day: add_days(amount, 1); break;
            case TimeUnit::Week: add_days(amount, 7); break;
            case TimeUnit::Month:
                months_ += amount.whole;
                add_days({0, amount.fraction}, 30);
                break;
            case TimeUnit::Year: add_years(amount, 1); break;
            case TimeUnit::Decade: add_years(amount, 10); break;
            case TimeUnit::Century: add_years(amount, 100); break;
            case TimeUnit::Millennium: add_years(amount, 1000); break;
            default: throw bad_syntax();
        }
    }

    void add_micros(Amount amount, Word each) {
        micros_ += amount.whole * each + std::llrint(amount.fraction * static_cast<double>(each));
    }

    void add_days(Amount amount, int each) {
        double whole_days = 0;
        add_micros({0, std::modf(amount.fraction * each, &whole_days)}, kMicrosPerDay);
        days_ += amount.whole * each + static_cast<Word>(whole_days);
    }

    void add_years(Amount amount, int each) {
        months_ += amount.whole * each * 12 + std::llrint(amount.fraction * each * 12);
    }

    std::string_view text_;
    std::string_view rest_;
    int fields_;
    unsigned seen_ = 0;
    bool ago_ = false;
    Int128 months_ = 0;
    Int128 days_ = 0;
    Int128 micros_ = 0;
};

}  // namespace

Word fraction_to_micros(std::string_view digits) {
    return std::llrint(fraction_value(digits) * 1e6);
}

Interval Interval::parse(std::string_view text, int fields) {
    return IntervalReader(text, fields).read();
}

}  // namespace tideline
