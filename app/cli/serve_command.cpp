// `tideline-cli serve`: lets PostgreSQL's clients connect, until it is interrupted.
#include <charconv>
#include <csignal>
#include <fstream>
#include <future>
#include <iostream>

#include "api/events.h"
#include "commands.h"
#include "output/terminal_text.h"
#include "wire/server.h"

namespace tideline::cli {

namespace {

struct ServeOptions {
    std::string socket_folder;
    std::optional<std::string> listen;
    std::optional<std::string> password_file;
    WorkspaceOptions workspace;
};

std::string environment_value(const char* name) {
    const char* value = std::getenv(name);
    return value == nullptr ? "" : value;
}

std::string read_password(const std::optional<std::string>& path) {
    std::string password;
    if (path) {
        std::ifstream file(*path);
        if (!file) throw std::runtime_error("cannot read the password file " + *path);
        std::getline(file, password);
        if (password.ends_with('\r')) password.pop_back();
    } else {
        password = environment_value("TIDELINE_PASSWORD");
    }
    if (password.empty()) {
        throw std::runtime_error(
            "--listen needs a password, since SQL can read local files: set TIDELINE_PASSWORD, or put it on "
            "the first line of --password-file");
    }
    return password;
}

wire::TcpOptions tcp_options(const std::string& address, const std::optional<std::string>& password_file) {
    const std::size_t colon = address.rfind(':');
    wire::TcpOptions tcp{.host = address.substr(0, colon)};
    const char* end = address.data() + address.size();
    const auto parsed = std::from_chars(address.data() + (colon + 1), end, tcp.port);
    if (colon == std::string::npos || tcp.host.empty() || parsed.ec != std::errc() || parsed.ptr != end)
        throw CLI::ValidationError("--listen", "expected HOST:PORT, such as 127.0.0.1:6875");
    if (tcp.host.starts_with('[') && tcp.host.ends_with(']'))
        tcp.host = tcp.host.substr(1, tcp.host.size() - 2);
    tcp.password = read_password(password_file);
    return tcp;
}

std::unique_ptr<adapter::Database> open_database(Runtime& runtime, const WorkspaceOptions& workspace) try {
    return std::make_unique<adapter::Database>(
        runtime, adapter::Limits(),
        adapter::Persistence{.path = workspace.path, .consent = workspace.consent});
} catch (const Error& error) {
    throw api::OpenError(api::translate_error(error));
}

/// A server that has been told to stop must do so, and therefore waits only so long.
void await_sinks_briefly(adapter::Database& database) {
    const auto client = database.connect(false);
    const auto outcome = std::make_shared<std::promise<std::optional<Error>>>();
    client->submit({"SET statement_timeout = '10s'", [](const adapter::Event&) {}});
    client->submit({"CALL tideline.flush()", [outcome](const adapter::Event& event) {
                        if (const auto* failure = std::get_if<adapter::Failure>(&event))
                            outcome->set_value(failure->error);
                        if (std::holds_alternative<adapter::Done>(event)) outcome->set_value({});
                    }});
    if (const std::optional<Error> error = outcome->get_future().get())
        std::cerr << printable_lines("warning: not all was written: " + explain_in_line(*error) + '\n');
}

void serve(const ServeOptions& options) {
    wire::ServerOptions server_options{options.socket_folder};
    if (options.listen) server_options.tcp = tcp_options(*options.listen, options.password_file);

    // Blocked before any thread starts, so that only `sigwait` takes them.
    sigset_t stop_signals;
    sigemptyset(&stop_signals);
    sigaddset(&stop_signals, SIGINT);
    sigaddset(&stop_signals, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &stop_signals, nullptr);

    const auto runtime = make_system_runtime();
    const auto database = open_database(*runtime, options.workspace);
    std::optional<wire::Server> server(std::in_place, *runtime, *database, server_options);
    for (const std::string& address : server->addresses()) std::cout << "Listening on " << address << '\n';
    std::cout << "Connect with: psql -h " << std::filesystem::absolute(options.socket_folder).string()
              << " -p " << wire::kSocketPort << '\n'
              << std::flush;

    int signal = 0;
    sigwait(&stop_signals, &signal);
    pthread_sigmask(SIG_UNBLOCK, &stop_signals, nullptr);  // A second one ends a slow shutdown.
    server.reset();
    await_sinks_briefly(*database);
}

}  // namespace

void add_serve_command(CLI::App& app) {
    const auto options = std::make_shared<ServeOptions>();
    options->socket_folder = environment_value("XDG_RUNTIME_DIR");
    if (options->socket_folder.empty()) options->socket_folder = "/tmp";

    CLI::App* command = app.add_subcommand("serve", "Accept connections from psql and PostgreSQL's drivers");
    command->add_option("--socket-dir", options->socket_folder, "Where to put the Unix socket")
        ->type_name("DIR")
        ->capture_default_str();
    CLI::Option* listen = command->add_option("--listen", options->listen, "Also accept TCP, with a password")
                              ->type_name("HOST:PORT");
    command
        ->add_option("--password-file", options->password_file,
                     "Holds the password, in place of TIDELINE_PASSWORD")
        ->type_name("FILE")
        ->needs(listen);
    add_workspace_options(*command, options->workspace);
    command->footer(
        "Only this user can open the socket, which needs no password. Ctrl-C stops the server.\n\n"
        "Example:\n"
        "  tideline-cli serve --workspace shop.tideline --socket-dir /tmp\n"
        "  psql -h /tmp -p 6875");
    command->callback([options] { serve(*options); });
}

}  // namespace tideline::cli
