// The name of a column in a logical plan. It is not a position, so moving a node renumbers nothing.
#pragma once

#include <set>
#include <vector>

#include "expr/expr.h"

namespace tideline::sql {

enum class ColumnId : std::uint32_t {};

using ColumnIds = std::vector<ColumnId>;
using ColumnSet = std::set<ColumnId>;

template <class Item>
std::vector<Item> concatenated(std::vector<Item> first, const std::vector<Item>& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

// Both kinds of plan use the same expressions. These two are the only way between an id and the number there.

inline expr::ExprPtr reference_to(ColumnId column, Type type) {
    return expr::column(static_cast<std::uint32_t>(column), std::move(type));
}
inline ColumnId id_in(const expr::Expr& reference) {
    return ColumnId{reference.column};
}

}  // namespace tideline::sql
