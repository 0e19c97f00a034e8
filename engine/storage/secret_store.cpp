#include "storage/secret_store.h"

#include <libsecret/secret.h>

#include <filesystem>
#include <fstream>
#include <mutex>
#include <sstream>

#include "core/error.h"
#include "core/values/bytea.h"

namespace tideline {
namespace {

/// Throws what a GLib call left in `failure`, if anything.
void check_secret_call(GError* failure) {
    if (failure == nullptr) return;
    const std::unique_ptr<GError, decltype(&g_error_free)> owned(failure, &g_error_free);
    throw Error(sqlstate::kIoError, "could not use the store of secrets: {}", owned->message);
}

/// A file for each secret, so that two programs never overwrite each other's.
class FileSecrets final : public SecretStore {
public:
    explicit FileSecrets(std::string folder) : folder_(std::move(folder)) {}

    void put(const std::string& key, const std::string& secret) override {
        const std::filesystem::path file = file_of(key);
        // If this fails then so does the write, with the cause.
        g_mkdir_with_parents(file.parent_path().c_str(), 0700);
        GError* failure = nullptr;
        g_file_set_contents_full(file.c_str(), secret.data(), std::ssize(secret),
                                 G_FILE_SET_CONTENTS_CONSISTENT, 0600, &failure);
        check_secret_call(failure);
    }
    std::optional<std::string> get(const std::string& key) const override {
        const std::ifstream file(file_of(key), std::ios::binary);
        if (!file) return std::nullopt;
        return (std::ostringstream() << file.rdbuf()).str();
    }
    void remove(const std::string& key) override {
        std::error_code failure;
        std::filesystem::remove(file_of(key), failure);
        if (failure) throw Error(sqlstate::kIoError, "could not remove a secret: {}", failure.message());
    }

private:
    std::filesystem::path file_of(const std::string& key) const {
        const char* given = g_getenv("XDG_CONFIG_HOME");
        const std::filesystem::path settings =
            given != nullptr && *given == '/' ? given : std::filesystem::path(g_get_home_dir()) / ".config";
        return settings / "Tideline" / folder_ / to_hex(key);
    }

    std::string folder_;
};

class KeychainSecrets final : public SecretStore {
public:
    /// Asks without starting a bus or a keychain, which on a server nobody could unlock.
    static bool is_running() {
        if (g_getenv("DBUS_SESSION_BUS_ADDRESS") == nullptr) return false;
        GDBusConnection* bus = g_bus_get_sync(G_BUS_TYPE_SESSION, nullptr, nullptr);
        if (bus == nullptr) return false;
        GVariant* owner = g_dbus_connection_call_sync(bus, "org.freedesktop.DBus", "/org/freedesktop/DBus",
                                                      "org.freedesktop.DBus", "GetNameOwner",
                                                      g_variant_new("(s)", "org.freedesktop.secrets"),
                                                      nullptr, G_DBUS_CALL_FLAGS_NONE, -1, nullptr, nullptr);
        g_object_unref(bus);
        if (owner == nullptr) return false;
        g_variant_unref(owner);
        return true;
    }

    void put(const std::string& key, const std::string& secret) override {
        GError* failure = nullptr;
        secret_password_store_sync(&kSchema, SECRET_COLLECTION_DEFAULT, ("Tideline: " + key).c_str(),
                                   secret.c_str(), nullptr, &failure, "key", key.c_str(), nullptr);
        check_secret_call(failure);
    }
    std::optional<std::string> get(const std::string& key) const override {
        GError* failure = nullptr;
        const std::unique_ptr<gchar, decltype(&secret_password_free)> secret(
            secret_password_lookup_sync(&kSchema, nullptr, &failure, "key", key.c_str(), nullptr),
            &secret_password_free);
        check_secret_call(failure);
        return secret ? std::optional<std::string>(secret.get()) : std::nullopt;
    }
    void remove(const std::string& key) override {
        GError* failure = nullptr;
        secret_password_clear_sync(&kSchema, nullptr, &failure, "key", key.c_str(), nullptr);
        check_secret_call(failure);
    }

private:
    static constexpr SecretSchema kSchema{
        "tideline.Secret", SECRET_SCHEMA_NONE, {{"key", SECRET_SCHEMA_ATTRIBUTE_STRING}}};
};

/// One user may come with a keychain one day and without it the next, so both places are searched.
class UserSecrets final : public SecretStore {
public:
    void put(const std::string& key, const std::string& secret) override {
        if (KeychainSecrets::is_running()) {
            keychain_.put(key, secret);
            files_.remove(key);
        } else {
            files_.put(key, secret);
        }
    }
    std::optional<std::string> get(const std::string& key) const override {
        if (auto secret = files_.get(key)) return secret;
        return KeychainSecrets::is_running() ? keychain_.get(key) : std::nullopt;
    }
    void remove(const std::string& key) override {
        files_.remove(key);
        if (KeychainSecrets::is_running()) keychain_.remove(key);
    }

private:
    KeychainSecrets keychain_;
    FileSecrets files_{"secrets"};
};

}  // namespace

std::shared_ptr<SecretStore> make_user_secret_store() {
    return std::make_shared<UserSecrets>();
}

std::shared_ptr<SecretStore> make_user_trust_store() {
    return std::make_shared<FileSecrets>("trust");
}

}  // namespace tideline
