// Rows with some columns summed away: aggregation, pushed below a join or an exchange.
//
// Rows that differ only in those columns are stored as one, beside their number and their totals. To a sum,
// n rows that total s are the same as one row of s and n - 1 rows of zero, so that is how they are read back.
// Nothing above needs to know. A numeric's zero keeps its scale, and one that is too long for a word
// is stored as it is.
#pragma once

#include "compute/arrangement.h"
#include "core/values/numbers/integer.h"

namespace tideline::compute {

class SummedRows {
public:
    SummedRows(const plan::Columns& summed, std::span<const Type> types)
        : summed_(summed), zeros_(make_columns(choose_types(types, summed))), amounts_(summed.size()) {}

    /// Gives the columns with zero or NULL in place of the summed values, which are then the `amounts`.
    ColumnRefs take_amounts(ColumnRefs columns);
    std::span<const Buffer<Word>> amounts() const { return amounts_; }

    /// Replaces each match with the rows that stand for it and its totals, and repeats its place to suit.
    void spell_out(Buffer<std::uint32_t>& places, Buffer<Match>& matches, std::span<const Int128> totals);
    /// Overwrites `out` with those rows' values, if it is for a summed column.
    void fill(std::uint32_t column, Column& out) const;

private:
    const plan::Columns& summed_;

    std::vector<Column> zeros_;
    std::vector<Buffer<Word>> amounts_;
    mutable Column filled_{Physical::Bytes};
    std::vector<const Column*> columns_;
    Buffer<std::uint32_t> places_;
    Buffer<Match> matches_;
    Buffer<Word> values_;  ///< By row, then by summed column.
};

}  // namespace tideline::compute
