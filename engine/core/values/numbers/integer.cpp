#include "core/values/numbers/integer.h"

#include <charconv>

#include "core/values/ascii.h"
#include "core/values/failures.h"

namespace tideline {

void throw_integer_overflow(TypeId width) {
    throw Error(sqlstate::kNumericOutOfRange, "{} out of range", Type(width).name());
}

Word parse_integer(TypeId width, std::string_view text) {
    std::string_view digits = ascii::trimmed(text);
    if (digits.size() > 1 && ascii::is_digit(digits[1])) ascii::take(digits, '+');
    Word value = 0;
    const auto [end, problem] = std::from_chars(digits.begin(), digits.end(), value);
    if (problem == std::errc::result_out_of_range || !fits_integer(width, value)) {
        throw Error(sqlstate::kNumericOutOfRange, "value \"{}\" is out of range for type {}", text,
                    Type(width).name());
    }
    if (problem != std::errc() || end != digits.end()) throw invalid_input(Type(width).name(), text);
    return value;
}

bool parse_boolean(std::string_view text) {
    const std::string word = ascii::lowered(ascii::trimmed(text));
    const auto abbreviates = [&](std::string_view full) { return !word.empty() && full.starts_with(word); };
    if (abbreviates("true") || abbreviates("yes") || word == "on" || word == "1") return true;
    if (abbreviates("false") || abbreviates("no") || word == "of" || word == "off" || word == "0")
        return false;
    throw invalid_input("boolean", text);
}

}  // namespace tideline
