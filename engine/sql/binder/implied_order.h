// The order that rows come in before a query sorts them: a sorted subquery's, a function's, a list's.
//
// SQL promises none, but PostgreSQL keeps it and queries rely on that, as in `ARRAY(SELECT unnest(a))`.
// Here rows have no arrival order, so it is carried as unseen sort keys, which are pruned unless read.
#pragma once

#include "sql/binder/level.h"

namespace tideline::sql {

struct ImpliedOrder {
    /// Without a limit, each link in a chain of self-joins would double them.
    static constexpr std::size_t kMostKeys = 16;

    static ImpliedOrder of(const std::vector<rel::SortKey>& order, const Builder& builder);
    /// Makes this the order of `rows`, each of which gives several rows in the order `inner`.
    void nest(const Relation& rows, const ImpliedOrder& inner);
    /// Whether sorting by this first would keep together the rows that one unsorted row gave.
    bool tells_rows_apart(const expr::Expr& value) const;

    std::vector<OrderedValue> keys;
    ColumnSet unsorted;  ///< The columns of rows in no order, within each of which the keys apply.
};

/// The query's visible columns, and then any others that it is sorted by.
ColumnIds visible_and_sorted_by(const BoundQuery& query);

/// Whether the aggregate's result shows an order that the call itself does not give.
bool shows_input_order(const PendingCall& call);

/// Orders a window that has no ORDER BY, if its result depends on the rows' positions.
void adopt_order(PendingWindow& window, const ImpliedOrder& implied);
/// The order that computing a window leaves its rows in.
ImpliedOrder order_after(const PendingWindow& window);

}  // namespace tideline::sql
