// Quick readers for the spellings that fill most files. What they decline is left to the general parsers.
#pragma once

#include <bit>
#include <chrono>
#include <optional>

#include "core/rows/column.h"
#include "core/values/ascii.h"
#include "core/values/times/calendar.h"

namespace tideline {

inline std::string_view take_digits(std::string_view& text) {
    return ascii::take_while(text, ascii::is_digit);
}

struct PlainDecimal {
    Word coefficient = 0;
    std::uint16_t scale = 0;
};

/// One to eight characters: digits, and at most one point, which is not last. They are read all at once,
/// since the end of a loop over them could not be guessed.
[[gnu::always_inline]] inline std::optional<PlainDecimal> read_few_digits(std::string_view text) {
    static_assert(std::endian::native == std::endian::little);
    constexpr std::uint64_t kOnes = 0x0101010101010101;
    const std::size_t size = text.size();
    // Each byte becomes a digit's value, with the last in the highest byte, and zeros before the first.
    const auto placed = [&]<class Piece>(Piece, std::size_t at) {
        return std::uint64_t{static_cast<Piece>(load_bytes<Piece>(text, at) ^ kOnes * '0')}
               << 8 * (8 - size + at);
    };
    std::uint64_t digits = size >= 4 ? placed(std::uint32_t{}, 0) | placed(std::uint32_t{}, size - 4)
                                     : placed(std::uint8_t{}, 0) | placed(std::uint8_t{}, size / 2) |
                                           placed(std::uint8_t{}, size - 1);
    std::uint16_t scale = 0;
    if (const std::uint64_t others = ((digits + kOnes * (128 - 10)) | digits) & kOnes * 128; others != 0) {
        scale = static_cast<std::uint16_t>(std::countl_zero(others) / 8);
        if (!std::has_single_bit(others) || scale == 0 || text[size - 1 - scale] != '.') return std::nullopt;
        const std::uint64_t through_point = others * 2 - 1;
        digits = (digits & ~through_point) | (digits << 8 & through_point);
    }
    digits = (digits * 10 + (digits >> 8)) & 0x00ff00ff00ff00ff;
    digits = (digits * 100 + (digits >> 16)) & 0x0000ffff0000ffff;
    return PlainDecimal{static_cast<std::uint32_t>(digits * 10'000 + (digits >> 32)), scale};
}

/// The same for any number of them that a word can hold.
inline std::optional<PlainDecimal> read_many_digits(std::string_view text) {
    PlainDecimal number;
    for (std::size_t i = 0; i < text.size(); ++i) {
        if (ascii::is_digit(text[i])) {
            number.coefficient = number.coefficient * 10 + (text[i] - '0');
        } else if (text[i] == '.' && number.scale == 0 && i + 1 < text.size()) {
            number.scale = static_cast<std::uint16_t>(text.size() - i - 1);
        } else {
            return std::nullopt;
        }
    }
    return number;
}

/// As `-12` or `0.50`, in at most 15 characters, which a double holds exactly. Never `007` or `-0`.
[[gnu::always_inline]] inline std::optional<PlainDecimal> read_plain_decimal(std::string_view text) {
    constexpr std::size_t kLongest = 15;
    if (text.size() > kLongest) return std::nullopt;
    const bool is_negative = ascii::take(text, '-');
    if (text.empty() || text[0] == '.' || (text[0] == '0' && text.size() > 1 && text[1] != '.'))
        return std::nullopt;
    const std::optional<PlainDecimal> number =
        text.size() <= 8 ? read_few_digits(text) : read_many_digits(text);
    if (!number || (is_negative && number->coefficient == 0)) return std::nullopt;
    return PlainDecimal{is_negative ? -number->coefficient : number->coefficient, number->scale};
}

struct PlainTime {
    std::chrono::year_month_day date;
    std::optional<Word> micros;  ///< Of the day.
};

/// `2024-02-29`, and perhaps ` 13:05:00` or `T13:05:00`.
[[gnu::always_inline]] inline std::optional<PlainTime> read_plain_time(std::string_view text) {
    if ((text.size() != 10 && text.size() != 19) || text[4] != '-' || text[7] != '-') return std::nullopt;
    bool is_valid = true;
    const auto pair_at = [&](std::size_t at) {
        is_valid &= ascii::is_digit(text[at]) && ascii::is_digit(text[at + 1]);
        return (text[at] - '0') * 10 + (text[at + 1] - '0');
    };
    const std::chrono::year year(pair_at(0) * 100 + pair_at(2));
    const std::chrono::year_month_day date = year / pair_at(5) / pair_at(8);
    if (!is_valid || year == std::chrono::year(0) || !date.ok()) return std::nullopt;
    if (text.size() == 10) return PlainTime{date};
    if ((text[10] != ' ' && text[10] != 'T') || text[13] != ':' || text[16] != ':') return std::nullopt;
    const Word hour = pair_at(11);
    const Word minute = pair_at(14);
    const Word second = pair_at(17);
    if (!is_valid || hour > 23 || minute > 59 || second > 59) return std::nullopt;
    return PlainTime{date, ((hour * 60 + minute) * 60 + second) * 1'000'000};
}

/// False, having added nothing, unless the text is plainly a value of the type.
bool push_if_plain(const Type& type, std::string_view text, Column& out);

}  // namespace tideline
