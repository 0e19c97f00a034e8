#include "compute/operators/window_slice.h"

#include <bit>
#include <numeric>
#include <ranges>

#include "compute/row_filter.h"

namespace tideline::compute {
namespace {

using plan::FrameEdge;
using plan::WindowFunction;

/// Beyond any partition, yet safe to add to.
constexpr Word kFarthest = Word{1} << 40;
constexpr std::size_t kMostRowsInSlice = 100'000'000;

bool is_running(const plan::WindowCall& call) {
    return call.function == WindowFunction::Aggregate && call.frame.start.kind == FrameEdge::Kind::Unbounded;
}

void widen_for_frame(WindowReach& reach, const plan::WindowCall& call) {
    const plan::Frame& frame = call.frame;
    reach.peers |= frame.exclusion != plan::Frame::Exclusion::None;
    for (const FrameEdge& edge : {frame.start, frame.end}) {
        if (edge.kind == FrameEdge::Kind::Rows) reach.rows = std::max(reach.rows, std::abs(edge.offset));
        if (edge.kind == FrameEdge::Kind::Value) reach.by_value.push_back(edge);
        reach.peers |= edge.kind == FrameEdge::Kind::Groups || edge.kind == FrameEdge::Kind::Value;
        reach.from_start |= edge.kind == FrameEdge::Kind::Groups && edge.offset != 0;
    }
    reach.from_start |= frame.end.kind == FrameEdge::Kind::Unbounded;
    if (frame.start.kind != FrameEdge::Kind::Unbounded) return;
    reach.to_end = true;
    reach.from_start |= !is_running(call) || call.call.function->fold != nullptr;
}

Datum fraction(Word numerator, Word denominator) {
    return Datum::of(std::bit_cast<Word>(static_cast<double>(numerator) / static_cast<double>(denominator)));
}

Word tile_of(Word row, Word rows, Word tiles) {
    if (tiles <= 0)
        throw Error(sqlstate::kInvalidNtileArgument, "argument of ntile must be greater than zero");
    const Word small = rows / tiles;
    const Word in_large = rows % tiles * (small + 1);
    return 1 + (row < in_large ? row / (small + 1) : rows % tiles + (row - in_large) / small);
}

}  // namespace

WindowReach reach_of(const std::vector<plan::WindowCall>& calls) {
    WindowReach reach;
    for (const plan::WindowCall& call : calls) {
        switch (call.function) {
            case WindowFunction::DenseRank: reach.peers = reach.counts_groups = true; break;
            case WindowFunction::Rank: reach.peers = true; [[fallthrough]];
            case WindowFunction::RowNumber: reach.counts_rows = true; break;
            case WindowFunction::PercentRank:
            case WindowFunction::CumeDist:
            case WindowFunction::Ntile: reach.from_start = true; break;
            case WindowFunction::Lag:
            case WindowFunction::Lead:
                reach.from_start |= !call.fixed_offset;
                reach.rows = std::max(reach.rows, std::abs(call.fixed_offset.value_or(0)));
                break;
            default: widen_for_frame(reach, call);
        }
    }
    reach.to_end |= reach.from_start;
    return reach;
}

WindowSlice::WindowSlice(const plan::Window& window, const std::vector<Type>& input,
                         const std::vector<Type>& output)
    : plan_(window), types_(input), rows_(input) {
    const WindowReach reach = reach_of(window.calls);
    is_suffix_ = reach.to_end && !reach.from_start;
    // Aggregates also see each row's position, for those that depend on order.
    types_.emplace_back(TypeId::BigInt);
    piece_ = Block(types_);
    for (const plan::WindowCall& call : window.calls) {
        const Type& result = output[input.size() + calls_.size()];
        calls_.push_back({call, std::nullopt, Column(result.physical())});
        if (call.function != WindowFunction::Aggregate) continue;
        plan::Aggregate in_order = call.call;
        in_order.order = {SortKey{static_cast<std::uint32_t>(input.size())}};
        calls_.back().aggregator.emplace(in_order, types_);
    }
}

std::size_t WindowSlice::memory() const {
    std::size_t total = rows_.memory();
    for (const Call& call : calls_)
        total += call.results.memory() + (call.aggregator ? call.aggregator->memory() : 0);
    return total;
}

void WindowSlice::clear() {
    copies_.clear();
    peer_starts_.clear();
    rows_.clear();
}

void WindowSlice::add(Match row, bool is_peer_of_last) {
    if (copies_.size() + row.count > kMostRowsInSlice)
        throw Error(sqlstate::kProgramLimitExceeded, "a window partition has more than {} rows",
                    kMostRowsInSlice);
    if (!is_peer_of_last) peer_starts_.push_back(static_cast<Word>(copies_.size()));
    copies_.resize(copies_.size() + row.count, {row.row, 1});
}

void WindowSlice::load(const RowSet& rows) {
    unpack_matches(rows, copies_, rows_);
}

void WindowSlice::fold_into(expr::GroupId partition, Totals& totals, Diff sign) {
    if (!is_suffix_) return;
    totals.rows += sign * size();
    totals.peer_groups += sign * static_cast<Word>(peer_starts_.size());
    for (Call& call : calls_) {
        if (!is_running(call.plan)) continue;
        make_room(call, partition);
        accumulate(call, partition, {0, size()}, sign);
    }
}

Chunk WindowSlice::evaluate(expr::GroupId partition, Totals before, Diff sign, ErrorCounts& errors) {
    peer_group_.clear();
    for (Word group = 0; group < std::ssize(peer_starts_); ++group) {
        peer_group_.resize(group + 1 < std::ssize(peer_starts_) ? peer_starts_[group + 1] : size(), group);
    }
    const ColumnRefs inputs = rows_.chunk().columns;
    out_.assign(inputs.begin(), inputs.end());
    for (Call& call : calls_) {
        call.results.clear();
        call.first_tiled = 0;
        while (call.plan.function == WindowFunction::Ntile && call.first_tiled < size() &&
               argument(call, 0, call.first_tiled).null)
            ++call.first_tiled;
        out_.push_back(&call.results);
        if (call.aggregator) aggregate(call, partition);
        for (Word row = 0; !call.aggregator && row < size(); ++row) {
            try {
                call.results.push(result_at(call, row, before));
            } catch (const Error& error) {
                errors_.push_back({static_cast<std::uint32_t>(row), error});
                call.results.push_null();
            }
        }
    }
    diffs_.assign(rows_.size(), sign);
    keep_first_errors(errors_);
    for (const auto& [row, error] : errors_) errors.add(error, std::exchange(diffs_[row], 0));
    errors_.clear();
    return {out_, diffs_};
}

Datum WindowSlice::argument(const Call& call, std::size_t index, Word row) const {
    return rows_.column(call.plan.call.arguments[index]).datum(row);
}

WindowSlice::Span WindowSlice::peers_of(Word row) const {
    constexpr FrameEdge kOwnGroup{FrameEdge::Kind::Groups};
    return {edge_of(kOwnGroup, false, row), edge_of(kOwnGroup, true, row)};
}

Word WindowSlice::edge_of(const FrameEdge& edge, bool is_end, Word row) const {
    const Word offset = std::clamp(edge.offset, -kFarthest, kFarthest) + (is_end ? 1 : 0);
    switch (edge.kind) {
        case FrameEdge::Kind::Unbounded: return is_end ? size() : 0;
        case FrameEdge::Kind::Rows: return std::clamp<Word>(row + offset, 0, size());
        case FrameEdge::Kind::Groups: {
            const Word group = std::max<Word>(peer_group_[row] + offset, 0);
            return group < std::ssize(peer_starts_) ? peer_starts_[group] : size();
        }
        case FrameEdge::Kind::Value: break;
    }
    const Datum bound = rows_.column(edge.bound).datum(row);
    const auto all = std::views::iota(std::uint32_t{0}, static_cast<std::uint32_t>(size()));
    return std::ranges::partition_point(all,
                                        [&](std::uint32_t other) {
                                            const Datum key = rows_.column(edge.key).datum(other);
                                            return compare_for_sort(types_[edge.key], plan_.order.front(),
                                                                    key, bound) < (is_end ? 1 : 0);
                                        }) -
           all.begin();
}

WindowSlice::Span WindowSlice::frame_of(const plan::Frame& frame, Word row) const {
    const Word start = edge_of(frame.start, false, row);
    return {start, std::max(start, edge_of(frame.end, true, row))};
}

std::array<WindowSlice::Span, 3> WindowSlice::parts_of(const plan::Frame& frame, Word row) const {
    using Exclusion = plan::Frame::Exclusion;
    const Span whole = frame_of(frame, row);
    if (frame.exclusion == Exclusion::None) return {whole};
    const auto inside = [&](Word at) { return std::clamp(at, whole.start, whole.end); };
    const Span gap = frame.exclusion == Exclusion::CurrentRow ? Span{row, row + 1} : peers_of(row);
    const Span own = frame.exclusion == Exclusion::Ties ? Span{inside(row), inside(row + 1)} : Span{};
    return {Span{whole.start, inside(gap.start)}, own, Span{inside(gap.end), whole.end}};
}

Datum WindowSlice::result_at(const Call& call, Word row, Totals before) const {
    switch (call.plan.function) {
        case WindowFunction::RowNumber: return Datum::of(before.rows + row + 1);
        case WindowFunction::Rank: return Datum::of(before.rows + peers_of(row).start + 1);
        case WindowFunction::DenseRank: return Datum::of(before.peer_groups + peer_group_[row] + 1);
        case WindowFunction::PercentRank: return fraction(peers_of(row).start, std::max<Word>(size() - 1, 1));
        case WindowFunction::CumeDist: return fraction(peers_of(row).end, size());
        case WindowFunction::Ntile: {
            if (row < call.first_tiled) return {};
            return Datum::of(
                tile_of(row - call.first_tiled, size(), argument(call, 0, call.first_tiled).word));
        }
        case WindowFunction::Lag:
        case WindowFunction::Lead: {
            const Datum offset = argument(call, 1, row);
            if (offset.null) return {};
            const Word other =
                call.plan.function == WindowFunction::Lag ? row - offset.word : row + offset.word;
            return other >= 0 && other < size() ? argument(call, 0, other) : argument(call, 2, row);
        }
        case WindowFunction::FirstValue: return nth_in_frame(call, row, 0);
        case WindowFunction::LastValue: {
            Word rows = 0;
            for (const auto [start, end] : parts_of(call.plan.frame, row)) rows += end - start;
            return rows == 0 ? Datum{} : nth_in_frame(call, row, rows - 1);
        }
        case WindowFunction::NthValue:
        case WindowFunction::Aggregate: break;
    }
    const Datum nth = argument(call, 1, row);
    if (nth.null) return {};
    if (nth.word <= 0)
        throw Error(sqlstate::kInvalidNthValueArgument, "argument of nth_value must be greater than zero");
    return nth_in_frame(call, row, nth.word - 1);
}

Datum WindowSlice::nth_in_frame(const Call& call, Word row, Word nth) const {
    for (const auto [start, end] : parts_of(call.plan.frame, row)) {
        if (nth < end - start) return argument(call, 0, start + nth);
        nth -= end - start;
    }
    return {};
}

/// Slides the frame along the slice, adding and retracting rows, and leaves the state as it found it.
void WindowSlice::aggregate(Call& call, expr::GroupId partition) {
    make_room(call, partition);
    std::array<Span, 3> held{};
    const std::size_t parts = call.plan.frame.exclusion == plan::Frame::Exclusion::None ? 1 : held.size();
    const auto move_to = [&](const std::array<Span, 3>& wanted) {
        for (std::size_t part = 0; part < parts; ++part) {
            const Span from = std::exchange(held[part], wanted[part]);
            const Span to = wanted[part];
            accumulate(call, partition, {to.start, std::min(to.end, from.start)}, 1);
            accumulate(call, partition, {std::max(to.start, from.end), to.end}, 1);
            accumulate(call, partition, {from.start, std::min(from.end, to.start)}, -1);
            accumulate(call, partition, {std::max(from.start, to.end), from.end}, -1);
        }
    };
    for (Word row = 0; row < size(); ++row) {
        move_to(parts_of(call.plan.frame, row));
        const std::size_t known = errors_.size();
        call.aggregator->results({&partition, 1}, call.results, errors_);
        if (errors_.size() > known) errors_.back().row = static_cast<std::uint32_t>(row);
    }
    move_to({});
}

void WindowSlice::make_room(Call& call, expr::GroupId partition) {
    partitions_ = std::max<std::size_t>(partitions_, partition + 1);
    call.aggregator->resize(partitions_);
}

void WindowSlice::accumulate(Call& call, expr::GroupId partition, Span span, Diff diff) {
    if (span.start >= span.end) return;
    selection_.resize(span.end - span.start);
    std::iota(selection_.begin(), selection_.end(), span.start);
    piece_.clear();
    for (const auto column : call.plan.call.arguments) {
        if (piece_.column(column).size() == 0) piece_.column(column).append(rows_.column(column), selection_);
    }
    if (const auto filter = call.plan.call.filter; filter && piece_.column(*filter).size() == 0) {
        piece_.column(*filter).append(rows_.column(*filter), selection_);
    }
    std::ranges::copy(selection_, piece_.columns().back().extend_words(selection_.size()));
    piece_.diffs().assign(selection_.size(), diff);
    groups_.assign(selection_.size(), partition);
    call.aggregator->update(groups_, piece_.chunk());
}

}  // namespace tideline::compute
