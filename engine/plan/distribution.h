// Spreads a plan over several workers, each of which runs all of it on a share of the rows.
#pragma once

#include "plan/plan.h"

namespace tideline::plan {

/// Puts an Exchange wherever rows must meet on one worker, and a last one that routes the result.
Plan distribute(const Plan& plan, const std::optional<Exchange>& result);

/// The number that each node had before the plan was distributed. The exchanges get those after the last.
std::vector<NodeId> original_numbers(const Plan& distributed);

/// Sends all copies of a row to the same worker.
Exchange by_whole_row(const Schema& columns);

}  // namespace tideline::plan
