// What one operator of a running plan gives, holds and drops. Each is worked out afresh from that plan's
// inputs.
#pragma once

#include "sql/environment.h"
#include "sql/logical/builder.h"

namespace tideline::sql::lineage {

class OperatorView {
public:
    /// Throws unless the object's plan has such a node.
    OperatorView(Builder& builder, const catalog::Catalog& catalog, const catalog::Object& object, Word node);

    RelationPtr output() const { return subplan(object_, node_); }
    /// One row for each key, with how many rows it has. Throws for an operator that keeps no rows by key.
    RelationPtr state() const;
    /// The rows of the input at that place that lead to no output.
    RelationPtr dropped(Word place) const;

    /// An index's own rows, counted by its key.
    static RelationPtr keys_of_index(Builder& builder, const catalog::Catalog& catalog,
                                     const catalog::Object& index);

private:
    RelationPtr subplan(const catalog::Object& object, plan::NodeId node) const;
    /// Those of a join are its two sides, even where one is an index.
    RelationPtr input(std::size_t place) const;
    RelationPtr counted(const std::vector<std::pair<RelationPtr, plan::Columns>>& sides) const;
    RelationPtr dropped_by_join(const plan::Join& join, std::size_t side) const;
    /// An expression over these columns' places, as one over their ids.
    expr::ExprPtr over(const ColumnIds& columns, const expr::ExprPtr& value) const;
    const plan::Node& node() const { return object_.plan()->nodes[node_]; }

    Builder& builder_;
    const catalog::Catalog& catalog_;
    const catalog::Object& object_;
    plan::NodeId node_;
};

}  // namespace tideline::sql::lineage
