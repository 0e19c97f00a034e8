// Follows a query's rows down its plan to one of the relations that it reads.
//
// Going down, each input is restricted to the rows that matter, as `Derivation` says. What comes out is a
// plan like any other. For `SELECT town, sum(amount) FROM sales JOIN people ON … GROUP BY town HAVING …`:
//
//     towns = the distinct towns of the groups that pass HAVING
//     rows  = the distinct rows of sales, in sales JOIN people ON … JOIN towns USING (town)
#pragma once

#include "sql/lineage/derivation.h"

namespace tideline::sql::lineage {

class Tracer {
public:
    Tracer(Builder& builder, ObjectId target, std::size_t width)
        : builder_(builder), derivation_(builder), target_(target), width_(width) {}

    Builder& builder() const { return builder_; }
    Derivation& derivation() { return derivation_; }

    bool is_target(const Relation& node) const;
    bool leads_to_target(const RelationPtr& node);
    /// The target's own columns at such a node.
    ColumnIds columns_of_target(const Relation& node) const {
        return {node.columns.begin(), node.columns.begin() + static_cast<std::ptrdiff_t>(width_)};
    }

    /// The distinct rows of the target that the node's come from, of those that matter, once for each path
    /// that leads there. `own_row_only` is as for `conditions_below`.
    std::vector<RelationPtr> rows_behind(const RelationPtr& node, const Restriction& keep,
                                         bool own_row_only = false);
    /// Counts a path to the target, and throws once there are too many to plan.
    void count_path();

private:
    struct Descent {
        bool own_row_only = false;
        std::vector<RelationPtr> found{};
    };

    void descend(const RelationPtr& node, const Restriction& keep, expr::Exprs implied, Descent& descent);

    Builder& builder_;
    Derivation derivation_;
    ObjectId target_;
    std::size_t width_;
    std::map<RelationPtr, bool> leads_;
    std::size_t paths_ = 0;
};

/// The plan with each expression that fails giving NULL instead. A rewrite of it evaluates expressions that
/// the query itself might have spared, and must not fail where that does not.
RelationPtr without_failures(const RelationPtr& root);
expr::ExprPtr without_failures(const expr::ExprPtr& value);

}  // namespace tideline::sql::lineage
