#include "sql/lineage/earlier.h"

#include "core/values/times/datetime.h"
#include "expr/calls.h"

namespace tideline::sql::lineage {

RelationPtr EarlierPlan::of(const RelationPtr& node) {
    if (const auto known = known_.find(node); known != known_.end()) return known->second;
    std::vector<RelationPtr> inputs;
    inputs.reserve(node->inputs.size());
    for (const RelationPtr& input : node->inputs) inputs.push_back(of(input));
    return known_[node] = attribute(make(operator_of(*node), std::move(inputs), node->defined), node->span);
}

Relation::Op EarlierPlan::operator_of(const Relation& node) const {
    if (const auto* get = node.as<rel::Get>())
        return rel::Constant{environment_.rows_as_of(environment_.catalog.get(get->object), time_)};
    if (const auto* closing = node.as<rel::EmitOnClose>()) {
        const expr::ExprPtr end = builder_.ref(closing->end);
        const Value clock(read_clock(closing->watermarks, closing->terms.clock.ticks_per_ms));
        return rel::Filter{{expr::call("<=", {end, expr::literal(clock, end->type)})}};
    }
    const auto stop_clock = [&](const expr::ExprPtr& part) -> expr::ExprPtr {
        if (part->is(expr::Kind::Now)) return expr::bigint(static_cast<Word>(time_));
        if (!part->is(expr::Kind::Watermark)) return nullptr;
        std::vector<ObjectId> watermarks;
        for (const Value& id : *part->members) watermarks.push_back(static_cast<ObjectId>(id.word()));
        return expr::literal(Value(read_clock(watermarks, part->literal.word())), part->type);
    };
    return map_expressions(node.op,
                           [&](const expr::ExprPtr& value) { return expr::rewrite(value, stop_clock); });
}

/// As `plan::Clock` defines it. A watermark only rises, so its retracted rows do no harm.
Word EarlierPlan::read_clock(std::span<const ObjectId> watermarks, Word ticks_per_ms) const {
    Word least = watermarks.empty() ? kInfinitePast : kInfiniteFuture;
    for (const ObjectId id : watermarks) {
        Word watermark = kInfinitePast;
        for (const BlockPtr& block : environment_.rows_as_of(environment_.catalog.get(id), time_)) {
            for (std::size_t row = 0; row < block->size(); ++row)
                watermark = std::max(watermark, block->column(0).word(row));
        }
        least = std::min(least, watermark);
    }
    if (ticks_per_ms == 0) return least;
    return std::max(least,
                    static_cast<Word>(std::min<Int128>(Int128{time_} * ticks_per_ms, kInfiniteFuture)));
}

}  // namespace tideline::sql::lineage
