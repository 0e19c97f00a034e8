// What the envelopes that replace and remove rows share: the current row of each key, and the changes so far.
#pragma once

#include "connectors/encoded_rows.h"

namespace tideline::connectors {

/// Gathers changes to encoded rows, so that one which comes and goes within a commit is never sent.
class RowChanges {
public:
    void add(const std::string& row, Diff diff);
    Delta take(const Schema& schema, ErrorCounts errors);
    void clear() { diffs_.clear(); }

private:
    std::map<std::string, Diff> diffs_;
};

class KeyedRows {
public:
    /// `columns` gives the places in the row of the key's columns.
    KeyedRows(const Schema& schema, std::vector<std::size_t> columns);

    const std::vector<std::size_t>& columns() const { return columns_; }
    /// Keys that SQL finds equal are one key, however they are spelled.
    std::string encode_key(Row key) const;
    std::string key_of(const Row& row) const;

    void put(const std::string& key, const Row& row, RowChanges& changes);
    void remove(const std::string& key, RowChanges& changes);

    absl::flat_hash_map<std::string, std::string> rows;  ///< Encoded, as their keys are.

private:
    std::vector<std::size_t> columns_;
    std::vector<Type> types_;
};

}  // namespace tideline::connectors
