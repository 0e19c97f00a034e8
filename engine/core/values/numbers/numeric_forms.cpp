// Numerics to and from text, bytes and the other kinds of number.
#include "core/values/ascii.h"
#include "core/values/failures.h"
#include "core/values/numbers/big_int_gmp.h"
#include "core/values/numbers/floating.h"
#include "core/values/numbers/numeric.h"

namespace tideline {

Numeric Numeric::parse(std::string_view text) {
    std::string_view rest = ascii::trimmed(text);
    if (ascii::equal_ignoring_case(rest, "nan")) return Numeric(Kind::NotANumber);
    const bool negative = ascii::take_sign(rest);
    if (ascii::equal_ignoring_case(rest, "infinity") || ascii::equal_ignoring_case(rest, "inf")) {
        return infinity(negative ? -1 : 1);
    }
    const std::string_view whole = ascii::take_while(rest, ascii::is_digit);
    const std::string_view fraction = ascii::take(rest, '.') ? ascii::take_while(rest, ascii::is_digit) : "";
    Word scale = std::ssize(fraction);
    if (ascii::take(rest, 'e') || ascii::take(rest, 'E')) {
        const bool downwards = ascii::take_sign(rest);
        const std::string_view exponent = ascii::take_while(rest, ascii::is_digit);
        if (exponent.empty()) throw invalid_input("numeric", text);
        scale += ascii::saturating_value(exponent) * (downwards ? 1 : -1);
    }
    if (!rest.empty() || (whole.empty() && fraction.empty())) throw invalid_input("numeric", text);
    if (scale > kMaxScale || scale < -kMaxWholeDigits ||
        whole.size() + fraction.size() > kMaxWholeDigits + kMaxScale) {
        throw_numeric_overflow();
    }
    BigInt coefficient = BigInt::from_digits(whole).times_power_of_ten(static_cast<int>(fraction.size())) +
                         BigInt::from_digits(fraction);
    if (scale < 0) coefficient = coefficient.times_power_of_ten(static_cast<int>(-std::exchange(scale, 0)));
    return Numeric(negative ? -coefficient : coefficient, static_cast<int>(scale));
}

Numeric Numeric::from_float(TypeId width, double value) {
    if (std::isnan(value)) return Numeric(Kind::NotANumber);
    return parse(fmt::format("{:.{}g}", value, width == TypeId::Real ? 6 : 15));
}

std::string Numeric::to_string() const {
    if (is_nan()) return "NaN";
    if (!is_finite()) return sign() < 0 ? "-Infinity" : "Infinity";
    std::string text = coefficient_.digits();
    if (std::ssize(text) <= scale_) text.insert(0, scale_ + 1 - text.size(), '0');
    if (scale_ > 0) text.insert(text.size() - scale_, 1, '.');
    return sign() < 0 ? '-' + text : text;
}

double Numeric::to_float(TypeId width) const {
    // Where a double holds both operands exactly, their quotient is correctly rounded.
    if (width == TypeId::Double && is_finite() && coefficient_.bit_count() <= 53 && scale_ <= 22) {
        return static_cast<double>(coefficient_.small()) /
               static_cast<double>(BigInt::power_of_ten(scale_).small());
    }
    return parse_float(width, to_string());
}

Word Numeric::to_integer(TypeId width) const {
    if (!is_finite()) {
        throw Error(sqlstate::kFeatureNotSupported, "cannot convert {} to {}", is_nan() ? "NaN" : "infinity",
                    Type(width).name());
    }
    const BigInt whole = rounded(0).coefficient_;
    if (!whole.is_small() || !fits_word(whole.small())) throw_integer_overflow(width);
    return checked_integer(width, static_cast<Word>(whole.small()));
}

std::string Numeric::encode() const {
    if (!is_finite()) return {static_cast<char>(kind_)};
    const auto packed = [&](auto coefficient) {
        std::string bytes(sizeof(std::uint16_t) + sizeof coefficient, 0);
        pack(bytes.data(), coefficient, scale_);
        return bytes;
    };
    if (coefficient_.is_small()) {
        const Int128 small = coefficient_.small();
        return fits_word(small) ? packed(static_cast<Word>(small)) : packed(small);
    }
    std::string bytes = packed(sign() < 0 ? '-' : '+');

    const std::size_t start = bytes.size();
    bytes.resize(start + (coefficient_.bit_count() + 7) / 8);
    mpz_export(&bytes[start], nullptr, -1, 1, 0, 0, coefficient_.large().value.get_mpz_t());
    return bytes;
}

Numeric Numeric::decode_long(std::string_view bytes) {
    if (bytes.size() == 1) return Numeric(static_cast<Kind>(bytes.front()));
    ensure(bytes.size() >= kWideSize, "a numeric is well formed");
    std::uint16_t scale = 0;
    std::memcpy(&scale, bytes.data(), sizeof scale);
    bytes.remove_prefix(sizeof scale);
    if (bytes.size() == sizeof(Int128)) {
        Int128 coefficient = 0;
        std::memcpy(&coefficient, bytes.data(), sizeof coefficient);
        return Numeric(coefficient, scale);
    }
    mpz_class coefficient;
    mpz_import(coefficient.get_mpz_t(), bytes.size() - 1, -1, 1, 0, 0, &bytes[1]);
    if (bytes.front() == '-') coefficient = -coefficient;
    return Numeric(from_mpz(std::move(coefficient)), scale);
}

}  // namespace tideline
