#include "adapter/table_state.h"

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

void TableState::add_key(const catalog::UniqueKey& key, const Schema& columns, const Delta& contents) {
    KeyMap map;
    for (const BlockPtr& block : consolidate(types_of(columns), contents.blocks)) {
        for (std::size_t i = 0; i < block->size(); ++i) {
            const Row row = block->row(i);
            const auto encoded = encode_key(key_values(row, key), key, columns);
            if (encoded && (block->diffs()[i] > 1 ||
                            !map.emplace(*encoded, Entry{encode_row(row), last_write}).second)) {
                throw duplicate_key(row, key, columns);
            }
        }
    }
    keys.push_back(std::move(map));
    last_removal = last_write;
    ++keys_version;
}

void TableState::rebuild_keys(const catalog::Object& table, const Delta& contents) {
    keys.clear();
    for (const catalog::UniqueKey& key : table.constraints.keys) add_key(key, table.columns, contents);
}

Word TableState::take_number(const catalog::Object& table, std::uint32_t column) {
    const Field& field = table.columns[column];
    Word& last = last_numbers[column];
    if (last < std::numeric_limits<Word>::max() && fits_integer(field.type.id, last + 1)) return ++last;
    throw Error(sqlstate::kSequenceExhausted,
                R"(column "{}" of relation "{}" has reached its maximum value ({}))", field.name,
                table.name.name, last);
}

std::optional<std::string> TableState::saved_numbers() const {
    if (last_numbers.empty()) return {};
    std::string saved;
    for (const auto& [column, number] : last_numbers) saved += fmt::format("{} {}\n", column, number);
    return saved;
}

void TableState::restore_numbers(const std::string& saved) {
    std::istringstream lines(saved);
    for (std::uint32_t column = 0; lines >> column;) lines >> last_numbers[column];
}

void TableState::remove_key(std::size_t index) {
    keys.erase(keys.begin() + static_cast<std::ptrdiff_t>(index));
    ++keys_version;
}

}  // namespace tideline::adapter
