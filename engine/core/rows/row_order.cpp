#include "core/rows/row_order.h"

#include "core/values/order.h"

namespace tideline {

int compare_for_sort(const Type& type, const SortKey& key, Datum a, Datum b) {
    if (a.null || b.null) return (key.nulls_first ? -1 : 1) * (int{a.null} - int{b.null});
    if (key.descending) std::swap(a, b);
    if (type.is_integer()) return int{a.word > b.word} - int{a.word < b.word};
    return compare_values(type, a, b);
}

RowOrder::RowOrder(std::vector<Type> types, std::vector<SortKey> keys)
    : types_(std::move(types)), keys_(std::move(keys)), layout_(types_) {}

int RowOrder::compare_keys(PackedRow a, PackedRow b) const {
    for (const SortKey& key : keys_) {
        const Type& type = types_[key.column];
        const Word x = layout_.word(a, key.column);
        const Word y = layout_.word(b, key.column);
        // Most keys are integers or times, whose words are in order.
        if ((type.is_integer() || type.has_date()) && !RowLayout::is_null(a, key.column) &&
            !RowLayout::is_null(b, key.column)) {
            if (x != y) return (x < y) != key.descending ? -1 : 1;
            continue;
        }
        const int order =
            compare_for_sort(type, key, layout_.datum(a, key.column), layout_.datum(b, key.column));
        if (order != 0) return order;
    }
    return 0;
}

bool RowOrder::less(PackedRow a, PackedRow b) const {
    if (const int order = compare_keys(a, b); order != 0) return order < 0;
    for (std::size_t column = 0; column < types_.size(); ++column) {
        const auto order = layout_.datum(a, column) <=> layout_.datum(b, column);
        if (std::is_neq(order)) return std::is_lt(order);
    }
    return false;
}

}  // namespace tideline
