// All that a client sends, to the real engine on one thread. An odd first byte makes it log in with SCRAM.
#include "core/values/ascii.h"
#include "support/memory_secrets.h"
#include "support/simulated_runtime.h"
#include "targets.h"
#include "wire/connection.h"
#include "wire/scram.h"

namespace tideline::fuzz {

namespace {

constexpr int kMostTasks = 2000;

class ScriptedSocket final : public wire::Socket {
public:
    explicit ScriptedSocket(std::string_view input) : rest_(input) {}

    std::string_view input() const override { return rest_; }
    void consume(std::size_t bytes) override { rest_.remove_prefix(bytes); }
    wire::Async<> fill(std::size_t bytes) override {
        if (bytes > rest_.size()) co_await silence_.wait();
    }
    wire::Async<> write(std::string_view bytes) override {
        output += bytes;
        co_return;
    }
    void admit() override {}
    void close() override {}

    std::string output;

private:
    std::string_view rest_;
    wire::Signal silence_;
};

/// Only statements with these words can reach a file or the network, and a keyword has just one spelling.
bool stays_inside(std::string_view input) {
    const std::string text = ascii::lowered(input);
    for (auto at = text.find("copy"); at != std::string::npos; at = text.find("copy", at + 1)) {
        const std::string_view rest = std::string_view(text).substr(at);
        if (!rest.starts_with("copy t from stdin") && !rest.starts_with("copy t to stdout")) return false;
    }
    return std::ranges::none_of(std::array{"source", "sink", "call"},
                                [&](const char* word) { return text.find(word) != std::string::npos; });
}

}  // namespace

bool wire_protocol(std::string_view input) {
    if (input.empty() || !stays_inside(input)) return false;
    static const wire::ScramSecret secret("not-a-real-password");
    testing::SimulatedRuntime runtime(1, 1000);
    adapter::Database database(runtime, {}, {.secrets = std::make_shared<testing::MemorySecrets>()});
    const auto network = runtime.start_executor("network");
    wire::Services services{database, *network, [&](Task task) { network->post(std::move(task)); }};
    ScriptedSocket socket(input.substr(1));
    const wire::Connection connection(socket, services, input.front() % 2 != 0 ? &secret : nullptr);
    for (int tasks = 0; tasks < kMostTasks && (runtime.step() || runtime.fire_next_timer(1100));) ++tasks;

    using namespace std::literals;
    require(socket.output.find("\0CXX000\0Minternal"sv) == std::string::npos, socket.output);
    return socket.input().empty() && socket.output.find("SFATAL\0"sv) == std::string::npos;
}

}  // namespace tideline::fuzz
