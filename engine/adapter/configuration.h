// What a database is started with.
#pragma once

#include <functional>

#include "storage/secret_store.h"
#include "tideline/consent.h"

namespace tideline::connectors {
struct PreparedSource;
}

namespace tideline::adapter {

struct Limits {
    std::size_t history_bytes = std::size_t{256} << 20;
    std::size_t replica_bytes = std::size_t{4} << 30;
    std::size_t unread_bytes = std::size_t{256} << 20;  ///< For each subscription, beyond its snapshot.
};

/// Where a workspace is saved, and what it is saved with.
struct Persistence {
    std::string path{};  ///< It is made if need be. With none, everything lives in memory.
    std::string vfs{};   ///< The SQLite file system; by default, the computer's.
    std::shared_ptr<SecretStore> secrets{};  ///< By default, the user's.
    std::shared_ptr<SecretStore> trust{};    ///< Likewise, for what the user has agreed to.
    std::string folder{};  ///< What relative paths start from in memory; by default, the working folder.
    api::Consent consent = api::Consent::Require;
    /// For a look at the definitions: nothing is saved, and no source or sink is started.
    bool is_dormant = false;
};

/// Sees each source, by name, before it starts. It may put a connector of its own in the real one's place.
using SourceAdapter = std::function<void(const std::string&, connectors::PreparedSource&)>;

}  // namespace tideline::adapter
