#include "adapter/coordinator/table_state.h"

#include <sstream>

#include "core/rows/consolidator.h"
#include "core/rows/row_encoding.h"
#include "core/values/numbers/integer.h"
#include "core/values/order.h"
#include "core/values/text_form.h"

namespace tideline::adapter {

std::optional<std::string> encode_key(const Row& values, const catalog::UniqueKey& key,
                                      const Schema& columns) {
    Row canonical;
    for (std::size_t i = 0; i < values.size(); ++i) {
        if (values[i].is_null()) return {};
        const Type type = columns[key.columns[i]].type.without_modifiers();
        canonical.push_back(has_many_spellings(type) ? canonical_value(type, values[i]) : values[i]);
    }
    return encode_row(canonical);
}

Row key_values(const Row& row, const catalog::UniqueKey& key) {
    Row values;
    for (const auto column : key.columns) values.push_back(row[column]);
    return values;
}

Error duplicate_key(const Row& row, const catalog::UniqueKey& key, const Schema& columns) {
    std::vector<std::string> names;
    std::vector<std::string> values;
    for (const auto column : key.columns) {
        names.push_back(columns[column].name);
        values.push_back(format_value(columns[column].type, row[column]));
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
            lines >> marks.last_numbers[slot];
        }
    }
    return marks;
}

std::string TableMarks::to_string() const {
    std::string saved;
    for (const auto& [slot, number] : last_numbers) saved += fmt::format("{} {}\n", slot, number);
    for (const auto& [slot, time] : retyped_at) saved += fmt::format("{} @{}\n", slot, time);
    return saved;
}

Word TableMarks::take_number(const catalog::Object& table, std::uint32_t column) {
    const Field& field = table.columns[column];
    Word& last = last_numbers[table.as<catalog::Table>()->layout.slot_of[column]];
    if (last < std::numeric_limits<Word>::max() && fits_integer(field.type.id, last + 1)) return ++last;
    throw Error(sqlstate::kSequenceExhausted,
                R"(column "{}" of relation "{}" has reached its maximum value ({}))", field.name,
                table.name.name, last);
}

TableState::TableState(const catalog::Object& table, const storage::Collection& stored, TableMarks marks)
    : marks(std::move(marks)),
      keys(table.constraints().keys.size()),
      last_write(stored.changes().empty() ? 0 : stored.changes().back().time),
      last_removal(last_write) {
    if (keys.empty()) return;
    for (const BlockPtr& block : consolidate(stored.types(), stored.latest().blocks)) {
        const BlockPtr rows = table.as<catalog::Table>()->layout.to_columns(block);
        for (std::size_t i = 0; i < rows->size(); ++i) {
            const Row row = rows->row(i);
            for (std::size_t k = 0; k < keys.size(); ++k) {
                const catalog::UniqueKey& key = table.constraints().keys[k];
                if (const auto encoded = encode_key(key_values(row, key), key, table.columns))
                    keys[k].emplace(*encoded, Entry{encode_row(row), last_write});
            }
        }
    }
}

void TableState::apply(TableWrites writes, Time time) {
    ++version;
    last_write = time;
    marks.last_numbers.merge(writes.marks.last_numbers);
    marks.retyped_at.merge(writes.marks.retyped_at);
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
