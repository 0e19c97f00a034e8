#pragma once

#include "compute/operators/operators.h"
#include "core/rows/row_order.h"

namespace tideline::compute {

/// Keeps the first few of a stream of insertions, in the order of a `RowOrder`, and a bounded number of
/// others. Most rows are turned away on their first key, by the cutoff that it moves.
class FirstRows {
public:
    /// At least one must be `wanted`.
    FirstRows(std::vector<Type> types, std::vector<SortKey> order, std::size_t wanted);
    /// Nothing unless there is one group, with a small limit, and no row that falls beyond that can come
    /// back.
    static std::optional<FirstRows> of(const plan::TopK& top, const OperatorContext& context);

    void add(Chunk chunk);
    /// Gives up its rows, in no order. The cutoff stays where it is.
    Chunk take();

    bool empty() const { return kept_.empty(); }
    const Cutoff& cutoff() const { return cutoff_; }
    std::size_t memory() const { return kept_.memory() + spare_.memory(); }

private:
    Chunk rows() const { return kept_.chunk(); }
    bool less(Chunk a, std::size_t row, Chunk b, std::size_t other_row) const;
    void choose_candidates(Chunk chunk);
    void trim();

    std::vector<Type> types_;
    std::vector<SortKey> order_;
    std::size_t wanted_;
    Cutoff cutoff_;
    Block kept_, spare_;
    /// Then the last of the first `wanted_` that it keeps is the greatest of those.
    bool is_trimmed_ = false;
    Buffer<std::uint32_t> chosen_;
};

}  // namespace tideline::compute
