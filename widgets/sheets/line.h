// Rows are never copied out of the engine's batches: the window points at them, and orders the pointers.
#pragma once

#include "tideline/results.h"

namespace tideline::widgets {

struct RowRef {
    api::RowsPtr rows;
    std::size_t index = 0;

    std::optional<std::string> text(std::size_t column) const { return rows->text(index, column); }
    int compare(std::size_t column, const RowRef& other) const {
        return rows->compare(index, column, *other.rows, other.index);
    }
    int compare(const api::OrderKey& key, const RowRef& other) const {
        const int order = compare(key.column, other);
        // NULL is the greatest value, unless the key puts it at the other end.
        const bool moves_null =
            order != 0 && key.nulls_first != key.descending && (!text(key.column) || !other.text(key.column));
        return key.descending != moves_null ? -order : order;
    }
};

/// One line of a table.
struct Line {
    RowRef row;
    /// Zero for a row that has gone, but lingers to be seen going. In a change log, the diff.
    std::int64_t copies = 1;
    std::int64_t before = 0;   ///< Its copies as shown before its latest change.
    api::Time time = 0;        ///< Of its latest change; zero if it has had none.
    std::int64_t ordinal = 0;  ///< Its place, where the order is given.
    /// The row that it replaced. Only a copy that is handed to a menu has it, and never a sheet's own.
    std::shared_ptr<const RowRef> was;
};

struct SortKey {
    std::size_t column = 0;
    bool descending = false;

    bool operator==(const SortKey&) const = default;
};

/// By the user's key, if there is one; then by ordinal, by the query's ORDER BY, and by every column.
struct LineOrder {
    std::size_t columns = 0;
    std::optional<SortKey> key;
    std::vector<api::OrderKey> order_by;

    int compare(const Line& a, const Line& b) const {
        int order = key ? a.row.compare(key->column, b.row) : 0;
        if (order != 0) return key->descending ? -order : order;
        if (a.ordinal != b.ordinal) return a.ordinal < b.ordinal ? -1 : 1;
        for (auto each = order_by.begin(); order == 0 && each != order_by.end(); ++each)
            order = a.row.compare(*each, b.row);
        for (std::size_t column = 0; order == 0 && column < columns; ++column)
            order = a.row.compare(column, b.row);
        return order;
    }
    bool operator()(const Line& a, const Line& b) const { return compare(a, b) < 0; }
};

}  // namespace tideline::widgets
