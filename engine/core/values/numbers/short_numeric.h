// The quick way with the numerics that nearly all data holds: 18 digits or so, read straight from their
// bytes.
#pragma once

#include "core/values/numbers/numeric.h"

namespace tideline {

/// Any two can be brought to one scale and added, or multiplied, within 128 bits.
struct ShortNumeric {
    static constexpr int kMaxScale = 18;

    static bool is_encoded_by(std::string_view bytes) {
        return bytes.size() == Numeric::kShortSize && ShortNumeric(bytes).scale <= kMaxScale;
    }

    explicit ShortNumeric(std::string_view bytes) {
        std::memcpy(&scale, bytes.data(), sizeof scale);
        std::memcpy(&coefficient, bytes.data() + sizeof scale, sizeof coefficient);
    }

    /// The coefficient at the greater of the two scales.
    Int128 aligned_with(const ShortNumeric& other) const {
        Word factor = 1;
        for (int places = scale; places < other.scale; ++places) factor *= 10;
        return Int128{coefficient} * factor;
    }

    Word coefficient = 0;
    std::uint16_t scale = 0;
};

inline int compare_encoded_numerics(std::string_view a, std::string_view b) {
    if (!ShortNumeric::is_encoded_by(a) || !ShortNumeric::is_encoded_by(b))
        return Numeric::decode(a).compare(Numeric::decode(b));
    const Int128 x = ShortNumeric(a).aligned_with(ShortNumeric(b));
    const Int128 y = ShortNumeric(b).aligned_with(ShortNumeric(a));
    return (x > y) - (x < y);
}

}  // namespace tideline
