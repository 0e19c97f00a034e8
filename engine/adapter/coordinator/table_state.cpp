#include "adapter/coordinator/table_state.h"

#include <sstream>

#include "core/rows/consolidator.h"
#include "core/rows/row_encoding.h"
#include "core/values/numbers/integer.h"
#include "core/values/order.h"
#include "core/values/text_form.h"
#include "expr/evaluator.h"

namespace tideline::adapter {

std::optional<std::string> encode_key(const Row& values, const catalog::UniqueKey& key) {
    if (values.empty() || (!key.nulls_are_equal && std::ranges::any_of(values, &Value::is_null))) return {};
    std::vector<Type> types;
    types.reserve(values.size());
    for (const expr::ExprPtr& part : key.parts) types.push_back(part->type);
    return canonical_key(values, types);
}

Row key_values(const Row& row, const catalog::UniqueKey& key, const Schema& columns) {
    const auto value_of = [&](const expr::ExprPtr& part) {
        return part->is(expr::Kind::Column) ? row[part->column]
                                            : expr::evaluate_row(part, row, types_of(columns));
    };
    if (key.condition && value_of(key.condition).word() == 0) return {};
    Row values;
    for (const expr::ExprPtr& part : key.parts) values.push_back(value_of(part));
    return values;
}

Error duplicate_key(const Row& row, const catalog::UniqueKey& key, const Schema& columns) {
    std::vector<std::string> names;
    std::vector<std::string> values;
    for (const Value& value : key_values(row, key, columns)) {
        const expr::Expr& part = *key.parts[names.size()];
        names.push_back(expr::to_string(part, [&](std::uint32_t column) { return columns[column].name; }));
        values.push_back(value.is_null() ? "null" : format_value(part.type, value));
    }
    return Error(sqlstate::kUniqueViolation, "duplicate key value violates unique constraint \"{}\"",
                 key.name)
        .with_detail(
            fmt::format("Key ({})=({}) already exists.", fmt::join(names, ", "), fmt::join(values, ", ")));
}

TableMarks TableMarks::parse(const std::string& saved) {
    TableMarks marks;
    std::istringstream lines(saved);
    for (std::uint32_t slot = 0; lines >> slot >> std::ws;) {
        if (lines.peek() == '@') {
            lines.ignore() >> marks.retyped_at[slot];
        } else {
            // A number that is still to be given out has a mark before it.
            Counter::State state{0, lines.peek() != '>'};
            lines.ignore(state.is_called ? 0 : 1) >> state.value;
            marks.counters[slot] = std::make_shared<Counter>(state);
        }
    }
    return marks;
}

std::string TableMarks::to_string() const {
    std::string saved;
    for (const auto& [slot, counter] : counters) {
        if (const auto state = counter->state())
            saved += fmt::format("{} {}{}\n", slot, state->is_called ? "" : ">", state->value);
    }
    for (const auto& [slot, time] : retyped_at) saved += fmt::format("{} @{}\n", slot, time);
    return saved;
}

TableState::TableState(const catalog::Object& table, const storage::Collection& stored, TableMarks marks)
    : marks(std::move(marks)),
      keys(table.constraints().keys.size()),
      last_write(stored.changes().empty() ? 0 : stored.changes().back().time),
      last_removal(last_write) {
    index_foreign_keys(table, stored);
    if (keys.empty()) return;
    for (const BlockPtr& block : consolidate(stored.types(), stored.latest().blocks)) {
        const BlockPtr rows = table.as<catalog::Table>()->layout.to_columns(block);
        for (std::size_t i = 0; i < rows->size(); ++i) {
            const Row row = rows->row(i);
            for (std::size_t k = 0; k < keys.size(); ++k) {
                const catalog::UniqueKey& key = table.constraints().keys[k];
                if (const auto encoded = encode_key(key_values(row, key, table.columns), key))
                    keys[k].emplace(*encoded, Entry{encode_row(row), last_write});
            }
        }
    }
}

void TableState::index_foreign_keys(const catalog::Object& table, const storage::Collection& stored) {
    std::map<plan::Columns, RowIndex> known = std::exchange(indexes, {});
    for (const catalog::ForeignKey& key : table.constraints().foreign_keys) {
        RowIndex index(table, key);
        indexes.insert(known.extract(index.slots()));
        if (indexes.contains(index.slots())) continue;
        for (const BlockPtr& block : stored.latest().blocks) index.add(*block, 1, version, last_write);
        indexes.emplace(plan::Columns(index.slots()), std::move(index));
    }
}

void TableState::apply(TableWrites writes, Time time) {
    ++version;
    last_write = time;
    for (const std::uint32_t slot : writes.retyped) marks.retyped_at[slot] = time;
    for (auto& [slots, index] : indexes) {
        for (const BlockPtr& block : writes.rows.blocks) index.add(*block, 1, version, time);
    }
    if (writes.has_all_keys) {
        keys.assign(writes.keys.size(), {});
        last_removal = time;
    }
    for (std::size_t k = 0; k < writes.keys.size(); ++k) {
        for (auto& [key, row] : writes.keys[k]) {
            if (row) {
                keys[k][key] = {std::move(*row), time};
            } else if (keys[k].erase(key) > 0) {
                last_removal = time;
            }
        }
    }
}

}  // namespace tideline::adapter
