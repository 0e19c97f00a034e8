// Works a plan out from scratch, as plainly as possible, to say what the operators should have made of it.
// It knows the integer aggregates and window functions that QueryGenerator uses.
#pragma once

#include <map>

#include "core/rows/batch.h"
#include "plan/plan.h"

namespace tideline::testing {

using Bag = std::map<Row, Diff>;

void add_to(Bag& bag, const Row& row, Diff copies);

struct Contents {
    Bag rows;
    ErrorCounts errors;
};

/// `inputs` has the rows of each collection and index at `time`.
Contents evaluate_naively(const plan::Plan& plan, const std::map<ObjectId, Bag>& inputs, Time time);

}  // namespace tideline::testing
