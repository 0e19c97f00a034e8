// The server's side of SCRAM-SHA-256 (RFC 5802 and RFC 7677), without channel binding.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace tideline::wire {

inline constexpr std::string_view kScramMechanism = "SCRAM-SHA-256";

/// Enough to check a password, and too little to log in with.
struct ScramSecret {
    struct Keys {
        std::string stored, server;
    };

    explicit ScramSecret(const std::string& password);

    std::string salt;
    /// Clients normalise a password, unless it has characters that SASLprep forbids. So there are keys for
    /// both.
    std::vector<Keys> keys;
};

/// One attempt to log in. Both steps throw Fatal if the client's message is malformed.
class ScramExchange {
public:
    explicit ScramExchange(const ScramSecret& secret) : secret_(secret) {}

    std::string challenge(std::string_view client_first);
    /// The server's own proof, or nothing if the password is wrong.
    std::optional<std::string> verify(std::string_view client_final) const;

private:
    const ScramSecret& secret_;
    std::string expected_final_;  ///< What the client must say before its proof.
    std::string transcript_;      ///< What both sides sign.
};

}  // namespace tideline::wire
