// Whether plans are the same but for the names of their columns.
#pragma once

#include "plan/plan.h"

namespace tideline::plan {

/// Whether two nodes do the same to the same inputs.
bool is_same(const Node& first, const Node& second);

inline bool is_same(const Plan& first, const Plan& second) {
    return std::ranges::equal(first.nodes, second.nodes,
                              [](const Node& a, const Node& b) { return is_same(a, b); });
}

}  // namespace tideline::plan
