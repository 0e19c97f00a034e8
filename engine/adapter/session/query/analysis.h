// What EXPLAIN ANALYZE says of each operator.
#pragma once

#include "compute/flow.h"

namespace tideline::adapter {

/// For each node of the dataflow's own plan: its rows, state and time on the first replica that has started
/// it, summed over the workers, and its SQL. Throws if there is no such replica.
std::vector<std::string> analyse_operators(const compute::Flow& flow);

}  // namespace tideline::adapter
