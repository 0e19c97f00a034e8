// Mathematical functions of numerics.
#include "core/values/numbers/big_int_gmp.h"
#include "expr/library.h"
#include "expr/lift.h"
#include "expr/scalars/math_errors.h"
#include "expr/scalars/numeric_powers.h"

namespace tideline::expr {
namespace {

template <Numeric::Rounding Way>
Numeric round_whole(const Numeric& x) {
    return x.rounded(0, Way);
}

template <Numeric::Rounding Way>
Numeric round_to(const Numeric& x, int scale) {
    return x.rounded(scale, Way);
}

std::optional<int> scale_of(const Numeric& x) {
    return x.is_finite() ? std::optional(x.scale()) : std::nullopt;
}

template <void (*Combine)(mpz_ptr, mpz_srcptr, mpz_srcptr)>
Numeric combine_factors(const Numeric& a, const Numeric& b) {
    if (!a.is_finite() || !b.is_finite()) return Numeric(Numeric::Kind::NotANumber);
    const int scale = std::max(a.scale(), b.scale());
    mpz_class result;
    Combine(result.get_mpz_t(), to_mpz(a.rounded(scale).coefficient()).get_mpz_t(),
            to_mpz(b.rounded(scale).coefficient()).get_mpz_t());
    return Numeric(from_mpz(std::move(result)), scale);
}

Numeric factorial_of(Word n) {
    constexpr Word kLargest = 32'177;
    if (n < 0) throw Error(sqlstate::kNumericOutOfRange, "factorial of a negative number is undefined");
    if (n > kLargest) throw_numeric_overflow();
    return Numeric(from_mpz(mpz_class::factorial(n)));
}

Word numeric_bucket(const Numeric& x, const Numeric& low, const Numeric& high, Word count) {
    const int direction = high.compare(low);
    check_buckets(count, x.is_nan() || low.is_nan() || high.is_nan(), !low.is_finite() || !high.is_finite(),
                  direction == 0);
    if (x.compare(low) * direction < 0) return 0;
    if (x.compare(high) * direction >= 0) return checked_integer(TypeId::Integer, count + 1);
    return ((x - low) * Numeric(count))
               .divided(high - low, 0, Numeric::Rounding::Down)
               .to_integer(TypeId::Integer) +
           1;
}

}  // namespace

void add_numeric_math(Registry& r) {
    using enum Numeric::Rounding;
    using N = const Numeric&;
    r.total("round(numeric) -> numeric", lift<round_whole<Nearest>>(),
            "Rounds, to so many decimal places if given; halves go away from zero.");
    r.total("round(numeric, int4) -> numeric", lift<round_to<Nearest>>());
    r.total("trunc(numeric) -> numeric", lift<round_whole<TowardsZero>>(), "Drops the fraction.");
    r.total("trunc(numeric, int4) -> numeric", lift<round_to<TowardsZero>>(),
            "Drops the digits past so many decimal places.");
    r.total("floor(numeric) -> numeric", lift<round_whole<Down>>(), "Rounds down.");
    for (const std::string name : {"ceil", "ceiling"})
        r.total(name + "(numeric) -> numeric", lift<round_whole<Up>>(), "Rounds up.");
    r.total("sign(numeric) -> numeric", lift([](N x) { return x.is_nan() ? x : Numeric(x.sign()); }),
            "-1, 0 or 1.");
    r.partial("div(numeric, numeric) -> numeric", lift([](N a, N b) { return a.divided(b, 0, TowardsZero); }),
              "The whole part of the quotient.");
    r.total("scale(numeric) -> int4", lift<scale_of>(), "The number of decimal places.");
    r.total("min_scale(numeric) -> int4", lift([](N x) { return scale_of(x.trimmed()); }),
            "The decimal places that the value needs.");
    r.total("trim_scale(numeric) -> numeric", lift([](N x) { return x.trimmed(); }),
            "Drops trailing zeros from the fraction.");
    r.partial("sqrt(numeric) -> numeric", lift<numeric_sqrt>(), "The square root.");
    for (const std::string name : {"power", "pow", "^"})
        r.partial(name + "(numeric, numeric) -> numeric", lift<numeric_power>(), "Raises to a power.");
    r.partial("exp(numeric) -> numeric", lift<numeric_exp>(), "Raises e to a power.");
    r.partial("ln(numeric) -> numeric", lift<numeric_ln>(), "The natural logarithm.");
    for (const std::string name : {"log", "log10"}) {
        r.partial(name + "(numeric) -> numeric", lift([](N x) { return numeric_log(Numeric(10), x); }),
                  "The logarithm to base 10.");
    }
    r.partial("log(numeric, numeric) -> numeric", lift<numeric_log>(),
              "The logarithm of the second, to the base of the first.");
    r.partial("width_bucket(numeric, numeric, numeric, int4) -> int4", lift<numeric_bucket>(),
              "Which of so many equal buckets between two bounds holds the value.");
    r.partial("gcd(numeric, numeric) -> numeric", lift<combine_factors<mpz_gcd>>(),
              "The greatest common divisor.");
    r.partial("lcm(numeric, numeric) -> numeric", lift<combine_factors<mpz_lcm>>(),
              "The least common multiple.");
    r.partial("factorial(int8) -> numeric", lift<factorial_of>(),
              "The product of the whole numbers up to this one.");
}

}  // namespace tideline::expr
