// All that a connection needs of the network, so that only the server's own file includes Asio.
#pragma once

#include <string_view>

#include "wire/transport/async.h"

namespace tideline::wire {

/// Nothing here fails. When the peer goes, the connection is destroyed wherever it is waiting.
class Socket {
public:
    virtual ~Socket() = default;

    /// What has arrived and is not yet consumed. It is valid until the caller next waits.
    virtual std::string_view input() const = 0;
    virtual void consume(std::size_t bytes) = 0;
    /// Waits until `input` is at least this long.
    virtual Async<> fill(std::size_t bytes) = 0;
    virtual Async<> write(std::string_view bytes) = 0;

    /// Lifts the time limit that applies until the client has logged in.
    virtual void admit() = 0;
    /// Destroys the connection, though not before this returns.
    virtual void close() = 0;
};

}  // namespace tideline::wire
