// Text as characters. Within the engine all text is valid UTF-8, without NUL, but everything here
// tolerates malformed bytes, which `find_invalid` and `validate` detect.
#pragma once

#include <string>
#include <string_view>

namespace tideline::utf8 {

constexpr bool is_continuation(char byte) {
    return (static_cast<unsigned char>(byte) & 0xC0) == 0x80;
}

/// The offset of the first byte that is NUL or starts no valid character; `npos` if there is none.
std::size_t find_invalid(std::string_view text);
/// Throws if there is such a byte.
void validate(std::string_view text);

std::size_t length(std::string_view text);
/// The first `count` characters, or all if there are fewer.
std::string_view prefix(std::string_view text, std::size_t count);
/// The longest prefix of at most `bytes` that ends with a whole character.
std::string_view clip(std::string_view text, std::size_t bytes);
/// Removes the first character, and returns it.
std::string_view take(std::string_view& text);

char32_t code_point(std::string_view character);
void append(std::string& text, char32_t code_point);

/// Unicode's simple case mappings, which go one character at a time.
std::string to_lower(std::string_view text);
std::string to_upper(std::string_view text);
bool is_alphanumeric(char32_t code_point);

}  // namespace tideline::utf8
