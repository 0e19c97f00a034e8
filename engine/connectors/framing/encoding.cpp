#include "connectors/framing/encoding.h"

#include <iconv.h>

#include <array>
#include <cerrno>
#include <cstdint>
#include <cstring>
#include <utility>

#include "core/error.h"
#include "core/values/ascii.h"

namespace tideline::connectors {

namespace {

constexpr char kUndecodable = '\xFF';

struct ByteOrderMark {
    std::string_view bytes;
    std::string_view encoding;
};

/// UTF-32's comes before that of UTF-16, which it starts with.
constexpr std::array<ByteOrderMark, 5> kByteOrderMarks{{{"\xEF\xBB\xBF", kUtf8},
                                                        {{"\xFF\xFE\0\0", 4}, "utf-32le"},
                                                        {{"\0\0\xFE\xFF", 4}, "utf-32be"},
                                                        {"\xFF\xFE", "utf-16le"},
                                                        {"\xFE\xFF", "utf-16be"}}};

std::string iconv_name(std::string_view encoding) {
    const std::string name = ascii::lowered(encoding);
    // People mean Windows' Shift JIS. iconv's own would turn each backslash into a yen sign.
    if (name == "shift_jis" || name == "shift-jis" || name == "sjis") return "cp932";
    return name == "latin-1" ? "latin1" : name;
}

/// Null if iconv lacks either.
std::shared_ptr<void> open_converter(std::string_view from, std::string_view to) {
    iconv_t converter = iconv_open(iconv_name(to).c_str(), iconv_name(from).c_str());
    if (reinterpret_cast<std::intptr_t>(converter) == -1) return nullptr;
    return {converter, iconv_close};
}

/// Moves what it can of `bytes` to `text`, and gives the `errno` that stopped it, or zero.
int run_converter(iconv_t converter, std::string_view& bytes, std::string& text) {
    std::array<char, 16 << 10> buffer;
    char* in = const_cast<char*>(bytes.data());
    std::size_t unread = bytes.size();
    int failure = E2BIG;
    while (failure == E2BIG) {
        char* out = buffer.data();
        std::size_t room = buffer.size();
        const bool failed = iconv(converter, &in, &unread, &out, &room) == static_cast<std::size_t>(-1);
        failure = failed ? errno : 0;
        text.append(buffer.data(), out);
    }
    bytes = {in, unread};
    return failure;
}

/// The bytes of a code unit, which are as many as a second line end takes.
std::size_t code_unit_bytes(std::string_view encoding) {
    const std::shared_ptr<void> converter = open_converter(kUtf8, encoding);
    std::string written;
    for (int i = 0; converter && i < 2; ++i) {
        std::string_view line_end = "\n";
        written.clear();
        run_converter(converter.get(), line_end, written);
    }
    return std::max<std::size_t>(written.size(), 1);
}

}  // namespace

bool is_known_encoding(std::string_view name) {
    // To iconv, a name without letters or digits means the locale's, and a slash starts its own options.
    const auto is_significant = [](char c) { return ascii::is_letter(c) || ascii::is_digit(c); };
    return std::ranges::any_of(name, is_significant) && name.find_first_of("/,") == std::string_view::npos &&
           open_converter(name, kUtf8) != nullptr;
}

std::size_t plain_ascii_prefix(std::string_view text) {
    constexpr std::uint64_t kOnes = 0x0101010101010101;
    std::size_t at = 0;
    for (std::uint64_t bytes = 0; at + sizeof bytes <= text.size(); at += sizeof bytes) {
        std::memcpy(&bytes, &text[at], sizeof bytes);
        // A top bit is set here by a byte that is zero, or is not ASCII.
        if ((((bytes - kOnes) | bytes) & (kOnes << 7)) != 0) break;
    }
    return at;
}

std::string_view Transcoder::convert(std::string_view bytes, bool last) {
    if (has_started_ && !converter_) return bytes;
    pending_ += bytes;
    text_.clear();
    if (!has_started_ && !start(last)) return {};
    if (converter_) {
        convert_pending(last);
    } else {
        std::swap(text_, pending_);
    }
    return text_;
}

bool Transcoder::start(bool last) {
    for (const ByteOrderMark& mark : kByteOrderMarks) {
        if (pending_.starts_with(mark.bytes)) {
            pending_.erase(0, mark.bytes.size());
            encoding_ = mark.encoding;
            break;
        }
        if (!last && mark.bytes.starts_with(pending_)) return false;
    }
    if (!ascii::equal_ignoring_case(encoding_, kUtf8)) {
        converter_ = open_converter(encoding_, kUtf8);
        if (!converter_) throw unsupported(fmt::format("the encoding \"{}\"", encoding_));
        unit_bytes_ = code_unit_bytes(encoding_);
    }
    has_started_ = true;
    return true;
}

void Transcoder::convert_pending(bool last) {
    std::string_view rest = pending_;
    while (!rest.empty()) {
        const int failure = run_converter(converter_.get(), rest, text_);
        if (failure == 0 || (failure == EINVAL && !last)) break;
        text_ += kUndecodable;
        rest.remove_prefix(std::min(unit_bytes_, rest.size()));
    }
    pending_.erase(0, pending_.size() - rest.size());
    // Some converters hold a letter back in case an accent follows, and give it up for a null input.
    if (std::string_view end; last) run_converter(converter_.get(), end, text_);
}

}  // namespace tideline::connectors
