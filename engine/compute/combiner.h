// Adds rows up on their way to an aggregate on another worker, where many of them share a group.
#pragma once

#include "compute/summed_rows.h"

namespace tideline::compute {

class Combiner {
public:
    /// Of the `summed` columns only the sum matters.
    Combiner(const plan::Columns& summed, const std::vector<Type>& types);

    /// False if it leaves the chunk to go as it is, because rows have lately had little in common.
    bool absorb(Chunk chunk);
    bool is_empty() const { return rows_.size() == 0; }
    bool is_full() const { return rows_.size() >= kBlockRows; }
    /// Rows that aggregate to the same as all those absorbed since the last call. They last until the next.
    Chunk drain();

private:
    SummedRows sums_;
    PackedRows packed_;
    RowSet rows_;
    Buffer<Match> counts_;
    Buffer<Int128> totals_;  ///< By row, then by summed column.
    std::size_t absorbed_ = 0;
    std::size_t chunks_to_pass_ = 0;

    Buffer<Slot> slots_;
    Buffer<std::uint32_t> places_;
    Block out_;
};

}  // namespace tideline::compute
