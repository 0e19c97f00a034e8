tideline_layer(core
    PUBLIC fmt::fmt Threads::Threads absl::btree absl::flat_hash_map absl::time PkgConfig::gmp
    PRIVATE absl::strings OpenSSL::Crypto ${UTF8PROC_LIBRARY} PkgConfig::icu PkgConfig::xxhash)
target_include_directories(tideline_core PUBLIC ${PROJECT_SOURCE_DIR}/engine)
target_precompile_headers(tideline_core PRIVATE
    <algorithm> <chrono> <deque> <functional> <map> <memory> <optional> <set> <span> <string>
    <unordered_map> <variant> <vector> <fmt/format.h>)
