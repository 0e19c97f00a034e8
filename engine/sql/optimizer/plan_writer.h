// Collects the nodes of a physical plan. A node that repeats an earlier one is shared with it.
#pragma once

#include <map>

#include "plan/plan.h"

namespace tideline::sql {

class PlanWriter {
public:
    explicit PlanWriter(bool shares) : shares_(shares) {}

    /// Nodes that are added with no span get this one. Gives the one before.
    SqlSpanPtr attribute_to(SqlSpanPtr span) { return std::exchange(span_, std::move(span)); }
    plan::NodeId add(plan::Node node);
    plan::Node& operator[](plan::NodeId id) { return nodes_[id]; }

    /// Orders the nodes so that a join's right side is complete before its left begins.
    plan::Plan finish(plan::NodeId root) &&;

private:
    bool shares_;
    SqlSpanPtr span_;
    std::vector<plan::Node> nodes_;
    std::map<std::vector<plan::NodeId>, std::vector<plan::NodeId>> by_inputs_;
};

}  // namespace tideline::sql
