// Turns the bytes of a text file into UTF-8, a piece at a time.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace tideline::connectors {

inline constexpr std::string_view kUtf8 = "utf-8";

/// Whether iconv has an encoding of that name.
bool is_known_encoding(std::string_view name);

/// How far `text` surely is ASCII without a NUL. It looks at eight bytes at a time, and may stop that far
/// short.
std::size_t plain_ascii_prefix(std::string_view text);

/// Drops a byte-order mark. What cannot be decoded comes out as invalid UTF-8, to fail with its record.
class Transcoder {
public:
    /// `encoding` is for bytes that do not start with a byte-order mark.
    explicit Transcoder(std::string_view encoding = kUtf8) : encoding_(encoding) {}

    /// Valid until the next call. Unless this is the `last` piece, part of a character is held back.
    std::string_view convert(std::string_view bytes, bool last);
    /// That of the byte-order mark, once one has been seen.
    const std::string& encoding() const { return encoding_; }

private:
    /// False while `pending_` is too short to say whether it starts with a mark.
    bool start(bool last);
    void convert_pending(bool last);

    std::string encoding_;
    bool has_started_ = false;
    std::shared_ptr<void> converter_;  ///< Null for UTF-8.
    std::size_t unit_bytes_ = 1;       ///< How far to skip past what cannot be decoded.
    std::string pending_;
    std::string text_;
};

}  // namespace tideline::connectors
