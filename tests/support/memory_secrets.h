#pragma once

#include <map>
#include <mutex>

#include "storage/secret_store.h"

namespace tideline::testing {

/// Keeps a test's secrets away from the user's own.
class MemorySecrets final : public SecretStore {
public:
    void put(const std::string& key, const std::string& secret) override {
        const std::scoped_lock lock(mutex_);
        secrets_[key] = secret;
    }
    std::optional<std::string> get(const std::string& key) const override {
        const std::scoped_lock lock(mutex_);
        const auto found = secrets_.find(key);
        return found == secrets_.end() ? std::nullopt : std::optional(found->second);
    }
    void remove(const std::string& key) override {
        const std::scoped_lock lock(mutex_);
        secrets_.erase(key);
    }

private:
    mutable std::mutex mutex_;
    std::map<std::string, std::string> secrets_;
};

}  // namespace tideline::testing
