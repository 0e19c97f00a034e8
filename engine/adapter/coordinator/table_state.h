// What writers need to know of a table as it stands now: its rows by unique key, and when it last changed.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <set>
#include "adapter/coordinator/counter.h"
#include "adapter/coordinator/row_index.h"
#include "catalog/object.h"
#include "storage/collection.h"

namespace tideline::adapter {

/// `values` are the key's own, in its order. Nothing if one is NULL, since such a key equals no other.
std::optional<std::string> encode_key(const Row& values, const catalog::UniqueKey& key);
/// None for a row that a partial index leaves out.
Row key_values(const Row& row, const catalog::UniqueKey& key, const Schema& columns);

Error duplicate_key(const Row& row, const catalog::UniqueKey& key, const Schema& columns);

using Counters = std::map<std::uint32_t, std::shared_ptr<Counter>>;

/// What a table's bookmark keeps. Both are by slot. A sequence's has just its counter, as slot 0.
struct TableMarks {
    static TableMarks parse(const std::string& saved);
    std::string to_string() const;

    Counters counters;
    /// A retyped column's earlier values are in another slot, so it cannot be read before this.
    std::map<std::uint32_t, Time> retyped_at;
};

/// What one transaction does to a table.
struct TableWrites {
    /// The rows now under the values of a unique key that changed; nothing where one went.
    using Keys = std::unordered_map<std::string, std::optional<std::string>>;

    Delta rows;              ///< By slot.
    std::vector<Keys> keys;  ///< For each unique key.
    /// Whether those are all the table's keys and not just the changes, since it is new or has been altered.
    bool has_all_keys = false;
    std::set<std::uint32_t> retyped;  ///< Its new slots that take the place of others.
};

struct TableState {
    struct Entry {
        std::string row;  ///< Encoded, by column.
        Time written;
    };
    using KeyMap = absl::flat_hash_map<std::string, Entry>;

    TableState(const catalog::Object& table, const storage::Collection& stored, TableMarks marks);

    /// Brings the keys and the marks up to date, for updates that are stored at `time`.
    void apply(TableWrites writes, Time time);
    /// Keeps an index for each of the table's foreign keys, and no other.
    void index_foreign_keys(const catalog::Object& table, const storage::Collection& stored);

    TableMarks marks;
    std::vector<KeyMap> keys;                   ///< One for each of the table's unique keys.
    std::map<plan::Columns, RowIndex> indexes;  ///< By their slots.
    std::uint64_t version = 1;
    Time last_write = 0;
    Time last_removal = 0;  ///< Of a key that was not added again.
    /// The first time of each slot that has been added in this run.
    std::map<std::uint32_t, Time> added_at;
};

}  // namespace tideline::adapter
