#include "sql/optimizer/placement.h"

namespace tideline::sql {

std::uint32_t Placement::operator()(ColumnId column) const {
    const auto found = std::ranges::find(columns_, column);
    ensure(found != columns_.end(), "an operator's input has the columns that it names");
    return static_cast<std::uint32_t>(found - columns_.begin());
}

SortKey Placement::operator()(const rel::SortKey& key) const {
    return {(*this)(key.column), key.descending, key.nulls_first};
}

plan::Aggregate Placement::operator()(const rel::Aggregate& call) const {
    const auto filter = call.filter ? std::optional((*this)(*call.filter)) : std::nullopt;
    return {call.function, each(call.arguments), filter, call.distinct, each(call.order)};
}

plan::WindowCall Placement::operator()(const rel::WindowCall& call) const {
    plan::WindowCall placed{call.function, (*this)(call.call), call.frame, call.fixed_offset};
    const auto place_edge = [&](const std::optional<rel::WindowCall::RangeEdge>& range,
                                plan::FrameEdge& edge) {
        if (!range) return;
        edge.key = (*this)(range->key);
        edge.bound = (*this)(range->bound);
    };
    place_edge(call.range_start, placed.frame.start);
    place_edge(call.range_end, placed.frame.end);
    return placed;
}

plan::Reduce Placement::operator()(const rel::Reduce& reduce) const {
    return {each(reduce.key), each(reduce.aggregates), reduce.is_distinct};
}

plan::TopK Placement::operator()(const rel::TopK& top) const {
    return {each(top.key), each(top.order), top.offset, top.limit};
}

plan::Window Placement::operator()(const rel::Window& window) const {
    return {each(window.key), each(window.order), each(window.calls)};
}

}  // namespace tideline::sql
