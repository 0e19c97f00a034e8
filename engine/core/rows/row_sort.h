// Sorts many rows while seldom comparing two.
//
// Comparing rows misses the cache twice and looks at their types. So each row's first key is normalised to a
// 64-bit digit, which is sorted beside its slot, and only the rows that tie go on to the next digit.
#pragma once

#include "core/rows/row_order.h"
#include "core/rows/row_table.h"

namespace tideline {

/// Leaves the slots in the order of `order.less`.
void sort_rows(std::span<Slot> slots, const RowSet& rows, const RowOrder& order);

}  // namespace tideline
