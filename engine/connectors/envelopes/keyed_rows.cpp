#include "connectors/envelopes/keyed_rows.h"

#include "core/system/memory_budget.h"
#include "core/values/order.h"

namespace tideline::connectors {

void RowChanges::add(const std::string& row, Diff diff) {
    GrowthWatch::note_entry(row.size());
    const auto entry = diffs_.try_emplace(row, 0).first;
    entry->second += diff;
    if (entry->second == 0) diffs_.erase(entry);
}

Delta RowChanges::take(const Schema& schema, ErrorCounts errors) {
    BlockWriter rows(types_of(schema));
    for (const auto& [row, diff] : std::exchange(diffs_, {})) rows.push(decode_row(row), diff);
    return Delta{.blocks = rows.take(), .errors = std::move(errors)};
}

KeyedRows::KeyedRows(const Schema& schema, std::vector<std::size_t> columns) : columns_(std::move(columns)) {
    for (const std::size_t column : columns_) types_.push_back(schema[column].type);
}

std::string KeyedRows::encode_key(Row key) const {
    for (std::size_t i = 0; i < key.size(); ++i) {
        if (!key[i].is_null() && has_many_spellings(types_[i])) key[i] = canonical_value(types_[i], key[i]);
    }
    return encode_row(key);
}

std::string KeyedRows::key_of(const Row& row) const {
    Row key;
    for (const std::size_t column : columns_) key.push_back(row[column]);
    return encode_key(std::move(key));
}

void KeyedRows::put(const std::string& key, const Row& row, RowChanges& changes) {
    std::string& current = rows[key];
    if (!current.empty()) changes.add(current, -1);
    current = encode_row(row);
    GrowthWatch::note_entry(current.size());
    changes.add(current, 1);
}

void KeyedRows::remove(const std::string& key, RowChanges& changes) {
    if (const auto removed = rows.extract(key)) changes.add(removed.mapped(), -1);
}

}  // namespace tideline::connectors
