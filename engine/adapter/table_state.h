// What writers need to know of a table as it stands now: its rows by unique key, and when it last changed.
#pragma once

#include <absl/container/flat_hash_map.h>

#include "catalog/object.h"
#include "core/rows/batch.h"

namespace tideline::adapter {

/// `values` are the key's own, in its order. Nothing if one is NULL, since such a key equals no other.
std::optional<std::string> encode_key(const Row& values, const catalog::UniqueKey& key,
                                      const Schema& columns);
Row key_values(const Row& row, const catalog::UniqueKey& key);

Error duplicate_key(const Row& row, const catalog::UniqueKey& key, const Schema& columns);

struct TableState {
    struct Entry {
        std::string row;  ///< Encoded.
        Time written;
    };
    using KeyMap = absl::flat_hash_map<std::string, Entry>;

    /// Throws if the table's `contents` break it.
    void add_key(const catalog::UniqueKey& key, const Schema& columns, const Delta& contents);
    void remove_key(std::size_t index);
    void rebuild_keys(const catalog::Object& table, const Delta& contents);

    /// The next for an identity column. As in PostgreSQL, a rollback does not give it back.
    Word take_number(const catalog::Object& table, std::uint32_t column);
    /// `last_numbers`, as the table's bookmark keeps them. Nothing if there are none.
    std::optional<std::string> saved_numbers() const;
    void restore_numbers(const std::string& saved);

    std::map<std::uint32_t, Word> last_numbers;  ///< By column.
    std::vector<KeyMap> keys;                    ///< One for each of the table's unique keys.
    std::uint64_t version = 1;
    std::uint64_t keys_version = 1;
    Time last_write = 0;
    Time last_removal = 0;  ///< Of a key that was not added again.
};

}  // namespace tideline::adapter
