#include "sql/binder/implied_order.h"

namespace tideline::sql {

ImpliedOrder ImpliedOrder::of(const std::vector<rel::SortKey>& order, const Builder& builder) {
    ImpliedOrder implied;
    for (const rel::SortKey& key : std::span(order).first(std::min(order.size(), kMostKeys)))
        implied.keys.push_back({builder.ref(key.column), key.descending, key.nulls_first});
    return implied;
}

void ImpliedOrder::nest(const Relation& rows, const ImpliedOrder& inner) {
    if (keys.empty()) {
        unsorted = inner.unsorted;
        if (!inner.keys.empty()) unsorted.insert(rows.columns.begin(), rows.columns.end());
    }
    keys.insert(keys.end(), inner.keys.begin(), inner.keys.end());
    keys.resize(std::min(keys.size(), kMostKeys));
}

bool ImpliedOrder::tells_rows_apart(const expr::Expr& value) const {
    const ColumnSet read = columns_in(value);
    return !read.empty() && std::ranges::includes(unsorted, read) && !expr::is_random(value);
}

ColumnIds visible_and_sorted_by(const BoundQuery& query) {
    ColumnIds columns = ids_of(query.columns);
    for (const rel::SortKey& key : query.order) {
        if (std::ranges::count(columns, key.column) == 0) columns.push_back(key.column);
    }
    return columns;
}

bool shows_input_order(const PendingCall& call) {
    return call.function->fold != nullptr && call.order.empty() && !call.distinct;
}

void adopt_order(PendingWindow& window, const ImpliedOrder& implied) {
    using plan::WindowFunction;
    using Edge = plan::FrameEdge;
    using Exclusion = plan::Frame::Exclusion;
    plan::Frame& frame = window.shape.frame;
    const WindowFunction function = window.shape.function;
    const bool counts_peers = (function >= WindowFunction::Rank && function <= WindowFunction::CumeDist) ||
                              frame.exclusion == Exclusion::Group || frame.exclusion == Exclusion::Ties;
    const bool counts_rows = function != WindowFunction::Aggregate || shows_input_order(window.call) ||
                             frame.start.kind == Edge::Kind::Rows || frame.end.kind == Edge::Kind::Rows;
    if (!window.order.empty() || implied.keys.empty() || counts_peers || !counts_rows) return;
    window.order = implied.keys;
    // As the query is written, all the rows are peers.
    for (Edge* edge : {&frame.start, &frame.end}) {
        if (edge->kind == Edge::Kind::Groups) *edge = {};
    }
}

ImpliedOrder order_after(const PendingWindow& window) {
    ImpliedOrder implied;
    for (const expr::ExprPtr& part : window.partition) implied.keys.push_back({part});
    implied.keys.insert(implied.keys.end(), window.order.begin(), window.order.end());
    return implied;
}

}  // namespace tideline::sql
