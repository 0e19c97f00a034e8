// What a join knows of one of its sides: rows of its own, or a shared index, and how to find them by key.
#pragma once

#include "compute/factored_rows.h"
#include "compute/index_reader.h"
#include "compute/range_index.h"
#include "compute/summed_rows.h"

namespace tideline::compute {

/// Pairs of a row of a chunk and a stored row with the same key.
struct CandidatePairs {
    Buffer<std::uint32_t> probing;
    Buffer<Match> stored;
};

class JoinSide {
public:
    /// A side keeps its rows whole only where each must have a slot: if it is preserved, or has ranges.
    static bool is_factored(const plan::JoinSide& side) {
        return !side.index && !side.preserved && !side.lower;
    }

    JoinSide(const plan::JoinSide& side, std::size_t first_column, const SharedArrangements& indexes,
             JoinKeys& join_keys, bool only_probes);

    bool has(std::size_t column) const { return column - first_column < plan.columns.size(); }
    /// What a match names. These may be the rows without their keys.
    const RowSet& rows() const { return factored_ ? factored_->rests() : arrangement().rows(); }
    /// Appends a column of the rows that `next_pairs` last gave, which are `packed`, to an empty `out`. It
    /// must not be part of the key.
    void unpack(std::span<const PackedRow> packed, std::size_t column, Column& out) const;

    /// Packs the keys of a chunk of its own, which searching for its matches and storing it both need.
    void take_keys(Chunk chunk);
    /// Starts to look for the rows that the other side's chunk can meet.
    void search(JoinSide& other, Chunk chunk, const std::vector<bool>& nulls_match, Time visible);
    /// Replaces `pairs` with about a block of them. False if there were none left.
    bool next_pairs(CandidatePairs& pairs);

    /// `matched` counts each row's matches, if this side is preserved.
    void store(Chunk chunk, std::span<const Diff> matched);
    /// Keeps the rows as they came, which is cheap. No search finds them until `store_backlog`.
    void put_off(Chunk chunk, std::span<const Diff> matched);
    bool has_backlog() const { return !backlog_.empty(); }
    /// One block of it.
    void store_backlog();

    std::size_t memory() const;

    const plan::JoinSide& plan;
    std::size_t first_column;  ///< Among the columns of both sides.
    std::optional<IndexReader> shared;
    plan::NodeId last_feeder = 0;
    Buffer<Diff> matches;  ///< By slot, if preserved.

private:
    struct Unstored {
        Block rows;
        Buffer<Diff> matched;
    };

    const Arrangement& arrangement() const { return shared ? shared->arrangement() : *own_; }
    void read_index(CandidatePairs& pairs);

    std::vector<Type> types_;
    JoinKeys& join_keys_;
    std::optional<Arrangement> own_;
    std::optional<FactoredRows> factored_;
    plan::Columns rest_;  ///< The columns that are not in the key.
    std::vector<const Column*> rest_columns_;
    std::optional<SummedRows> sums_;
    std::optional<RangeIndex> ranges_;
    std::deque<Unstored> backlog_;
    std::size_t backlog_bytes_ = 0;

    // Of its own latest chunk
    PackedRows keys_;
    Buffer<Slot> own_key_slots_;  ///< Among the join's keys, if a search has looked there.

    // The search in progress
    Buffer<Slot> key_slots_;
    Buffer<Arrangement::Walker> walkers_;
    Buffer<Int128> totals_;
    Time visible_ = 0;
    std::uint32_t next_key_ = 0;       ///< To look up in an index.
    Buffer<Match> found_;              ///< For the key before that…
    std::span<const Match> unpaired_;  ///< …and those of them that are left.
};

}  // namespace tideline::compute
