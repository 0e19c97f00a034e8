// Serves a database over PostgreSQL's protocol, version 3.0.
#pragma once

#include <filesystem>

#include "adapter/database/database.h"

namespace tideline::wire {

/// Clients form the socket's name from a port number.
inline constexpr int kSocketPort = 6875;

/// SQL can read local files, so there is no TCP without a password.
struct TcpOptions {
    std::string host;
    std::uint16_t port = 0;  ///< Zero lets the system choose.
    std::string password;
};

struct ServerOptions {
    std::filesystem::path socket_folder;
    std::optional<TcpOptions> tcp{};
};

/// Listens from construction, which throws if it cannot. Destruction closes every connection.
class Server {
public:
    Server(Runtime& runtime, adapter::Database& database, const ServerOptions& options);
    Server(const Server&) = delete;
    Server& operator=(const Server&) = delete;
    ~Server();

    /// The socket's path, and then any `HOST:PORT`.
    const std::vector<std::string>& addresses() const;

private:
    class Network;
    std::unique_ptr<Network> network_;
};

}  // namespace tideline::wire
