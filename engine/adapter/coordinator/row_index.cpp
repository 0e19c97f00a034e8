#include "adapter/coordinator/row_index.h"

#include "core/rows/row_encoding.h"
#include "core/values/order.h"

namespace tideline::adapter {

std::string canonical_key(Row values, std::span<const Type> types) {
    for (std::size_t i = 0; i < values.size(); ++i) {
        const Type type = types[i].without_modifiers();
        if (!values[i].is_null() && has_many_spellings(type)) values[i] = canonical_value(type, values[i]);
    }
    return encode_row(values);
}

RowIndex::RowIndex(const catalog::Object& table, const catalog::ForeignKey& key) {
    for (const std::uint32_t column : key.columns) {
        slots_.push_back(table.as<catalog::Table>()->layout.slot_of[column]);
        types_.push_back(table.columns[column].type);
    }
}

void RowIndex::add(const Block& rows, Diff sign, std::uint64_t version, Time time) {
    for (std::size_t i = 0; i < rows.size(); ++i) {
        Row row = rows.row(i);
        Row key;
        for (const std::uint32_t slot : slots_) key.push_back(slot < row.size() ? row[slot] : Value());
        if (std::ranges::any_of(key, &Value::is_null)) continue;
        // A row is the same one after its table has gained a column.
        while (row.back().is_null()) row.pop_back();
        const auto entry = entries_.try_emplace(canonical_key(std::move(key), types_)).first;
        entry->second.version = version;
        entry->second.written = time;
        const auto copies = entry->second.rows.try_emplace(encode_row(row)).first;
        copies->second += rows.diffs()[i] * sign;
        if (copies->second == 0) entry->second.rows.erase(copies);
        if (entry->second.rows.empty()) entries_.erase(entry);
    }
}

const RowIndex::Entry* RowIndex::find(const std::string& key) const {
    const auto found = entries_.find(key);
    return found != entries_.end() ? &found->second : nullptr;
}

}  // namespace tideline::adapter
