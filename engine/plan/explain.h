// A plan as text, for EXPLAIN.
#pragma once

#include <functional>

#include "plan/plan.h"

namespace tideline::plan {

/// One line for each operator, with its inputs indented below it, and then the indexes used.
/// `remarks` has a text to end each node's line with, or none at all.
std::vector<std::string> explain(const Plan& plan, const std::function<std::string(ObjectId)>& object_name,
                                 const std::vector<std::string>& remarks = {});
/// What each node does, in the plan's own order.
std::vector<std::string> describe_nodes(const Plan& plan,
                                        const std::function<std::string(ObjectId)>& object_name);

}  // namespace tideline::plan
