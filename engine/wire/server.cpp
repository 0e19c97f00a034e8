#include "wire/server.h"

#include <asio/io_context.hpp>
#include <asio/ip/tcp.hpp>
#include <asio/local/stream_protocol.hpp>
#include <list>

#include "wire/connection.h"
#include "wire/transport/asio_socket.h"
#include "wire/transport/socket_file.h"

namespace tideline::wire {

/// One thread runs every connection.
class Server::Network {
public:
    Network(Runtime& runtime, adapter::Database& database, const ServerOptions& options)
        : local_(io_, asio::local::stream_protocol()),
          socket_file_(local_.native_handle(),
                       options.socket_folder / fmt::format(".s.PGSQL.{}", kSocketPort)),
          addresses_{socket_file_.path()},
          parser_(runtime.start_executor("parser")),
          services_{database, *parser_, [this](Task task) { asio::post(io_, std::move(task)); }} {
        local_.listen();
        accept(local_, nullptr);
        if (options.tcp) listen(*options.tcp);
        thread_ = runtime.start_executor("network");
        thread_->post([this] { io_.run(); });
    }

    ~Network() {
        io_.stop();
        thread_->stop();
    }

    const std::vector<std::string>& addresses() const { return addresses_; }

private:
    using Tcp = asio::ip::tcp;
    /// How long to leave a client waiting when it could not be accepted, as when descriptors run out.
    static constexpr std::chrono::milliseconds kAcceptPause{100};

    struct Peer {
        std::shared_ptr<AsioSocket> socket;
        std::unique_ptr<Connection> connection{};
    };

    void listen(const TcpOptions& options) {
        if (options.password.empty())
            throw Error(sqlstate::kInvalidPassword, "TCP needs a password that is not empty");
        secret_.emplace(options.password);
        try {
            const auto found = Tcp::resolver(io_).resolve(options.host, fmt::to_string(options.port));
            tcp_.emplace(io_, found.begin()->endpoint());
        } catch (const std::system_error& failure) {
            throw Error(sqlstate::kIoError, "cannot listen on {}:{}: {}", options.host, options.port,
                        failure.code().message());
        }
        // Accepted sockets inherit both. Keep-alives end the queries of a client whose computer has vanished.
        tcp_->set_option(Tcp::no_delay(true));
        tcp_->set_option(Tcp::socket::keep_alive(true));
        const Tcp::endpoint bound = tcp_->local_endpoint();
        addresses_.push_back(fmt::format("{}:{}", bound.address().to_string(), bound.port()));
        accept(*tcp_, &*secret_);
    }

    template <class Acceptor>
    void accept(Acceptor& acceptor, const ScramSecret* secret) {
        acceptor.async_accept([this, &acceptor, secret](std::error_code failure, auto stream) {
            if (failure) {
                const auto pause = std::make_shared<asio::steady_timer>(io_, kAcceptPause);
                pause->async_wait(
                    [this, &acceptor, secret, pause](std::error_code) { accept(acceptor, secret); });
            } else {
                serve(std::move(stream), secret);
                accept(acceptor, secret);
            }
        });
    }

    void serve(AsioSocket::Stream stream, const ScramSecret* secret) {
        const auto peer = peers_.insert(peers_.end(), Peer{std::make_shared<AsioSocket>(std::move(stream))});
        peer->socket->start([this, peer] { peers_.erase(peer); });
        peer->connection = std::make_unique<Connection>(*peer->socket, services_, secret);
    }

    asio::io_context io_{1};
    asio::local::stream_protocol::acceptor local_;
    SocketFile socket_file_;
    std::optional<Tcp::acceptor> tcp_;
    std::optional<ScramSecret> secret_;
    std::vector<std::string> addresses_;
    std::unique_ptr<Executor> parser_;
    Services services_;
    std::list<Peer> peers_;
    std::unique_ptr<Executor> thread_;
};

Server::Server(Runtime& runtime, adapter::Database& database, const ServerOptions& options)
    : network_(std::make_unique<Network>(runtime, database, options)) {}

Server::~Server() = default;

const std::vector<std::string>& Server::addresses() const {
    return network_->addresses();
}

}  // namespace tideline::wire
