// Whole messages, to and from a socket.
#pragma once

#include "wire/messages/message.h"
#include "wire/transport/socket.h"

namespace tideline::wire {

/// The longest message from a client that has not logged in, and the longest that carries no data.
inline constexpr std::size_t kShortMessageBytes = 10'000;

class Channel {
public:
    explicit Channel(Socket& socket) : socket_(socket) {}

    /// A connection's first messages, which have no type.
    Async<std::string> receive_untyped();
    /// Throws Fatal, without waiting for the body, unless the type is one of `expected` and the length is
    /// sane.
    Async<Message> receive(std::string_view expected);
    /// Whether a Sync has arrived already, and is next.
    bool sync_is_next() const;

    Writer& out() { return out_; }
    bool is_full() const { return out_.finished().size() >= kFlushBytes; }
    /// Waits for as long as the client does not read.
    Async<> flush();

private:
    static constexpr std::size_t kFlushBytes = std::size_t{64} << 10;

    Async<> await_input(std::size_t bytes);
    std::size_t body_length(std::size_t at, std::size_t limit) const;
    std::string take_body(std::size_t header, std::size_t length);

    Socket& socket_;
    Writer out_;
};

}  // namespace tideline::wire
