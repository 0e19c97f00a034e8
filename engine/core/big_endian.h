// Integers with their highest byte first, as PostgreSQL's protocols and Confluent's framing have them.
#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace tideline::big_endian {

/// From the first of the `bytes`, of which there must be enough.
template <std::integral Integer>
Integer load(std::string_view bytes) {
    std::uint64_t value = 0;
    for (const char byte : bytes.substr(0, sizeof(Integer)))
        value = value << 8 | static_cast<unsigned char>(byte);
    return static_cast<Integer>(value);
}

template <std::integral Integer>
void append(Integer value, std::string& out) {
    for (int shift = 8 * (sizeof(Integer) - 1); shift >= 0; shift -= 8)
        out += static_cast<char>(value >> shift);
}

/// Takes the fields of a message in turn. Rather than read past the end, it throws what `Malformed` gives.
template <auto Malformed>
class Reader {
public:
    explicit Reader(std::string_view bytes) : rest_(bytes) {}

    template <std::integral Integer>
    Integer integer() {
        return load<Integer>(bytes(sizeof(Integer)));
    }

    std::string_view bytes(std::size_t count) {
        if (count > rest_.size()) throw Malformed();
        const std::string_view taken = rest_.substr(0, count);
        rest_.remove_prefix(count);
        return taken;
    }

    /// One that ends with a NUL.
    std::string_view string() {
        const std::string_view text = bytes(rest_.find('\0'));
        rest_.remove_prefix(1);
        return text;
    }

    /// A length and that many bytes; nothing for NULL.
    std::optional<std::string_view> counted() {
        const auto length = integer<std::int32_t>();
        if (length == -1) return std::nullopt;
        return bytes(static_cast<std::uint32_t>(length));
    }

    std::string_view rest() { return bytes(rest_.size()); }
    void expect_end() const {
        if (!rest_.empty()) throw Malformed();
    }

private:
    std::string_view rest_;
};

}  // namespace tideline::big_endian
