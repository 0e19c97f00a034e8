#include "connectors/carried_rows.h"

#include "core/values/text_form.h"

namespace tideline::connectors {
namespace {

bool is_stored_alike(Type from, Type to) {
    from.collation = to.collation = nullptr;
    const auto is_plain_text = [](const Type& type) {
        return type.is(TypeId::Text) || type.is(TypeId::Varchar) || type.is(TypeId::Opaque);
    };
    return from == to || (from.is_integer() && to.is(TypeId::BigInt)) ||
           (is_plain_text(from) && is_plain_text(to) &&
            (to.precision < 0 || (from.precision >= 0 && from.precision <= to.precision)));
}

void convert_column(const Column& values, const Type& from, const Type& to, Column& out) {
    if (is_stored_alike(from, to)) return out.append(values);
    for (std::size_t row = 0; row < values.size(); ++row) {
        if (values.is_null(row)) {
            out.push_null();
        } else if (from.is(TypeId::Real) && to.is(TypeId::Double)) {
            out.push_word(values.word(row));
        } else {
            out.push(parse_value(to, format_value(from, values.datum(row))));
        }
    }
}

}  // namespace

Delta carry_rows(const Delta& rows, const Schema& from, const Schema& to, const Error& missing) {
    std::vector<std::shared_ptr<Block>> blocks;
    blocks.reserve(rows.blocks.size());
    for (const BlockPtr& block : rows.blocks)
        blocks.emplace_back(std::make_shared<Block>(types_of(to)))->diffs() = block->diffs();
    Delta carried;
    for (const auto& [error, count] : rows.errors.counts()) {
        if (!error.column) carried.errors.add(error, count);
    }
    for (std::uint32_t place = 0; place < to.size(); ++place) {
        const auto earlier =
            static_cast<std::uint32_t>(std::ranges::find(from, to[place].name, &Field::name) - from.begin());
        const auto is_about_it = [&](const auto& entry) { return entry.first.column == earlier; };
        bool has_values = earlier < from.size() && std::ranges::none_of(rows.errors.counts(), is_about_it);
        try {
            for (std::size_t i = 0; has_values && i < blocks.size(); ++i)
                convert_column(rows.blocks[i]->column(earlier), from[earlier].type, to[place].type,
                               blocks[i]->column(place));
        } catch (const Error&) {
            has_values = false;
        }
        if (has_values) continue;
        for (const auto& block : blocks) {
            block->column(place).clear();
            block->column(place).push_nulls(block->size());
        }
        Error error = missing;
        error.column = place;
        carried.errors.add(error, 1);
    }
    carried.blocks.assign(blocks.begin(), blocks.end());
    return carried;
}

}  // namespace tideline::connectors
