#include "wire/transport/channel.h"

#include "sql/parser/parser.h"

namespace tideline::wire {
namespace {

constexpr std::size_t kLengthBytes = 4;
/// Query, Parse, Bind and CopyData.
constexpr std::string_view kLongMessageTypes = "QPBd";

}  // namespace

Async<std::string> Channel::receive_untyped() {
    co_await await_input(kLengthBytes);
    const std::size_t length = body_length(0, kShortMessageBytes);
    co_await await_input(kLengthBytes + length);
    co_return take_body(kLengthBytes, length);
}

Async<Message> Channel::receive(std::string_view expected) {
    constexpr std::size_t kHeader = 1 + kLengthBytes;
    if (socket_.input().size() < kHeader) co_await await_input(kHeader);
    const char type = socket_.input()[0];
    if (expected.find(type) == std::string_view::npos) {
        throw Fatal(sqlstate::kProtocolViolation, "unexpected message type 0x{:02x}",
                    static_cast<unsigned char>(type));
    }
    const bool carries_data = kLongMessageTypes.find(type) != std::string_view::npos;
    const std::size_t length =
        body_length(1, kShortMessageBytes + (carries_data ? sql::kMaxStatementBytes : 0));
    if (socket_.input().size() < kHeader + length) co_await await_input(kHeader + length);
    Message message{type, take_body(kHeader, length)};
    co_return message;
}

bool Channel::sync_is_next() const {
    return socket_.input().starts_with(std::string_view("S\0\0\0\4", 5));
}

Async<> Channel::flush() {
    if (out_.finished().empty()) co_return;
    co_await socket_.write(out_.finished());
    out_.clear();
}

Async<> Channel::await_input(std::size_t bytes) {
    co_await flush();  // The client may be waiting too.
    co_await socket_.fill(bytes);
}

std::size_t Channel::body_length(std::size_t at, std::size_t limit) const {
    const auto length = Reader(socket_.input().substr(at)).integer<std::uint32_t>();
    if (length < kLengthBytes) throw Fatal(sqlstate::kProtocolViolation, "invalid message length");
    if (length - kLengthBytes > limit) {
        throw Fatal(sqlstate::kProtocolViolation, "a message of {} bytes is longer than the limit of {}",
                    length, limit);
    }
    return length - kLengthBytes;
}

std::string Channel::take_body(std::size_t header, std::size_t length) {
    std::string body(socket_.input().substr(header, length));
    socket_.consume(header + length);
    return body;
}

}  // namespace tideline::wire
