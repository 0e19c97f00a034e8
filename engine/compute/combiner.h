// Makes a chunk smaller on its way to an aggregate on another worker, where many of its rows share a group.
#pragma once

#include "compute/summed_rows.h"

namespace tideline::compute {

class Combiner {
public:
    /// Of the `summed` columns only the sum matters.
    Combiner(const plan::Columns& summed, const std::vector<Type>& types);

    /// The chunk itself, or fewer rows that aggregate to the same. It is valid until the next call.
    Chunk combine(Chunk chunk);

private:
    void add_up(std::span<const Diff> diffs);

    SummedRows sums_;
    PackedRows packed_;
    RowSet rows_;
    std::size_t chunks_to_pass_ = 0;  ///< Before it tries again, after one that it could not shrink.

    plan::Columns all_columns_;
    Buffer<Slot> slots_;
    Buffer<Match> matches_;
    Buffer<Int128> totals_;
    Buffer<std::uint32_t> places_;
    Block out_;
};

}  // namespace tideline::compute
