// UTF-8 text as a terminal shows it.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace tideline::cli {

/// Spells out control characters, which would break a line or command the terminal.
std::string printable(std::string_view text);
/// The same, but line ends stay.
std::string printable_lines(std::string_view text);

/// How many columns the text takes.
std::size_t display_width(std::string_view text);
/// Cuts it short with an ellipsis, if it takes more columns than this.
std::string clipped(std::string_view text, std::size_t width);

struct ScreenSize {
    std::size_t width = 80;
    std::size_t height = 24;
};

/// Nothing unless the descriptor is a terminal that can move its cursor.
std::optional<ScreenSize> screen_size(int descriptor);

}  // namespace tideline::cli
