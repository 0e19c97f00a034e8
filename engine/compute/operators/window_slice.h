// Evaluates window functions over a run of one partition's rows, in order and with copies spelled out.
#pragma once

#include "compute/aggregator.h"
#include "compute/arrangement.h"
#include "core/rows/batch.h"

namespace tideline::compute {

/// How far apart two rows can be while one's result depends on the other.
struct WindowReach {
    Word rows = 0;
    bool peers = false;
    std::vector<plan::FrameEdge> by_value;
    /// Results count the rows, or the groups of peers, before them. A change in that count reaches on until
    /// another change cancels it.
    bool counts_rows = false, counts_groups = false;
    /// A change can affect every later row, as with a running sum.
    bool to_end = false;
    /// And what comes before a slice cannot be summed up, so it must be the whole partition.
    bool from_start = false;
};

WindowReach reach_of(const std::vector<plan::WindowCall>& calls);

class WindowSlice {
public:
    struct Totals {
        Word rows = 0;
        Word peer_groups = 0;
    };

    WindowSlice(const plan::Window& window, const std::vector<Type>& input, const std::vector<Type>& output);

    /// Starts a slice. Its rows are added in order, and then loaded from the set that they are in.
    void clear();
    void add(Match row, bool is_peer_of_last);
    void load(const RowSet& rows);
    /// The rows, with their copies spelled out, and where among those each group of peers starts.
    std::span<const Match> copies() const { return copies_; }
    std::span<const Word> peer_starts() const { return peer_starts_; }

    /// For slices that run to the partition's end, these keep the totals and running aggregates
    /// standing for all of the partition that is not loaded.
    void remove_from(expr::GroupId partition, Totals& totals) { fold_into(partition, totals, -1); }
    void add_to(expr::GroupId partition, Totals& totals) { fold_into(partition, totals, 1); }

    /// Gives `sign` copies of each row with its results. A row that fails has none, and adds to `errors`.
    Chunk evaluate(expr::GroupId partition, Totals before, Diff sign, ErrorCounts& errors);

    std::size_t memory() const;

private:
    /// Rows `[start, end)`.
    struct Span {
        Word start, end;
    };
    struct Call {
        const plan::WindowCall& plan;
        std::optional<Aggregator> aggregator;
        Column results;
        Word first_tiled =
            0;  ///< For ntile, the first row whose argument is not NULL. That row gives the count.
    };

    Word size() const { return static_cast<Word>(rows_.size()); }
    Datum argument(const Call& call, std::size_t index, Word row) const;
    Span peers_of(Word row) const;
    Word edge_of(const plan::FrameEdge& edge, bool is_end, Word row) const;
    Span frame_of(const plan::Frame& frame, Word row) const;
    /// The frame less its exclusion, as up to three spans in order.
    std::array<Span, 3> parts_of(const plan::Frame& frame, Word row) const;

    Datum result_at(const Call& call, Word row, Totals before) const;
    Datum nth_in_frame(const Call& call, Word row, Word nth) const;
    void aggregate(Call& call, expr::GroupId partition);
    void make_room(Call& call, expr::GroupId partition);
    void accumulate(Call& call, expr::GroupId partition, Span span, Diff diff);
    void fold_into(expr::GroupId partition, Totals& totals, Diff sign);

    const plan::Window& plan_;
    std::vector<Type> types_;
    bool is_suffix_;
    std::vector<Call> calls_;
    std::size_t partitions_ = 0;

    Buffer<Match> copies_;
    Block rows_;
    Buffer<Word> peer_starts_;
    Buffer<Word> peer_group_;  ///< Of each row.
    Block piece_;
    Buffer<std::uint32_t> selection_;
    Buffer<expr::GroupId> groups_;
    expr::RowErrors errors_;
    std::vector<const Column*> out_;
    Buffer<Diff> diffs_;
};

}  // namespace tideline::compute
