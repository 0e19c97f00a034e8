// The fields that messages are made of: big-endian integers, terminated strings and counted bytes.
#pragma once

#include <concepts>

#include "core/big_endian.h"
#include "core/error.h"

namespace tideline::wire {

/// An error that ends the connection.
class Fatal : public Error {
public:
    using Error::Error;
    explicit Fatal(const Error& error) : Error(error) {}
};

struct Message {
    char type = 0;
    std::string body;
};

inline Fatal malformed_message() {
    return Fatal(sqlstate::kProtocolViolation, "invalid message format");
}

using Reader = big_endian::Reader<malformed_message>;

/// Gathers messages. One that is begun and never ended is dropped, so an error can follow at any point.
class Writer {
public:
    Writer& begin(char type) {
        buffer_.resize(finished_);
        buffer_ += type;
        return int32(0);
    }
    void end() {
        patch_length(finished_ + 1, buffer_.size() - finished_ - 1);
        finished_ = buffer_.size();
    }

    Writer& int8(std::int64_t value) { return integer(static_cast<std::int8_t>(value)); }
    Writer& int16(std::int64_t value) { return integer(static_cast<std::int16_t>(value)); }
    Writer& int32(std::int64_t value) { return integer(static_cast<std::int32_t>(value)); }
    Writer& int64(std::int64_t value) { return integer(value); }
    Writer& bytes(std::string_view bytes) {
        buffer_ += bytes;
        return *this;
    }
    Writer& string(std::string_view text) { return bytes(text.substr(0, text.find('\0'))).int8(0); }

    /// Puts a length before whatever `write` adds.
    void counted(std::invocable auto write) {
        const std::size_t start = int32(0).buffer_.size();
        write();
        patch_length(start - 4, buffer_.size() - start);
    }

    std::string_view finished() const { return {buffer_.data(), finished_}; }
    void clear() {
        buffer_.clear();
        finished_ = 0;
        if (buffer_.capacity() > kKeptBytes) buffer_.shrink_to_fit();
    }

private:
    static constexpr std::size_t kKeptBytes = std::size_t{1} << 20;
    static constexpr std::size_t kLongestMessage = std::size_t{1} << 30;

    Writer& integer(std::integral auto value) {
        big_endian::append(value, buffer_);
        return *this;
    }
    void patch_length(std::size_t at, std::size_t length) {
        if (length > kLongestMessage)
            throw Error(sqlstate::kProgramLimitExceeded, "a row is longer than 1 GiB");
        std::string patch;
        big_endian::append(static_cast<std::uint32_t>(length), patch);
        patch.copy(&buffer_[at], patch.size());
    }

    std::string buffer_;
    std::size_t finished_ = 0;
};

}  // namespace tideline::wire
