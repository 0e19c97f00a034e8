#include "wire/startup.h"

#include <set>

#include "core/values/ascii.h"
#include "core/values/utf8.h"
#include "wire/messages/replies.h"

namespace tideline::wire {
namespace {

constexpr std::uint32_t kProtocolVersion = 3 << 16;
constexpr std::uint32_t kCancelRequest = 1234 << 16 | 5678;
constexpr std::uint32_t kSslRequest = 1234 << 16 | 5679;
constexpr std::uint32_t kGssRequest = 1234 << 16 | 5680;

/// Words are separated by spaces, which a backslash escapes.
std::vector<std::string> split_options(std::string_view text) {
    std::vector<std::string> words;
    while (ascii::take_while(text, ascii::is_space), !text.empty()) {
        std::string& word = words.emplace_back();
        for (; !text.empty() && !ascii::is_space(text[0]); text.remove_prefix(1)) {
            if (text.size() > 1) ascii::take(text, '\\');
            word += text[0];
        }
    }
    return words;
}

/// `-c name=value`, `-cname=value` or `--name=value`, as in PGOPTIONS.
void add_command_line_settings(std::string_view options, Login& login) {
    for (std::string word : split_options(options)) {
        if (word == "-c") continue;
        if (word.starts_with("-c") || word.starts_with("--")) word.erase(0, 2);
        const std::size_t equals = word.find('=');
        if (equals == std::string::npos)
            throw Fatal(sqlstate::kSyntaxError, R"(expected name=value in "options", but found "{}")", word);
        std::string name = ascii::lowered(word.substr(0, equals));
        std::ranges::replace(name, '-', '_');
        login.settings.emplace_back(std::move(name), word.substr(equals + 1));
    }
}

Login read_login(std::uint32_t version, Reader& in, Writer& out) {
    if (version >> 16 != kProtocolVersion >> 16) {
        throw Fatal(sqlstate::kFeatureNotSupported,
                    "unsupported frontend protocol {}.{}: server supports 3.0", version >> 16,
                    version & 0xFFFF);
    }
    Login login;
    std::vector<std::string_view> extensions;
    for (std::string_view name; !(name = in.string()).empty();) {
        const std::string_view value = in.string();
        if (utf8::find_invalid(name) != std::string_view::npos ||
            utf8::find_invalid(value) != std::string_view::npos)
            throw Fatal(sqlstate::kCharacterNotInRepertoire, "the startup message is not in UTF-8");
        if (name == "user") {
            login.user = value;
        } else if (name == "options") {
            add_command_line_settings(value, login);
        } else if (name.starts_with("_pq_.")) {
            extensions.push_back(name);
        } else if (name != "database") {
            login.settings.emplace_back(ascii::lowered(name), value);
        }
    }
    in.expect_end();
    if (version != kProtocolVersion || !extensions.empty()) {
        out.begin('v').int32(kProtocolVersion).int32(std::ssize(extensions));  // NegotiateProtocolVersion
        for (const std::string_view name : extensions) out.string(name);
        out.end();
    }
    return login;
}

}  // namespace

Async<std::variant<Login, CancelKey>> receive_startup(Channel& channel, Socket& socket) {
    std::set<std::uint32_t> declined;
    while (true) {
        const std::string body = co_await channel.receive_untyped();
        Reader in(body);
        const auto code = in.integer<std::uint32_t>();
        if (code == kCancelRequest) co_return in.integer<CancelKey>();
        const bool wants_encryption = code == kSslRequest || code == kGssRequest;
        if (!wants_encryption || !declined.insert(code).second) co_return read_login(code, in, channel.out());
        co_await socket.write("N");
    }
}

Async<> authenticate(Channel& channel, const ScramSecret& secret, const std::string& user) {
    using reply::Authentication;
    ScramExchange exchange(secret);
    reply::authentication(channel.out(), Authentication::Sasl, std::string(kScramMechanism) + '\0' + '\0');

    const Message first = co_await channel.receive("p");
    Reader in(first.body);
    if (in.string() != kScramMechanism)
        throw Fatal(sqlstate::kProtocolViolation, "client selected an invalid SASL authentication mechanism");
    const std::string challenge = exchange.challenge(in.counted().value_or(""));
    in.expect_end();
    reply::authentication(channel.out(), Authentication::SaslContinue, challenge);

    const Message last = co_await channel.receive("p");
    const std::optional<std::string> server_proof = exchange.verify(last.body);
    if (!server_proof)
        throw Fatal(sqlstate::kInvalidPassword, "password authentication failed for user \"{}\"", user);
    reply::authentication(channel.out(), Authentication::SaslFinal, *server_proof);
}

}  // namespace tideline::wire
