// Works a bound query out by nested loops, with each row carrying the set of input rows that it comes from.
// It rewrites nothing, so it says what the rewrites of `sql/lineage` should have found.
#pragma once

#include "sql/logical/relation.h"
#include "support/naive_evaluator.h"

namespace tideline::testing {

/// A row of a table. Its copies cannot be told apart.
using RowId = std::pair<ObjectId, Row>;

struct Provenance {
    Diff copies = 0;
    std::set<RowId> from{};
};

using TracedRows = std::map<Row, Provenance>;

/// Throws if an expression fails.
TracedRows trace_naively(const sql::RelationPtr& query, const std::map<ObjectId, Bag>& inputs, Time time);

}  // namespace tideline::testing
