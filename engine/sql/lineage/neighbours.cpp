#include "sql/lineage/neighbours.h"

#include "expr/calls.h"

namespace tideline::sql::lineage {
namespace {

using EdgeKind = plan::FrameEdge::Kind;
using Exclusion = plan::Frame::Exclusion;
using expr::Exprs;

bool reads_whole_partition(const rel::WindowCall& call) {
    return call.function < plan::WindowFunction::FirstValue || call.frame == plan::Frame();
}

}  // namespace

Neighbours::Neighbours(Builder& builder, const RelationPtr& node)
    : builder_(builder), node_(node), rows_(node) {
    if (const auto* sessions = node->as<rel::Sessions>()) {
        group_ = concatenated(sessions->key, {node->defined.front()});
        return;
    }
    const rel::Window& window = *node->as<rel::Window>();
    group_ = window.key;
    if (std::ranges::any_of(window.calls, reads_whole_partition)) return;
    number_rows(window);
    // A row comes from itself too, even if it is not in its own frame.
    add_frame(window, {{EdgeKind::Rows}, {EdgeKind::Rows}}, {});
    for (const rel::WindowCall& call : window.calls) add_frame(window, call.frame, call);
}

void Neighbours::number_rows(const rel::Window& window) {
    place_ = builder_.add_column("place", TypeId::BigInt);
    peers_ = builder_.add_column("peers", TypeId::BigInt);
    rel::Window numbering = window;
    numbering.calls.insert(numbering.calls.end(),
                           {{plan::WindowFunction::RowNumber}, {plan::WindowFunction::DenseRank}});
    rows_ = make(std::move(numbering), node_->inputs, concatenated(node_->defined, {place_, peers_}));
}

void Neighbours::add_frame(const rel::Window& window, const plan::Frame& shape, const rel::WindowCall& call) {
    const Frame& frame = frames_.emplace_back(Frame{builder_.add_column("first", TypeId::BigInt),
                                                    builder_.add_column("last", TypeId::BigInt), shape});
    const auto counts_rows = [](const plan::FrameEdge& edge) { return edge.kind <= EdgeKind::Rows; };
    if (counts_rows(shape.start) && counts_rows(shape.end)) {
        // No partition is this long, and no sum of it and a place overflows.
        constexpr Word kFar = Word{1} << 60;
        const auto place_of = [&](const plan::FrameEdge& edge, Word unbounded) {
            const Word offset =
                edge.kind == EdgeKind::Rows ? std::clamp(edge.offset, -kFar, kFar) : unbounded;
            return expr::call("+", {builder_.ref(place_), expr::bigint(offset)});
        };
        rows_ = builder_.extend(
            rows_, {{frame.first, place_of(shape.start, -kFar)}, {frame.last, place_of(shape.end, kFar)}});
        return;
    }
    rel::Window edges{window.key, window.order};
    for (const char* extreme : {"min", "max"}) {
        rel::WindowCall& edge = edges.calls.emplace_back(call);
        edge.function = plan::WindowFunction::Aggregate;
        edge.call = {expr::resolve_aggregate(extreme, {builder_.ref(place_)}).function, {place_}};
        edge.frame.exclusion = Exclusion::None;
    }
    rows_ = make(std::move(edges), {rows_}, {frame.first, frame.last});
}

Exprs Neighbours::as_member() const {
    return builder_.refs(concatenated(group_, {place_, peers_}));
}

Exprs Neighbours::as_owner(const Frame& frame) const {
    return builder_.refs(concatenated(group_, {place_, peers_, frame.first, frame.last}));
}

Exprs Neighbours::is_within(const Frame& frame, const Exprs& owner, const Exprs& member) const {
    const std::size_t place = group_.size();
    const std::size_t peers = place + 1;
    Exprs conditions;
    for (std::size_t i = 0; i < group_.size(); ++i) conditions.push_back(identical(owner[i], member[i]));
    conditions.push_back(expr::call("<=", {owner[place + 2], member[place]}));
    conditions.push_back(expr::call("<=", {member[place], owner[place + 3]}));
    if (frame.shape.exclusion == Exclusion::Group || frame.shape.exclusion == Exclusion::Ties)
        conditions.push_back(expr::call("<>", {owner[peers], member[peers]}));
    return conditions;
}

/// Frames that all reach one end of the partition are covered by the widest, so a running total does not pair
/// every row with every earlier one.
Keys Neighbours::widest_only(Keys keys, const Frame& frame) const {
    const bool from_start = frame.shape.start.kind == EdgeKind::Unbounded;
    if (frame.shape.exclusion > Exclusion::CurrentRow ||
        (!from_start && frame.shape.end.kind != EdgeKind::Unbounded))
        return keys;
    const ColumnIds& columns = keys.rows->columns;
    rel::TopK widest{.key = {columns.begin(), columns.begin() + std::ssize(group_)},
                     .order = {{columns[keys.values.size() - (from_start ? 1 : 2)], from_start}},
                     .limit = 1};
    widest.key.insert(widest.key.end(), columns.begin() + std::ssize(keys.values), columns.end());
    keys.rows = make(std::move(widest), {keys.rows});
    return keys;
}

Keys Neighbours::behind(const Restriction& keep) const {
    const auto input_rows = [&](const Restriction& framed) {
        return keys_of(builder_, rows_, builder_.refs(node_->input()->columns), node_->free, framed);
    };
    if (frames_.empty())
        return input_rows(
            matching(builder_, keys_of(builder_, rows_, builder_.refs(group_), node_->free, keep)));
    std::vector<Keys> framed;
    for (const Frame& frame : frames_) {
        const Keys owners = widest_only(keys_of(builder_, rows_, as_owner(frame), node_->free, keep), frame);
        framed.push_back(input_rows(meeting(
            builder_, owners, [&](const Exprs& owner) { return is_within(frame, owner, as_member()); })));
    }
    return united(builder_, framed);
}

RelationPtr Neighbours::ahead_of(const RelationPtr& rows, const ColumnIds& tags) const {
    const Exprs whole = builder_.refs(node_->input()->columns);
    const RelationPtr own = semi_join(builder_, rows_, whole, rows, whole, tags);
    if (frames_.empty())
        return semi_join(builder_, rows_, builder_.refs(group_), own, builder_.refs(group_), tags);
    const RelationPtr members = Builder::shared(distinct_values(builder_, own, as_member(), tags));
    std::vector<RelationPtr> owners;
    owners.reserve(frames_.size());
    for (const Frame& frame : frames_) {
        owners.push_back(make(rel::Join{rel::JoinKind::Inner,
                                        is_within(frame, as_owner(frame), builder_.refs(members->columns))},
                              {rows_, members}));
    }
    return union_of(builder_, owners, concatenated(node_->columns, tags));
}

}  // namespace tideline::sql::lineage
