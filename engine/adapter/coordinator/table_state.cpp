#include "adapter/coordinator/table_state.h"

#include <sstream>

#include "core/values/numbers/integer.h"
#include "core/values/text_form.h"
#include "expr/evaluator.h"

namespace tideline::adapter {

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

void TableWrites::index_keys(const catalog::Object& table) {
    keys.assign(table.constraints().keys.size(), {});
    for (std::size_t key = 0; key < keys.size(); ++key) {
        for (const BlockPtr& block : rows.blocks) {
            const Keys written = Keys::of_rows(table, key, block);
            for (std::size_t i = 0; i < written.size(); ++i) {
                if (written.diff(i) > 0)
                    keys[key].added.put(written, i);
                else if (!keys[key].added.erase(written, i))
                    keys[key].removed.put(written, i);
            }
        }
    }
}

TableState::TableState(const catalog::Object& table, const storage::Collection& stored, TableMarks marks)
    : marks(std::move(marks)),
      last_write(stored.changes().empty() ? 0 : stored.changes().back().time),
      last_removal(last_write),
      stored_(stored) {
    follow_definition(table);
}

const KeyIndex& TableState::index_of(const catalog::Object& table, std::size_t key) const {
    if (const auto built = keys_.find(key); built != keys_.end()) return built->second;
    KeyIndex index;
    index.reserve(stored_.latest_count());
    for (const BlockPtr& block : storage::without_retractions(stored_.types(), stored_.latest().blocks)) {
        const Keys keys = Keys::of_rows(table, key, block);
        for (std::size_t i = 0; i < keys.size(); ++i) index.put(keys, i, last_write);
    }
    return keys_[key] = std::move(index);
}

std::size_t TableState::memory() const {
    std::size_t total = 0;
    for (const auto& [key, index] : keys_) total += index.memory();
    return total;
}

void TableState::follow_definition(const catalog::Object& table) {
    keys_.clear();
    std::map<plan::Columns, RowIndex> built = std::exchange(foreign_keys_, {});
    unbuilt_foreign_keys_.clear();
    for (const catalog::ForeignKey& key : table.constraints().foreign_keys) {
        const RowIndex empty(table, key);
        foreign_keys_.insert(built.extract(empty.slots()));
        if (!foreign_keys_.contains(empty.slots())) unbuilt_foreign_keys_.emplace(empty.slots(), empty);
    }
}

const RowIndex* TableState::foreign_key_index(const plan::Columns& slots) const {
    if (unbuilt_foreign_keys_.contains(slots)) {
        RowIndex index = unbuilt_foreign_keys_.at(slots);
        for (const Delta& delta : stored_.history()) {
            for (const BlockPtr& block : delta.blocks) index.add(*block, 1, version, delta.time);
        }
        foreign_keys_.emplace(slots, std::move(index));
        unbuilt_foreign_keys_.erase(slots);
    }
    return foreign_keys_.contains(slots) ? &foreign_keys_.at(slots) : nullptr;
}

void TableState::follow_rows(const catalog::Object& table, const Blocks& blocks) {
    for (auto& [key, index] : keys_) {
        for (const BlockPtr& block : blocks) {
            try {
                index.move_to(Keys::of_rows(table, key, block));
            } catch (const Error&) {
                // The key may fail for a row that was deleted before it was made. The index keeps its old
                // blocks.
                continue;
            }
        }
    }
}

void TableState::apply(const catalog::Object& table, TableWrites& writes, Time time) {
    ++version;
    last_write = time;
    for (const std::uint32_t slot : writes.retyped) marks.retyped_at[slot] = time;
    for (auto& [slots, index] : foreign_keys_) {
        for (const BlockPtr& block : writes.rows.blocks) index.add(*block, 1, version, time);
    }
    if (writes.has_all_keys) {
        keys_.clear();
        last_removal = time;
    }
    for (std::size_t key = 0; key < writes.keys.size(); ++key) {
        KeyChanges& changes = writes.keys[key];
        if (stored_.latest_count() == 0) {
            (keys_[key] = std::move(changes.added)).set_written(time);
            continue;
        }
        const auto built = keys_.find(key);
        if (built == keys_.end()) {
            last_removal = time;
            continue;
        }
        for (const BlockPtr& block : writes.rows.blocks) {
            const Keys keys = Keys::of_rows(table, key, block);
            for (std::size_t i = 0; i < keys.size(); ++i) {
                if (keys.diff(i) > 0)
                    built->second.put(keys, i, time);
                else if (!changes.added.contains(keys, i) && built->second.erase(keys, i))
                    last_removal = time;
            }
        }
    }
}

}  // namespace tideline::adapter
