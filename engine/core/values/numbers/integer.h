// Integers of every width, and booleans. All are held in a sign-extended word.
#pragma once

#include "core/type.h"
#include "core/value.h"

namespace tideline {

using Int128 = __int128;
using UInt128 = unsigned __int128;

[[noreturn]] void throw_integer_overflow(TypeId width);

constexpr bool fits_integer(TypeId width, Word value) {
    if (width == TypeId::SmallInt) return value == static_cast<std::int16_t>(value);
    return width != TypeId::Integer || value == static_cast<std::int32_t>(value);
}

constexpr bool fits_word(Int128 value) {
    return value == static_cast<Word>(value);
}

inline Word checked_integer(TypeId width, Word value) {
    if (!fits_integer(width, value)) throw_integer_overflow(width);
    return value;
}

/// Rounds down, where `/` rounds towards zero. The divisor must be positive.
template <class Integer>
constexpr Integer floor_divide(Integer value, std::type_identity_t<Integer> divisor) {
    return value / divisor - (value % divisor < 0 ? 1 : 0);
}

constexpr Word floor_modulo(Word value, Word divisor) {
    return (value % divisor + divisor) % divisor;
}

Word parse_integer(TypeId width, std::string_view text);
bool parse_boolean(std::string_view text);

}  // namespace tideline
