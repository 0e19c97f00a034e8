// Copying and comparing runs of bytes. Most are so short that a call to libc would cost more than the work.
#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>

namespace tideline {

template <class Piece>
Piece load_bytes(std::string_view from, std::size_t offset) {
    Piece piece;
    std::memcpy(&piece, &from[offset], sizeof piece);
    return piece;
}

/// Gives the end of the copy. Two pieces that overlap cover every length from one piece to two.
[[gnu::always_inline]] inline char* copy_bytes(std::string_view from, char* to) {
    const std::size_t size = from.size();
    const auto copy_ends = [&](std::size_t piece) __attribute__((always_inline)) {
        std::memcpy(to, from.data(), piece);
        std::memcpy(to + size - piece, from.data() + size - piece, piece);
    };
    if (size > 32) {
        std::memcpy(to, from.data(), size);
    } else if (size > 16) {
        copy_ends(16);
    } else if (size >= 8) {
        copy_ends(8);
    } else if (size >= 4) {
        copy_ends(4);
    } else if (size > 0) {
        to[size / 2] = from[size / 2];
        copy_ends(1);
    }
    return to + size;
}

[[gnu::always_inline]] inline bool equal_bytes(std::string_view a, std::string_view b) {
    const std::size_t size = a.size();
    if (size != b.size()) return false;
    const auto equal_ends = [&]<class Piece>(Piece) {
        const std::size_t last = size - sizeof(Piece);
        return ((load_bytes<Piece>(a, 0) ^ load_bytes<Piece>(b, 0)) |
                (load_bytes<Piece>(a, last) ^ load_bytes<Piece>(b, last))) == 0;
    };
    if (size > 16) return a == b;
    if (size >= 8) return equal_ends(std::uint64_t{});
    if (size >= 4) return equal_ends(std::uint32_t{});
    return size == 0 || (a[size / 2] == b[size / 2] && equal_ends(char{}));
}

}  // namespace tideline
