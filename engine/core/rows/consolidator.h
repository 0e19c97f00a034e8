// Sums the diffs of equal rows, so that what cancels is gone.
#pragma once

#include "core/rows/row_order.h"
#include "core/rows/row_table.h"

namespace tideline {

class Consolidator {
public:
    explicit Consolidator(std::span<const Type> types) : packed_(types), counts_(types) {}

    void add(Chunk chunk, Diff sign = 1);

    /// Has them drained in this order, and not that of first arrival. Nothing may be added after.
    void sort(const RowOrder& order);
    /// Replaces `out` with the next rows; false if there were none. After the last it is empty again.
    bool drain(Block& out);

    const RowTable<Diff>& counts() const { return counts_; }
    bool empty() const { return counts_.size() == 0; }
    std::size_t memory() const { return counts_.memory(); }

private:
    PackedRows packed_;
    RowTable<Diff> counts_;
    Buffer<Slot> slots_;
    Buffer<Slot> sorted_;
    Slot drained_ = 0;
};

/// The rows of `added` less those of `removed`, each once.
Blocks consolidate(std::span<const Type> types, const Blocks& added, const Blocks& removed = {});

bool has_retractions(std::span<const Diff> diffs);

/// Streams a collection's contents without the rows that were retracted. It hashes against the
/// retractions alone, so it needs memory only for them, and no work at all where there are none.
class RetractionFilter {
public:
    explicit RetractionFilter(std::span<const Type> types) : packed_(types), owed_(types), scratch_(types) {}

    /// Every chunk that has retractions must be noted before any is filtered.
    void note(Chunk chunk);
    /// The chunk itself, or what is left of it, valid until the next call.
    Chunk filter(Chunk chunk);

private:
    void sketch(Chunk chunk);
    void sketch_retractions();
    void find_suspects(Chunk chunk);

    /// The sketches of the retracted rows. Most rows miss this, and are spared packing and probing.
    std::vector<bool> suspected_;
    Buffer<std::uint32_t> sketches_;
    PackedRows packed_;
    RowTable<Diff> owed_;
    Block scratch_;
    Buffer<Slot> slots_;
    Buffer<std::uint32_t> rows_;
    Buffer<Diff> diffs_;
};

/// Throws if a row would have more copies than a Diff can count.
Diff multiply_diffs(Diff a, Diff b);

}  // namespace tideline
