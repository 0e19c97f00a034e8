#include "core/values/copy_text.h"

#include "core/error.h"
#include "core/values/ascii.h"

namespace tideline::copy_text {
namespace {

/// The letters that stand for the characters from backspace to carriage return.
constexpr std::string_view kControlLetters = "btnvfr";

char take_escaped_number(std::string_view& rest, int base, int most_digits) {
    int value = 0;
    for (; most_digits > 0 && !rest.empty(); --most_digits, rest.remove_prefix(1)) {
        const int digit = ascii::hex_value(rest[0]);
        if (digit < 0 || digit >= base) break;
        value = value * base + digit;
    }
    return static_cast<char>(value);
}

/// What follows a backslash.
char take_escaped_character(std::string_view& rest) {
    const char c = rest[0];
    if (c >= '0' && c <= '7') return take_escaped_number(rest, 8, 3);
    if (c == '.') throw Error(sqlstate::kBadCopyFormat, "end-of-copy marker is not alone on its line");
    rest.remove_prefix(1);
    if (c == 'x' && !rest.empty() && ascii::hex_value(rest[0]) >= 0) return take_escaped_number(rest, 16, 2);
    const std::size_t control = kControlLetters.find(c);
    return control == std::string_view::npos ? c : static_cast<char>('\b' + control);
}

}  // namespace

void append_escaped(std::string_view text, char delimiter, std::string& out) {
    for (const char c : text) {
        const bool is_control = c >= '\b' && c <= '\r';
        if (is_control || c == '\\' || c == delimiter) out += '\\';
        out += is_control ? kControlLetters[c - '\b'] : c;
    }
}

void take_field(std::string_view& rest, char delimiter, std::string& out) {
    while (true) {
        out += ascii::take_while(rest, [&](char c) { return c != delimiter && c != '\\'; });
        if (!ascii::take(rest, '\\') || rest.empty()) return;
        out += take_escaped_character(rest);
    }
}

}  // namespace tideline::copy_text
