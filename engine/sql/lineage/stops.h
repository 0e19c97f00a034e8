// The places in a plan where a row can end: the conditions, joins and limits on its way to the result.
#pragma once

#include "sql/lineage/tracer.h"

namespace tideline::sql::lineage {

/// A piece of the user's SQL.
struct Clause {
    static Clause at(const SqlSpanPtr& span);

    ObjectId view{};  ///< Zero for the query itself.
    std::string text{};
};

/// Some operator's rows, which within a subquery are those for any of the outer rows.
struct RowsInContext {
    RelationPtr rows;
    Restriction context;
};

struct Stop {
    RowsInContext reached;  ///< The rows that get this far.
    RowsInContext passed;   ///< Those that get further. They are null if none does.
    Clause clause;
    std::size_t depth = 0;   ///< How many stops lie between it and the result.
    expr::Exprs expected{};  ///< What can be said here of the conditions that were given for the result.
};

/// Those on every path from the target. `expected` are conditions on the root's rows.
std::vector<Stop> find_stops(Tracer& tracer, const RelationPtr& root, const expr::Exprs& expected);

/// Those at which an expression fails, each with the rows that it fails for. The root must have its failures.
std::vector<Stop> find_failures(Tracer& tracer, const RelationPtr& root);

/// The context of the right side of an Apply, from that of the Apply itself.
Restriction within_subquery(const RelationPtr& apply, Restriction context);

}  // namespace tideline::sql::lineage
