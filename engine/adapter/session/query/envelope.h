// SUBSCRIBE … ENVELOPE: says what happened to each key, in place of giving diffs.
#pragma once

#include <absl/container/flat_hash_map.h>

#include "core/rows/batch.h"
#include "sql/ast/statement.h"

namespace tideline::adapter {

class Envelope {
public:
    /// Throws if the key is not among the columns.
    Envelope(const sql::ast::Subscribe& subscribe, const Schema& data);

    /// `mz_state`, the key, and then the other columns: for Debezium, as they were and as they are.
    const Schema& columns() const { return columns_; }
    /// A row for each key in the changes of one time. It must be given every time's, from the snapshot on.
    Blocks wrap(const Blocks& changes);

private:
    /// The rows that a key has, each as its encoded other columns.
    struct Group {
        void add(std::string values, Diff diff);
        /// Empty unless there is exactly one.
        Row only_row() const;

        std::map<std::string, Diff> rows;
        Diff count = 0;
    };

    std::string identity_of(Row key) const;

    bool with_before_;
    std::vector<std::uint32_t> key_, values_;
    Schema columns_{{"mz_state", TypeId::Text}};
    absl::flat_hash_map<std::string, Group> groups_;
};

}  // namespace tideline::adapter
