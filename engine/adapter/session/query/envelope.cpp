#include "adapter/session/query/envelope.h"

#include "core/rows/row_encoding.h"
#include "core/rows/values_at.h"
#include "core/values/order.h"
#include "sql/planner.h"

namespace tideline::adapter {
namespace {

/// A key that a time's changes touch.
struct KeyChange {
    std::string state(Diff rows_after, bool tells_inserts) const {
        if (rows_after == 0) return "delete";
        if (rows_after > 1) return "key_violation";
        return rows_before == 0 && tells_inserts ? "insert" : "upsert";
    }

    Row key, before;
    Diff rows_before = 0;
};

}  // namespace

Envelope::Envelope(const sql::ast::Subscribe& subscribe, const Schema& data)
    : with_before_(subscribe.envelope == sql::ast::Subscribe::Envelope::Debezium),
      key_(sql::resolve_columns(data, subscribe.key)) {
    for (std::uint32_t column = 0; column < data.size(); ++column) {
        if (std::ranges::count(key_, column) == 0) values_.push_back(column);
    }
    const auto add = [&](const std::vector<std::uint32_t>& columns, const std::string& prefix) {
        for (const auto column : columns) columns_.push_back({prefix + data[column].name, data[column].type});
    };
    add(key_, "");
    if (with_before_) add(values_, "before_");
    add(values_, with_before_ ? "after_" : "");
}

void Envelope::Group::add(std::string values, Diff diff) {
    const auto row = rows.try_emplace(std::move(values), 0).first;
    row->second += diff;
    if (row->second == 0) rows.erase(row);
    count += diff;
}

Row Envelope::Group::only_row() const {
    return count == 1 ? decode_row(rows.begin()->first) : Row();
}

/// Keys that SQL finds equal are one key, however they are spelled.
std::string Envelope::identity_of(Row key) const {
    for (std::size_t i = 0; i < key.size(); ++i) {
        const Type& type = columns_[1 + i].type;
        if (!key[i].is_null() && has_many_spellings(type)) key[i] = canonical_value(type, key[i]);
    }
    return encode_row(key);
}

Blocks Envelope::wrap(const Blocks& changes) {
    std::map<std::string, KeyChange> touched;
    for (const BlockPtr& block : changes) {
        for (std::size_t row = 0; row < block->size(); ++row) {
            Row key = values_at(*block, row, key_);
            const auto [change, is_first] = touched.try_emplace(identity_of(key));
            Group& group = groups_[change->first];
            if (is_first) change->second = {key, group.only_row(), group.count};
            const Diff diff = block->diffs()[row];
            if (diff > 0) change->second.key = std::move(key);
            group.add(encode_row(values_at(*block, row, values_)), diff);
        }
    }
    std::vector<Row> rows;
    for (auto& [identity, change] : touched) {
        const Group& group = groups_.at(identity);
        Row& row = rows.emplace_back(Row{Value(change.state(group.count, with_before_))});
        const auto add = [&](Row values, std::size_t width) {
            values.resize(width);
            std::ranges::move(values, std::back_inserter(row));
        };
        add(change.key, key_.size());
        if (with_before_) add(group.count > 1 ? Row() : change.before, values_.size());
        add(group.only_row(), values_.size());
        if (group.count == 0) groups_.erase(identity);
    }
    std::ranges::sort(rows, [](const Row& a, const Row& b) {
        return std::lexicographical_compare(a.begin() + 1, a.end(), b.begin() + 1, b.end());
    });
    BlockWriter out(types_of(columns_));
    for (const Row& row : rows) out.push(row);
    return out.take();
}

}  // namespace tideline::adapter
