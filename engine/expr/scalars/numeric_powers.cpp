#include "expr/scalars/numeric_powers.h"

#include <numbers>

#include "core/values/failures.h"
#include "core/values/numbers/floating.h"
#include "expr/big_float.h"
#include "expr/scalars/math_errors.h"

namespace tideline::expr {
namespace {

constexpr int kMostResultScale = 1000;
/// PostgreSQL refuses to raise e to this power or more.
constexpr double kLargestExponent = 6000;

/// For a result whose first digit has the power of ten `weight`.
int scale_for(int weight, int least) {
    return std::min(std::max(16 - weight, least), kMostResultScale);
}

/// Enough for so many decimal digits, with plenty to spare.
mpfr_prec_t bits_for(int digits) {
    return std::max(digits, 0) * 4 + 128;
}

int digits_of(const Numeric& x) {
    return x.coefficient().digit_count();
}

void load(BigFloat& target, const Numeric& x) {
    mpfr_div(target.get(), BigFloat(x.coefficient()).get(), BigFloat(BigInt::power_of_ten(x.scale())).get(),
             MPFR_RNDN);
}

void load_ln(BigFloat& target, const Numeric& x) {
    load(target, x);
    mpfr_log(target.get(), target.get(), MPFR_RNDN);
}

Numeric store(BigFloat& value, int scale) {
    mpfr_mul(value.get(), value.get(), BigFloat(BigInt::power_of_ten(scale)).get(), MPFR_RNDN);
    mpfr_round(value.get(), value.get());
    mpz_class coefficient;
    mpfr_get_z(coefficient.get_mpz_t(), value.get(), MPFR_RNDN);
    return Numeric(from_mpz(std::move(coefficient)), scale);
}

/// Roughly ln(x) times `factor`, even where neither fits a double.
double estimate_ln(const Numeric& x, const Numeric& factor = Numeric(1)) {
    BigFloat ln(bits_for(digits_of(x)));
    BigFloat multiplier(bits_for(0));
    load_ln(ln, x);
    load(multiplier, factor);
    mpfr_mul(ln.get(), ln.get(), multiplier.get(), MPFR_RNDN);
    return mpfr_get_d(ln.get(), MPFR_RNDN);
}

int weight_of_ln(const Numeric& x) {
    const Numeric distance = (x - Numeric(1)).abs();
    if (distance.compare(Numeric(1, 1)) <= 0) return distance.exponent();
    return static_cast<int>(std::log10(std::abs(estimate_ln(x))));
}

/// A double that behaves as `x` does in a calculation with NaN or an infinity.
double stand_in(const Numeric& x) {
    if (!x.is_finite() || x.is_zero()) return x.to_float();
    const int size = x.abs().compare(Numeric(1));
    if (size <= 0) return x.sign() * (size < 0 ? 0.5 : 1);
    return x.sign() * ((x % Numeric(2)).is_zero() ? 2 : 3);
}

Numeric limit_value(double result) {
    return Numeric::from_float(TypeId::Double, result);
}

/// Exact, so that a result which ends in a half is rounded as PostgreSQL rounds it.
Numeric whole_power(const Numeric& base, int exponent, int scale) {
    mpz_class power;
    mpz_pow_ui(power.get_mpz_t(), to_mpz(base.coefficient()).get_mpz_t(), std::abs(exponent));
    BigInt top = from_mpz(std::move(power));
    BigInt bottom = BigInt::power_of_ten(base.scale() * std::abs(exponent));
    if (exponent < 0) std::swap(top, bottom);
    return Numeric(top.times_power_of_ten(scale).divide_rounding(bottom), scale);
}

}  // namespace

Numeric sqrt_to_scale(const Numeric& x, int scale) {
    const Numeric square = x.rounded(2 * (scale + 1), Numeric::Rounding::TowardsZero);
    return Numeric(from_mpz(sqrt(to_mpz(square.coefficient()))), scale + 1).rounded(scale);
}

Numeric numeric_sqrt(const Numeric& x) {
    check_square_root(x.sign() < 0);
    if (!x.is_finite()) return x;
    return sqrt_to_scale(x, scale_for(floor_divide(x.exponent(), 4) * 2 + 1, x.scale()));
}

Numeric numeric_exp(const Numeric& x) {
    if (!x.is_finite()) return x.sign() < 0 ? Numeric() : x;
    BigFloat rough(bits_for(0));
    load(rough, x);
    const double exponent = mpfr_get_d(rough.get(), MPFR_RNDN);
    if (exponent >= kLargestExponent) throw_numeric_overflow();
    if (exponent <= -kLargestExponent) return Numeric(0, kMostResultScale);
    const auto weight = static_cast<int>(exponent * std::numbers::log10e);
    const int scale = scale_for(weight, x.scale());
    BigFloat result(bits_for(weight + scale));
    load(result, x);
    mpfr_exp(result.get(), result.get(), MPFR_RNDN);
    return store(result, scale);
}

Numeric numeric_ln(const Numeric& x) {
    check_logarithm(x.is_zero(), x.sign() < 0);
    if (!x.is_finite()) return x;
    const int scale = scale_for(weight_of_ln(x), x.scale());
    BigFloat result(bits_for(scale));
    load_ln(result, x);
    return store(result, scale);
}

Numeric numeric_log(const Numeric& base, const Numeric& x) {
    if (base.is_nan() || x.is_nan()) return Numeric(Numeric::Kind::NotANumber);
    check_logarithm(base.is_zero(), base.sign() < 0);
    check_logarithm(x.is_zero(), x.sign() < 0);
    if (!base.is_finite()) return x.is_finite() ? Numeric() : Numeric(Numeric::Kind::NotANumber);
    if (!x.is_finite()) return x;
    if (base.compare(Numeric(1)) == 0) throw_division_by_zero();
    const int scale = scale_for(weight_of_ln(x) - weight_of_ln(base), std::max(base.scale(), x.scale()));
    BigFloat result(bits_for(scale + 2 * base.scale()));
    BigFloat divisor(mpfr_get_prec(result.get()));
    load_ln(result, x);
    load_ln(divisor, base);
    mpfr_div(result.get(), result.get(), divisor.get(), MPFR_RNDN);
    return store(result, scale);
}

Numeric numeric_power(const Numeric& base, const Numeric& exponent) {
    if (!base.is_nan() && !exponent.is_nan())
        check_power(base.is_zero() && exponent.sign() < 0, base.sign() < 0 && !exponent.is_whole());
    if (!base.is_finite() || !exponent.is_finite())
        return limit_value(std::pow(stand_in(base), stand_in(exponent)));
    const bool small_whole = exponent.is_whole() && exponent.abs().compare(Numeric(INT32_MAX)) <= 0;
    if (base.is_zero())
        return Numeric(exponent.is_zero() ? 1 : 0).rounded(small_whole ? scale_for(0, base.scale()) : 16);

    const double ln = estimate_ln(base.abs(), exponent);
    if (ln >= (small_whole ? Numeric::kMaxWholeDigits * std::numbers::ln10 : kLargestExponent))
        throw_numeric_overflow();
    const auto weight = static_cast<int>(std::max(ln, -kLargestExponent) * std::numbers::log10e);
    const int scale = small_whole ? scale_for(0, base.scale())
                                  : scale_for(weight, std::max(base.scale(), exponent.scale()));
    if (ln <= -kLargestExponent) return Numeric(0, scale);
    if (small_whole) {
        const Word power = exponent.to_integer(TypeId::Integer);
        if (std::abs(power) * std::max(digits_of(base), base.scale()) < 10'000)
            return whole_power(base, static_cast<int>(power), scale);
    }
    BigFloat result(bits_for(weight + scale + digits_of(exponent)));
    BigFloat power(mpfr_get_prec(result.get()) + bits_for(digits_of(exponent)));
    load(result, base);
    load(power, exponent);
    mpfr_pow(result.get(), result.get(), power.get(), MPFR_RNDN);
    return store(result, scale);
}

}  // namespace tideline::expr
