// A total order on packed rows: ORDER BY, with ties broken by the whole row and never by arrival.
#pragma once

#include "core/rows/packed_rows.h"

namespace tideline {

struct SortKey {
    std::uint32_t column = 0;
    bool descending = false;
    bool nulls_first = false;

    bool operator==(const SortKey&) const = default;
};

/// Orders two values of `type`, NULLs included, as `key` asks.
int compare_for_sort(const Type& type, const SortKey& key, Datum a, Datum b);

class RowOrder {
public:
    RowOrder(std::vector<Type> types, std::vector<SortKey> keys);

    const std::vector<Type>& types() const { return types_; }
    const std::vector<SortKey>& keys() const { return keys_; }

    /// By the keys alone: zero for peers.
    int compare_keys(PackedRow a, PackedRow b) const;
    /// Compares a row's first key with a value of its type.
    int compare_first_key(PackedRow row, Datum value) const {
        const SortKey& key = keys_.front();
        return compare_for_sort(types_[key.column], key, layout_.datum(row, key.column), value);
    }
    bool less(PackedRow a, PackedRow b) const;

private:
    std::vector<Type> types_;
    std::vector<SortKey> keys_;
    RowLayout layout_;
};

}  // namespace tideline
