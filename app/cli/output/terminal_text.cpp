#include "output/terminal_text.h"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <utf8proc.h>

#include <cstdlib>

namespace tideline::cli {

namespace {

struct Character {
    utf8proc_int32_t code = 0;
    std::size_t bytes = 1;
    std::size_t width = 1;
};

/// A byte that is not UTF-8 counts as a character, as it does on screen.
Character first_character(std::string_view text) {
    utf8proc_int32_t code = 0;
    const auto length =
        utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &code);
    if (length <= 0) return {static_cast<unsigned char>(text.front())};
    return {code, static_cast<std::size_t>(length), static_cast<std::size_t>(utf8proc_charwidth(code))};
}

}  // namespace

std::string printable(std::string_view text) {
    std::string result;
    while (!text.empty()) {
        const auto [code, bytes, width] = first_character(text);
        switch (code) {
            case '\n': result += "\\n"; break;
            case '\r': result += "\\r"; break;
            case '\t': result += "\\t"; break;
            default:
                if (utf8proc_category(code) == UTF8PROC_CATEGORY_CC)
                    result += fmt::format("\\x{:02X}", code);
                else
                    result += text.substr(0, bytes);
        }
        text.remove_prefix(bytes);
    }
    return result;
}

std::string printable_lines(std::string_view text) {
    std::string result;
    for (std::size_t end = 0; (end = text.find('\n')) != std::string_view::npos; text.remove_prefix(end + 1))
        result += printable(text.substr(0, end)) + '\n';
    return result + printable(text);
}

std::size_t display_width(std::string_view text) {
    std::size_t width = 0;
    while (!text.empty()) {
        const Character character = first_character(text);
        width += character.width;
        text.remove_prefix(character.bytes);
    }
    return width;
}

std::string clipped(std::string_view text, std::size_t width) {
    if (display_width(text) <= width) return std::string(text);
    std::size_t kept = 0;
    for (std::size_t used = 1; kept < text.size();) {
        const Character character = first_character(text.substr(kept));
        used += character.width;
        if (used > width) break;
        kept += character.bytes;
    }
    return std::string(text.substr(0, kept)) + "…";
}

std::optional<ScreenSize> screen_size(int descriptor) {
    const char* kind = std::getenv("TERM");
    winsize size{};
    if (kind == nullptr || std::string_view(kind) == "dumb" || ioctl(descriptor, TIOCGWINSZ, &size) != 0)
        return std::nullopt;
    return size.ws_col > 0 && size.ws_row > 0 ? ScreenSize{size.ws_col, size.ws_row} : ScreenSize();
}

}  // namespace tideline::cli
