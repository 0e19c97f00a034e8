// Numbers that take fewer bytes the nearer they are to zero, as Avro and the workspace file both have them:
// the sign goes to the lowest bit, and the result is written seven bits at a time, lowest first.
#pragma once

#include <optional>

#include "core/value.h"

namespace tideline::zigzag {

/// The most bytes that a number takes.
inline constexpr std::size_t kLongest = 10;

inline void append(Word number, std::string& out) {
    auto bits = static_cast<std::uint64_t>(number) << 1 ^ static_cast<std::uint64_t>(number >> 63);
    for (; bits >= 0x80; bits >>= 7) out += static_cast<char>(bits | 0x80);
    out += static_cast<char>(bits);
}

/// Their length, and then the bytes.
inline void append_bytes(std::string_view bytes, std::string& out) {
    append(std::ssize(bytes), out);
    out += bytes;
}

/// Removes a number from the front. It leaves `bytes` alone if they end first, or it has over 64 bits.
inline std::optional<Word> take(std::string_view& bytes) {
    std::uint64_t bits = 0;
    for (std::size_t i = 0; i < bytes.size(); ++i) {
        const auto byte = static_cast<std::uint8_t>(bytes[i]);
        if (i == kLongest - 1 && byte > 1) break;
        bits |= std::uint64_t{byte & 0x7FU} << (7 * i);
        if (byte >= 0x80) continue;
        bytes.remove_prefix(i + 1);
        return static_cast<Word>(bits >> 1 ^ (0 - (bits & 1)));
    }
    return {};
}

}  // namespace tideline::zigzag
