#include "wire/messages/binary_numeric.h"

#include "core/values/ascii.h"

namespace tideline::wire {
namespace {

constexpr int kGroupDigits = 4;

enum SignCode : std::uint16_t {
    Plus = 0,
    Minus = 0x4000,
    NotANumber = 0xC000,
    PlusInfinity = 0xD000,
    MinusInfinity = 0xF000
};

SignCode sign_code(const Numeric& number) {
    if (number.is_nan()) return NotANumber;
    if (number.is_finite()) return number.sign() < 0 ? Minus : Plus;
    return number.sign() < 0 ? MinusInfinity : PlusInfinity;
}

int padding_to_group(int digits) {
    return static_cast<int>(floor_modulo(-digits, kGroupDigits));
}

}  // namespace

void write_binary_numeric(Writer& out, const Numeric& number) {
    std::string digits;
    Word weight = 0;
    if (number.is_finite() && !number.is_zero()) {
        // Groups are counted outwards from the decimal point.
        digits = number.coefficient().digits() + std::string(padding_to_group(number.scale()), '0');
        digits.insert(0, padding_to_group(static_cast<int>(digits.size())), '0');
        weight = floor_divide(number.exponent(), kGroupDigits);
        while (digits.ends_with("0000")) digits.resize(digits.size() - kGroupDigits);
    }
    out.int16(std::ssize(digits) / kGroupDigits).int16(weight).int16(sign_code(number)).int16(number.scale());
    for (std::size_t at = 0; at < digits.size(); at += kGroupDigits)
        out.int16(ascii::saturating_value(std::string_view(digits).substr(at, kGroupDigits)));
}

Numeric read_binary_numeric(Reader& in) {
    const auto require = [](bool holds, std::string_view part) {
        if (!holds)
            throw Error(sqlstate::kInvalidBinaryRepresentation, "invalid {} in a binary numeric", part);
    };
    const int groups = in.integer<std::uint16_t>();
    const int weight = in.integer<std::int16_t>();
    const auto sign = in.integer<std::uint16_t>();
    const int scale = in.integer<std::uint16_t>();
    if (sign == NotANumber) return Numeric(Numeric::Kind::NotANumber);
    if (sign == PlusInfinity || sign == MinusInfinity)
        return Numeric::infinity(sign == PlusInfinity ? 1 : -1);
    require(sign == Plus || sign == Minus, "sign");
    require(scale <= Numeric::kMaxScale, "scale");

    std::string digits;
    for (int i = 0; i < groups; ++i) {
        const auto group = in.integer<std::uint16_t>();
        require(group <= 9999, "digit");
        digits += fmt::format("{:04}", group);
    }
    digits.resize(std::max(0, (weight + 1) * kGroupDigits + scale), '0');
    const BigInt magnitude = BigInt::from_digits("0" + digits);
    return Numeric(sign == Minus ? -magnitude : magnitude, scale);
}

}  // namespace tideline::wire
