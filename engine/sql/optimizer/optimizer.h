// From a logical plan to one that compute can run.
#pragma once

#include "sql/environment.h"
#include "sql/logical/builder.h"

namespace tideline::sql {

/// The only rows of a table that a plan can use are those with one of these values of a unique key.
struct KeyProbe {
    std::size_t key;  ///< Among the table's.
    std::vector<Row> values;
};

/// Nothing unless the filters, which are over the table's columns, allow only some values of a unique key.
std::optional<KeyProbe> probe_for(const catalog::Object& table, const expr::Exprs& filters);

struct OptimizedPlan {
    plan::PlanPtr plan;
    /// For each table that the plan reads only by key.
    std::map<ObjectId, std::vector<KeyProbe>> probes;
};

/// The plan's columns are the root's, in order.
OptimizedPlan optimize(RelationPtr root, Builder& builder, const Environment& environment);
/// A plan that only computes one row from constants becomes that row, and so needs no dataflow. Any other
/// stays as it is, and so does one that would fail.
plan::PlanPtr work_out_single_row(const plan::PlanPtr& plan);

}  // namespace tideline::sql
