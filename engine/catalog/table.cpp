#include "catalog/table.h"

#include <fmt/ranges.h>

#include <sstream>
#include "expr/scalars/quoting.h"

namespace tideline::catalog {

bool UniqueKey::is_same_as(const UniqueKey& other) const {
    return columns == other.columns && nulls_are_equal == other.nulls_are_equal &&
           expr::equal(parts, other.parts) &&
           (condition && other.condition ? expr::equal(*condition, *other.condition)
                                         : condition == other.condition);
}

std::string ForeignKey::to_sql(const std::vector<std::string>& own_columns,
                               const std::string& parent_name) const {
    constexpr std::array kActions{"", "RESTRICT", "CASCADE", "SET NULL", "SET DEFAULT"};
    std::string text =
        fmt::format("FOREIGN KEY {} REFERENCES {}", expr::quoted_list(own_columns), parent_name);
    if (!parent_columns.empty()) text += expr::quoted_list(parent_columns);
    if (matches_fully) text += " MATCH FULL";
    for (const auto& [event, action] : {std::pair{"UPDATE", on_update}, std::pair{"DELETE", on_delete}}) {
        if (action != Action::NoAction)
            text += fmt::format(" ON {} {}", event, kActions.at(static_cast<std::size_t>(action)));
    }
    if (is_deferrable) text += is_initially_deferred ? " DEFERRABLE INITIALLY DEFERRED" : " DEFERRABLE";
    return is_valid ? text : text + " NOT VALID";
}

void Constraints::resize(std::size_t columns) {
    not_null.resize(columns);
    defaults.resize(columns);
    generated.resize(columns);
    domains.resize(columns);
}

Layout Layout::of(const Schema& columns) {
    Layout layout{{}, types_of(columns)};
    for (std::uint32_t slot = 0; slot < columns.size(); ++slot) layout.slot_of.push_back(slot);
    return layout;
}

Layout Layout::parse(const std::string& text, const Schema& columns) {
    if (text.empty()) return of(columns);
    Layout layout{plan::Columns(columns.size()), {}};
    std::map<std::string, std::size_t> unplaced;
    for (std::size_t column = 0; column < columns.size(); ++column) unplaced[std::to_string(column)] = column;
    std::istringstream in(text);
    for (std::string word; in >> word;) {
        if (const auto column = unplaced.extract(word)) {
            layout.slot_of[column.mapped()] = static_cast<std::uint32_t>(layout.types.size());
            layout.types.push_back(columns[column.mapped()].type);
        } else {
            layout.types.emplace_back(word == "w" ? TypeId::BigInt : TypeId::Bytea);
        }
    }
    if (!unplaced.empty())
        throw Error(sqlstate::kDataCorrupted, "its saved layout does not have its columns");
    return layout;
}

std::string Layout::to_string() const {
    if (is_plain()) return {};
    std::vector<std::string> words;
    words.reserve(types.size());
    for (const Type& type : types) words.emplace_back(type.physical() == Physical::Word ? "w" : "b");
    for (std::size_t column = 0; column < slot_of.size(); ++column)
        words[slot_of[column]] = std::to_string(column);
    return fmt::to_string(fmt::join(words, " "));
}

bool Layout::is_plain() const {
    return slot_of.size() == types.size() && std::ranges::is_sorted(slot_of);
}

BlockPtr Layout::to_slots(const BlockPtr& rows) const {
    if (is_plain()) return rows;
    auto stored = std::make_shared<Block>(types);
    for (std::size_t column = 0; column < slot_of.size(); ++column)
        stored->column(slot_of[column]).append(rows->column(column));
    for (Column& slot : stored->columns()) {
        if (slot.size() < rows->size()) slot.push_nulls(rows->size());
    }
    stored->diffs() = rows->diffs();
    return stored;
}

BlockPtr Layout::to_columns(const BlockPtr& stored) const {
    if (is_plain()) return stored;
    std::vector<Column> columns;
    for (const std::uint32_t slot : slot_of) columns.push_back(stored->column(slot));
    auto rows = std::make_shared<Block>(std::move(columns));
    rows->diffs() = stored->diffs();
    return rows;
}

}  // namespace tideline::catalog
