#include "core/values/numbers/big_int.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>

#include "core/values/numbers/big_int_gmp.h"

namespace tideline {
namespace {

constexpr auto kPowersOfTen = [] {
    std::array<Int128, 39> powers{1};
    for (std::size_t i = 1; i < powers.size(); ++i) powers[i] = powers[i - 1] * 10;
    return powers;
}();

UInt128 magnitude_of(Int128 value) {
    return static_cast<UInt128>(value < 0 ? -value : value);
}

}  // namespace

mpz_class to_mpz(const BigInt& value) {
    if (!value.is_small()) return value.large().value;
    const UInt128 magnitude = magnitude_of(value.small());
    mpz_class result;
    mpz_import(result.get_mpz_t(), 1, -1, sizeof magnitude, 0, 0, &magnitude);
    if (value.small() < 0) result = -result;
    return result;
}

BigInt from_mpz(mpz_class value) {
    if (mpz_sizeinbase(value.get_mpz_t(), 2) > 127) {
        return BigInt(std::make_shared<const BigInt::Large>(BigInt::Large{std::move(value)}));
    }
    Int128 magnitude = 0;
    mpz_export(&magnitude, nullptr, -1, sizeof magnitude, 0, 0, value.get_mpz_t());
    return sgn(value) < 0 ? -magnitude : magnitude;
}

BigInt BigInt::from_digits(std::string_view digits) {
    if (digits.size() >= kPowersOfTen.size()) return from_mpz(mpz_class(std::string(digits), 10));
    Int128 value = 0;
    for (const char digit : digits) value = value * 10 + (digit - '0');
    return value;
}

BigInt BigInt::power_of_ten(int exponent) {
    if (exponent < std::ssize(kPowersOfTen)) return kPowersOfTen[exponent];
    mpz_class power;
    mpz_ui_pow_ui(power.get_mpz_t(), 10, exponent);
    return from_mpz(std::move(power));
}

std::string BigInt::digits() const {
    return is_small() ? fmt::to_string(magnitude_of(small_)) : to_mpz(abs()).get_str();
}

int BigInt::digit_count() const {
    if (is_small())
        return static_cast<int>(std::ranges::upper_bound(kPowersOfTen, abs().small_) - kPowersOfTen.begin());
    const auto at_most = static_cast<int>(mpz_sizeinbase(large_->value.get_mpz_t(), 10));
    return abs().compare(power_of_ten(at_most - 1)) < 0 ? at_most - 1 : at_most;
}

int BigInt::bit_count() const {
    return static_cast<int>(is_small() ? std::bit_width(magnitude_of(small_))
                                       : mpz_sizeinbase(large_->value.get_mpz_t(), 2));
}

BigInt BigInt::operator/(const BigInt& divisor) const {
    return both_small(divisor) ? small_ / divisor.small_ : from_mpz(to_mpz(*this) / to_mpz(divisor));
}

BigInt BigInt::operator%(const BigInt& divisor) const {
    return both_small(divisor) ? small_ % divisor.small_ : from_mpz(to_mpz(*this) % to_mpz(divisor));
}

BigInt BigInt::divide_rounding(const BigInt& divisor) const {
    BigInt quotient = *this / divisor;
    const BigInt remainder = (*this - quotient * divisor).abs();
    if (remainder.compare(divisor.abs() - remainder) < 0) return quotient;
    return quotient + BigInt(sign() * divisor.sign());
}

BigInt BigInt::times_power_of_two(int exponent) const {
    return exponent < 127 ? *this * BigInt(Int128{1} << exponent) : from_mpz(to_mpz(*this) << exponent);
}

int BigInt::large_sign() const {
    return sgn(large_->value);
}

BigInt BigInt::large_sum(const BigInt& other) const {
    return from_mpz(to_mpz(*this) + to_mpz(other));
}

BigInt BigInt::large_difference(const BigInt& other) const {
    return from_mpz(to_mpz(*this) - to_mpz(other));
}

BigInt BigInt::large_product(const BigInt& other) const {
    return from_mpz(to_mpz(*this) * to_mpz(other));
}

}  // namespace tideline
