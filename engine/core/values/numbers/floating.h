// Both floating-point types. A real is held as the double that equals it.
#pragma once

#include <bit>
#include <cmath>
#include <limits>

#include "core/type.h"
#include "core/value.h"

namespace tideline {

inline constexpr double kNotANumber = std::numeric_limits<double>::quiet_NaN();
inline constexpr double kInfinity = std::numeric_limits<double>::infinity();

inline double to_double(Word word) {
    return std::bit_cast<double>(word);
}

/// Every NaN becomes the same one.
inline Word to_word(double value) {
    return std::bit_cast<Word>(std::isnan(value) ? kNotANumber : value);
}

/// An integer that sorts as SQL sorts floats: -0 with 0, and NaN above infinity.
inline Word float_rank(Word bits) {
    return bits < 0 ? std::numeric_limits<Word>::min() - bits : bits;
}

[[noreturn]] void throw_float_overflow();
[[noreturn]] void throw_float_underflow();

/// The nearest real. Throws if that loses the value altogether.
double narrow_to_real(double value);

/// The shortest text that reads back as the same value.
std::string format_float(TypeId width, double value);
double parse_float(TypeId width, std::string_view text);

}  // namespace tideline
