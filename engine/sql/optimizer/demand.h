// Projection pushdown: which columns each relation has to produce.
#pragma once

#include "sql/logical/relation.h"

namespace tideline::sql {

class Demand {
public:
    /// If `prunes` is false, inputs keep every column that can be kept without computing anything.
    Demand(const RelationPtr& root, bool prunes);

    /// What a relation needs of its input number `index`, to produce `wanted`.
    ColumnSet of_input(const Relation& relation, std::size_t index, const ColumnSet& wanted) const;

private:
    void visit(const Relation& relation, const ColumnSet& wanted);

    bool prunes_;
    std::map<const Relation*, ColumnSet> shared_;  ///< What all of a Shared's readers want between them.
};

/// The operator without the aggregates whose results are not wanted, and the results that are left.
std::pair<rel::Reduce, ColumnIds> wanted_aggregates(const Relation& reduce, const ColumnSet& wanted);

}  // namespace tideline::sql
