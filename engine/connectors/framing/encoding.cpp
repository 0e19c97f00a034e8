#include "connectors/framing/encoding.h"

#include <algorithm>
#include <utility>

#include "core/values/utf8.h"

namespace tideline::connectors {

namespace {

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
constexpr char kUndecodable = '\xFF';
/// Bytes 0x80 to 0x9F, where Windows-1252 differs from Latin-1. It leaves five undefined.
constexpr std::u16string_view kWindowsCharacters = u"€?‚ƒ„…†‡ˆ‰Š‹Œ?Ž??‘’“”•–—˜™š›œ?žŸ";

void append_windows_character(std::string& text, unsigned char byte) {
    if (byte < 0x80 || byte >= 0xA0) {
        utf8::append(text, byte);
    } else if (kWindowsCharacters[byte - 0x80] == u'?') {
        text += kUndecodable;
    } else {
        utf8::append(text, kWindowsCharacters[byte - 0x80]);
    }
}

}  // namespace

std::optional<Encoding> detect_encoding(std::string_view bytes, bool start_of_file) {
    if (start_of_file) {
        if (bytes.starts_with("\xFF\xFE")) return Encoding::Utf16Le;
        if (bytes.starts_with("\xFE\xFF")) return Encoding::Utf16Be;
        if (bytes.size() >= 4 && bytes[0] != 0 && bytes[1] == 0 && bytes[3] == 0) return Encoding::Utf16Le;
        if (bytes.size() >= 4 && bytes[1] != 0 && bytes[0] == 0 && bytes[2] == 0) return Encoding::Utf16Be;
    }
    std::optional<Encoding> verdict;
    // The last bytes may be a character that the end of the piece cut short; before a line end they cannot.
    const std::size_t whole =
        std::max(bytes.find_last_of("\r\n") + 1, bytes.size() - std::min<std::size_t>(bytes.size(), 3));
    for (std::size_t at = 0; at < bytes.size(); ++at) {
        if (static_cast<unsigned char>(bytes[at]) < 0x80) continue;
        // Other encodings hardly ever spell a UTF-8 character by chance.
        if (utf8::find_invalid(bytes.substr(at, 4)) > 0) return Encoding::Utf8;
        if (at < whole && (at >= 3 || start_of_file)) verdict = Encoding::Windows1252;
    }
    return verdict;
}

std::string_view Transcoder::convert(std::string_view bytes, bool last) {
    pending_ += bytes;
    text_.clear();
    if (encoding_ == Encoding::Utf8) {
        if (at_start_ && !last && kByteOrderMark.starts_with(pending_)) return {};
        std::swap(text_, pending_);
    } else if (encoding_ == Encoding::Windows1252) {
        for (const char byte : std::exchange(pending_, {})) append_windows_character(text_, byte);
    } else {
        convert_utf16();
        if (last && !std::exchange(pending_, {}).empty()) text_ += kUndecodable;
    }
    const bool marked =
        !text_.empty() && std::exchange(at_start_, false) && text_.starts_with(kByteOrderMark);
    return std::string_view(text_).substr(marked ? kByteOrderMark.size() : 0);
}

void Transcoder::convert_utf16() {
    const auto unit = [&](std::size_t at) -> char32_t {
        const std::size_t high = encoding_ == Encoding::Utf16Le ? 1 : 0;
        return static_cast<unsigned char>(pending_[at + high]) << 8 |
               static_cast<unsigned char>(pending_[at + 1 - high]);
    };
    std::size_t at = 0;
    for (; at + 2 <= pending_.size(); at += 2) {
        const char32_t first = unit(at);
        if (first < 0xD800 || first > 0xDFFF) {
            utf8::append(text_, first);
        } else if (at + 4 > pending_.size()) {
            break;
        } else if (first < 0xDC00 && (unit(at + 2) & 0xFC00) == 0xDC00) {
            at += 2;
            utf8::append(text_, 0x10000 + ((first - 0xD800) << 10) + (unit(at) - 0xDC00));
        } else {
            text_ += kUndecodable;
        }
    }
    pending_.erase(0, at);
}

}  // namespace tideline::connectors
