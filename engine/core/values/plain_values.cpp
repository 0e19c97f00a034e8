#include "core/values/plain_values.h"

#include "core/values/numbers/integer.h"
#include "core/values/numbers/numeric.h"

namespace tideline {
namespace {

/// False if it would have to be rounded, or might not fit.
bool push_plain_numeric(const Type& type, PlainDecimal number, Column& out) {
    constexpr int kMostDigits = 18;
    if (type.precision < 0) {
        Numeric::push(out, number.coefficient, number.scale);
        return true;
    }
    if (type.scale < number.scale || type.scale > kMostDigits) return false;
    static constexpr auto kPowersOfTen = [] {
        std::array<Word, kMostDigits + 1> powers{1};
        for (std::size_t i = 1; i < powers.size(); ++i) powers[i] = 10 * powers[i - 1];
        return powers;
    }();
    const Int128 coefficient = Int128{number.coefficient} * kPowersOfTen[type.scale - number.scale];
    const Word limit = kPowersOfTen[std::min<int>(type.precision, kMostDigits)];
    if (coefficient >= limit || coefficient <= -limit) return false;
    Numeric::push(out, coefficient, type.scale);
    return true;
}

}  // namespace

[[gnu::flatten]] bool push_if_plain(const Type& type, std::string_view text, Column& out) {
    if (type.is_integer() || type.is(TypeId::Numeric)) {
        const auto number = read_plain_decimal(text);
        if (!number) return false;
        if (type.id == TypeId::Numeric) return push_plain_numeric(type, *number, out);
        if (number->scale > 0 || !fits_integer(type.id, number->coefficient)) return false;
        out.push_word(number->coefficient);
        return true;
    }
    if (!type.is(TypeId::Date) && !type.is(TypeId::Timestamp)) return false;
    const auto time = read_plain_time(text);
    if (!time) return false;
    const Word days = std::chrono::sys_days(time->date).time_since_epoch().count();
    out.push_word(type.id == TypeId::Date ? days : days * kMicrosPerDay + time->micros.value_or(0));
    return true;
}

}  // namespace tideline
