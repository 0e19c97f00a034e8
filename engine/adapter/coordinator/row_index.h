// A table's rows by the values of a foreign key, so that a change to a parent costs only as much as its
// children.
#pragma once

#include <absl/container/flat_hash_map.h>

#include "catalog/object.h"

namespace tideline::adapter {

/// Values in the form in which equal ones have the same bytes.
std::string canonical_key(Row values, std::span<const Type> types);

class RowIndex {
public:
    struct Entry {
        absl::flat_hash_map<std::string, Diff> rows;  ///< Encoded by slot, without any NULLs at the end.
        std::uint64_t version = 0;                    ///< The table's, when they last changed.
        Time written = 0;
    };

    RowIndex(const catalog::Object& table, const catalog::ForeignKey& key);

    const plan::Columns& slots() const { return slots_; }
    const std::vector<Type>& types() const { return types_; }
    /// One on the same key, with no rows.
    RowIndex emptied() const { return {slots_, types_}; }
    /// The rows are by slot. Those with a NULL in the key refer to nothing, and are left out.
    void add(const Block& rows, Diff sign = 1, std::uint64_t version = 0, Time time = 0);
    const Entry* find(const std::string& key) const;

private:
    RowIndex(plan::Columns slots, std::vector<Type> types)
        : slots_(std::move(slots)), types_(std::move(types)) {}

    plan::Columns slots_;
    std::vector<Type> types_;
    absl::flat_hash_map<std::string, Entry> entries_;
};

}  // namespace tideline::adapter
