// Where passwords and keys are kept, so that definitions and workspace files need only refer to them.
#pragma once

#include <memory>
#include <optional>
#include <string>

namespace tideline {

/// Any thread may call it. Each call may wait, and may throw.
class SecretStore {
public:
    virtual ~SecretStore() = default;

    virtual void put(const std::string& key, const std::string& secret) = 0;
    virtual std::optional<std::string> get(const std::string& key) const = 0;
    virtual void remove(const std::string& key) = 0;
};

/// The system keychain where one is running, or else files beside the user's settings that only their
/// owner can read. It touches neither until it is used.
std::shared_ptr<SecretStore> make_user_secret_store();
/// Files of the same kind, for the record of which workspaces the user trusts.
std::shared_ptr<SecretStore> make_user_trust_store();

}  // namespace tideline
