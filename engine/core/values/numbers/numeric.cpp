// Arithmetic on numerics. Their other forms are in numeric_forms.cpp.
#include "core/values/numbers/numeric.h"

#include "core/values/failures.h"

namespace tideline {
namespace {

BigInt rounded_quotient(const BigInt& dividend, const BigInt& divisor, Numeric::Rounding rounding) {
    if (rounding == Numeric::Rounding::Nearest) return dividend.divide_rounding(divisor);
    BigInt quotient = dividend / divisor;
    if (rounding == Numeric::Rounding::TowardsZero) return quotient;
    const int direction = rounding == Numeric::Rounding::Up ? 1 : -1;
    const int lost = (dividend % divisor).sign() * divisor.sign();
    return lost == direction ? quotient + BigInt(direction) : quotient;
}

/// PostgreSQL stores base-10000 digits, and its choice of a quotient's scale shows it.
struct LeadingGroup {
    explicit LeadingGroup(const Numeric& number) : weight(floor_divide(number.exponent(), 4)) {
        const int shift = number.scale() + weight * 4;
        const BigInt magnitude = number.coefficient().abs();
        value = (shift >= 0 ? magnitude / BigInt::power_of_ten(shift) : magnitude.times_power_of_ten(-shift))
                    .small();
    }

    int weight;
    Int128 value = 0;
};

}  // namespace

void throw_numeric_overflow() {
    throw Error(sqlstate::kNumericOutOfRange, "value overflows numeric format");
}

void Numeric::check_size() const {
    const bool surely_fits = coefficient_.bit_count() < kMaxWholeDigits * 3;
    if (!surely_fits && exponent() >= kMaxWholeDigits) throw_numeric_overflow();
}

int Numeric::sign() const {
    if (is_finite()) return coefficient_.sign();
    return kind_ == Kind::MinusInfinity ? -1 : 1;
}

Numeric Numeric::operator-() const {
    if (is_finite()) return Numeric(-coefficient_, scale_);
    return is_nan() ? *this : infinity(-sign());
}

Numeric Numeric::operator+(const Numeric& other) const {
    if (is_finite() && other.is_finite()) {
        const int scale = std::max(scale_, other.scale_);
        return Numeric(coefficient_at(scale) + other.coefficient_at(scale), scale);
    }
    if (is_finite()) return other;
    return other.is_finite() || kind_ == other.kind_ ? *this : Numeric(Kind::NotANumber);
}

Numeric Numeric::operator*(const Numeric& other) const {
    if (is_finite() && other.is_finite()) {
        Numeric product(coefficient_ * other.coefficient_, scale_ + other.scale_);
        if (product.scale_ > kMaxScale) product = product.rounded(kMaxScale);
        return product;
    }
    if (is_nan() || other.is_nan() || is_zero() || other.is_zero()) return Numeric(Kind::NotANumber);
    return infinity(sign() * other.sign());
}

int Numeric::quotient_scale(const Numeric& divisor) const {
    const LeadingGroup top(*this);
    const LeadingGroup bottom(divisor);
    const int weight = top.weight - bottom.weight - (top.value <= bottom.value ? 1 : 0);
    return std::min(std::max({16 - weight * 4, scale_, divisor.scale_}), 1000);
}

Numeric Numeric::divided(const Numeric& divisor, int scale, Rounding rounding) const {
    if (is_nan() || divisor.is_nan()) return Numeric(Kind::NotANumber);
    if (divisor.is_zero()) throw_division_by_zero();
    if (!divisor.is_finite()) return is_finite() ? Numeric() : Numeric(Kind::NotANumber);
    if (!is_finite()) return infinity(sign() * divisor.sign());
    const int shift = scale + divisor.scale_ - scale_;
    return Numeric(rounded_quotient(coefficient_.times_power_of_ten(std::max(shift, 0)),
                                    divisor.coefficient_.times_power_of_ten(std::max(-shift, 0)), rounding),
                   scale);
}

Numeric Numeric::operator%(const Numeric& divisor) const {
    if (!is_nan() && divisor.is_zero()) throw_division_by_zero();
    if (!is_finite() || divisor.is_nan()) return Numeric(Kind::NotANumber);
    if (!divisor.is_finite()) return *this;
    const int scale = std::max(scale_, divisor.scale_);
    return Numeric(coefficient_at(scale) % divisor.coefficient_at(scale), scale);
}

Numeric Numeric::rounded(int scale, Rounding rounding) const {
    if (!is_finite()) return *this;
    scale = std::clamp(scale, -kMaxWholeDigits - 1, kMaxScale);
    if (scale >= scale_) return Numeric(coefficient_at(scale), scale);
    const BigInt kept = rounded_quotient(coefficient_, BigInt::power_of_ten(scale_ - scale), rounding);
    return scale >= 0 ? Numeric(kept, scale) : Numeric(kept.times_power_of_ten(-scale));
}

Numeric Numeric::trimmed() const {
    if (is_finite() && coefficient_.is_small() && fits_word(coefficient_.small())) {
        auto coefficient = static_cast<Word>(coefficient_.small());
        int scale = scale_;
        for (; scale > 0 && coefficient % 10 == 0; --scale) coefficient /= 10;
        return Numeric(coefficient, scale);
    }
    Numeric result = *this;
    for (const int step : {256, 16, 4, 1}) {
        while (result.scale_ >= step && (result.coefficient_ % BigInt::power_of_ten(step)).is_zero()) {
            result.coefficient_ = result.coefficient_ / BigInt::power_of_ten(step);
            result.scale_ -= step;
        }
    }
    return result;
}

Numeric Numeric::constrained(int precision, int scale) const {
    Numeric result = rounded(scale);
    const int whole_digits = precision - scale;
    if (is_nan() || result.is_zero() || (is_finite() && result.exponent() < whole_digits)) return result;
    const std::string bound = whole_digits == 0 ? "1" : fmt::format("10^{}", whole_digits);
    const std::string rule =
        is_finite() ? "must round to an absolute value less than " + bound : "cannot hold an infinite value";
    throw Error(sqlstate::kNumericOutOfRange, "numeric field overflow")
        .with_detail(fmt::format("A field with precision {}, scale {} {}.", precision, scale, rule));
}

int Numeric::compare(const Numeric& other) const {
    if (kind_ != other.kind_) return kind_ < other.kind_ ? -1 : 1;
    if (scale_ == other.scale_) return coefficient_.compare(other.coefficient_);
    const int scale = std::max(scale_, other.scale_);
    return coefficient_at(scale).compare(other.coefficient_at(scale));
}

}  // namespace tideline
