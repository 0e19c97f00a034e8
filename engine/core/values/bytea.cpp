#include "core/values/bytea.h"

#include <absl/strings/escaping.h>

#include "core/values/ascii.h"
#include "core/values/failures.h"
#include "core/values/utf8.h"

namespace tideline {
namespace {

int take_hex_digit(std::string_view& text) {
    if (text.empty())
        throw Error(sqlstate::kInvalidParameterValue, "invalid hexadecimal data: odd number of digits");
    const std::string_view digit = utf8::take(text);
    const int value = ascii::hex_value(digit.front());
    if (value < 0) throw Error(sqlstate::kInvalidParameterValue, "invalid hexadecimal digit: \"{}\"", digit);
    return value;
}

}  // namespace

std::string to_hex(std::string_view bytes) {
    return absl::BytesToHexString({bytes.data(), bytes.size()});
}

std::string from_hex(std::string_view text) {
    std::string bytes;
    for (text = ascii::trimmed(text); !text.empty(); ascii::take_while(text, ascii::is_space)) {
        const int high = take_hex_digit(text);
        bytes += static_cast<char>(high * 16 + take_hex_digit(text));
    }
    return bytes;
}

std::string from_octal_escapes(std::string_view text) {
    std::string bytes;
    while (true) {
        bytes += ascii::take_while(text, [](char c) { return c != '\\'; });
        if (!ascii::take(text, '\\')) return bytes;
        if (ascii::take(text, '\\')) {
            bytes += '\\';
            continue;
        }
        const std::string_view digits = text.substr(0, 3);
        if (digits.size() < 3 || digits.find_first_not_of("01234567") != std::string_view::npos ||
            digits[0] > '3') {
            throw Error(sqlstate::kInvalidTextRepresentation, "invalid input syntax for type bytea");
        }
        bytes += static_cast<char>((digits[0] - '0') * 64 + (digits[1] - '0') * 8 + (digits[2] - '0'));
        text.remove_prefix(3);
    }
}

std::string format_bytea(std::string_view bytes) {
    return "\\x" + to_hex(bytes);
}

std::string parse_bytea(std::string_view text) {
    return text.starts_with("\\x") ? from_hex(text.substr(2)) : from_octal_escapes(text);
}

std::string format_uuid(std::string_view bytes) {
    std::string text = to_hex(bytes);
    for (const std::size_t place : {20, 16, 12, 8}) text.insert(place, 1, '-');
    return text;
}

std::string parse_uuid(std::string_view text) {
    constexpr std::size_t kSize = 16;
    std::string_view rest = text;
    const bool braced = ascii::take(rest, '{');
    std::string bytes;
    while (bytes.size() < kSize && rest.size() >= 2 && ascii::hex_value(rest[0]) >= 0 &&
           ascii::hex_value(rest[1]) >= 0) {
        bytes += from_hex(rest.substr(0, 2));
        rest.remove_prefix(2);
        if (bytes.size() % 2 == 0 && bytes.size() < kSize) ascii::take(rest, '-');
    }
    if (bytes.size() < kSize || rest != (braced ? "}" : "")) throw invalid_input("uuid", text);
    return bytes;
}

}  // namespace tideline
