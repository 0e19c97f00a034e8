// Works a plan out from scratch, as plainly as possible, to say what the operators should have made of it.
// It knows the integer aggregates and window functions that QueryGenerator uses.
#pragma once

#include <map>

#include "core/rows/batch.h"
#include "plan/plan.h"

namespace tideline::testing {

using Bag = std::map<Row, Diff>;
using Rows = std::vector<Row>;

void add_to(Bag& bag, const Row& row, Diff copies);

Row chosen(const Row& row, const plan::Columns& columns);
Row joined(Row left, const Row& right);
/// Each group's rows, with copies spelled out, in order.
std::map<Row, Rows> sorted_groups(const Bag& bag, const plan::Columns& key,
                                  const std::vector<SortKey>& order);
Value aggregate(const plan::Aggregate& call, const Rows& rows);
// These two are for the row `at` this place in its partition.
Rows frame_of(const plan::WindowCall& call, const std::vector<SortKey>& order, const Rows& rows, Word at);
Value window_result(const plan::WindowCall& call, const std::vector<SortKey>& order, const Rows& rows,
                    Word at);

struct Contents {
    Bag rows;
    ErrorCounts errors;
};

/// `inputs` has the rows of each collection and index at `time`.
Contents evaluate_naively(const plan::Plan& plan, const std::map<ObjectId, Bag>& inputs, Time time);

}  // namespace tideline::testing
