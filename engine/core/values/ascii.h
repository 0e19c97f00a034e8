// The few character classes that input syntax is made of. None depends on the process's locale.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>

namespace tideline::ascii {

constexpr bool is_ascii(char c) {
    return static_cast<unsigned char>(c) < 0x80;
}
constexpr bool is_digit(char c) {
    return c >= '0' && c <= '9';
}
constexpr bool is_upper(char c) {
    return c >= 'A' && c <= 'Z';
}
constexpr bool is_lower(char c) {
    return c >= 'a' && c <= 'z';
}
constexpr bool is_letter(char c) {
    return is_upper(c) || is_lower(c);
}
constexpr bool is_space(char c) {
    return c == ' ' || (c >= '\t' && c <= '\r');
}
/// Those that SQL's operators are made of.
constexpr bool is_operator(char c) {
    return std::string_view("+-*/<>=~!@#%^&|`?").find(c) != std::string_view::npos;
}
constexpr char to_lower(char c) {
    return is_upper(c) ? static_cast<char>(c - 'A' + 'a') : c;
}
constexpr char to_upper(char c) {
    return is_lower(c) ? static_cast<char>(c - 'a' + 'A') : c;
}

/// -1 for anything but a hexadecimal digit.
constexpr int hex_value(char c) {
    if (is_digit(c)) return c - '0';
    return to_lower(c) >= 'a' && to_lower(c) <= 'f' ? to_lower(c) - 'a' + 10 : -1;
}

inline std::string lowered(std::string_view text) {
    std::string result(text);
    for (char& c : result) c = to_lower(c);
    return result;
}

inline std::string uppered(std::string_view text) {
    std::string result(text);
    for (char& c : result) c = to_upper(c);
    return result;
}

constexpr bool equal_ignoring_case(std::string_view a, std::string_view b) {
    return std::ranges::equal(a, b, {}, to_lower, to_lower);
}

/// Removes the leading characters that `belong`, and returns them.
template <class Test>
constexpr std::string_view take_while(std::string_view& text, Test belong) {
    std::size_t length = 0;
    while (length < text.size() && belong(text[length])) ++length;
    const std::string_view taken = text.substr(0, length);
    text.remove_prefix(length);
    return taken;
}

/// Removes the first character if it is `expected`.
constexpr bool take(std::string_view& text, char expected) {
    if (!text.starts_with(expected)) return false;
    text.remove_prefix(1);
    return true;
}

/// Removes a leading sign, and says whether it was a minus.
constexpr bool take_sign(std::string_view& text) {
    return !take(text, '+') && take(text, '-');
}

constexpr std::string_view trimmed(std::string_view text) {
    take_while(text, is_space);
    while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
    return text;
}

/// The value of a run of digits. It saturates far above any field's range, and far below overflow.
constexpr std::int64_t saturating_value(std::string_view digits) {
    constexpr std::int64_t kCeiling = 100'000'000'000'000;
    std::int64_t value = 0;
    for (const char digit : digits) value = std::min(value * 10 + (digit - '0'), kCeiling);
    return value;
}

}  // namespace tideline::ascii
