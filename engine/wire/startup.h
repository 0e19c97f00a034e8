// What a client says before its first query: what it wants, and who it is.
#pragma once

#include <variant>

#include "wire/scram.h"
#include "wire/transport/channel.h"

namespace tideline::wire {

/// Names a connection to whoever may cancel its queries: the protocol's process id and secret key.
using CancelKey = std::uint64_t;

struct Login {
    std::string user;
    std::vector<std::pair<std::string, std::string>> settings;  ///< Names are in lower case.
};

/// Declines encryption, and agrees on the protocol's version.
Async<std::variant<Login, CancelKey>> receive_startup(Channel& channel, Socket& socket);
/// Throws Fatal unless the client proves that it knows the password.
Async<> authenticate(Channel& channel, const ScramSecret& secret, const std::string& user);

}  // namespace tideline::wire
