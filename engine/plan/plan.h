// The relational plan that sql/ makes and compute/ runs.
//
// Columns are positions. Keys are compared by their bytes: where SQL's equality is looser, the plan
// computes a canonical column and keys on that.
#pragma once

#include <optional>
#include <variant>

#include "core/rows/block.h"
#include "core/rows/row_order.h"
#include "expr/expr.h"
#include "expr/function.h"
#include "plan/calls.h"

namespace tideline::plan {

using NodeId = std::uint32_t;
using Columns = std::vector<std::uint32_t>;

struct Constant {
    Blocks rows;
};

/// Reads a stored collection, or all of an index.
struct Scan {
    ObjectId object;
    bool is_index = false;
    Columns columns;
};

/// Keeps the rows that pass each filter in turn, and computes `outputs` for those alone.
struct Map {
    bool is_random() const;

    expr::Exprs filters;
    expr::Exprs outputs;
};

/// Keeps each row during the times at which `condition`, which reads `mz_now()`, holds for it.
struct TemporalFilter {
    expr::ExprPtr condition;
    /// The condition can change only at these times and just after them.
    expr::Exprs boundaries;
};

struct TableCall {
    const expr::TableFunction* function;
    expr::Exprs arguments;
    std::size_t width = 1;
};

/// Extends each row's `kept` columns with the rows of the calls, run side by side and padded with NULLs.
struct FlatMap {
    Columns kept;
    std::vector<TableCall> calls;
    bool ordinality = false;
};

struct JoinSide {
    /// A shared arrangement to look up, in place of an input.
    std::optional<ObjectId> index;
    Schema columns;
    Columns key;
    /// Whether its rows appear, padded with NULLs, when nothing matches. Never so for an index.
    bool preserved = false;
    /// Integers of which only the sum matters, from here on. Rows that differ only in these are kept as one.
    Columns summed{};
};

/// `filters` and `outputs` see the left columns followed by the right.
struct Join {
    JoinSide left, right;
    std::vector<bool> nulls_match;  ///< For each part of the key.
    expr::Exprs filters;
    Columns outputs;
};

/// Gives the key, then the aggregates. With no key there is one row, even for no input.
struct Reduce {
    Columns key;
    std::vector<Aggregate> aggregates;
    bool is_distinct = false;  ///< No row for no input, even with no key.
};

struct TopK {
    Columns key;
    std::vector<SortKey> order;
    Diff offset = 0;
    std::optional<Diff> limit;
};

/// Extends each row with a column for each call.
struct Window {
    Columns key;
    std::vector<SortKey> order;
    std::vector<WindowCall> calls;
};

struct Union {};

/// Gives as many copies of each row as its last column says, without that column.
struct Repeat {};

/// WITH RECURSIVE. Its inputs are the first rows and the derived ones; the first column of each counts
/// iterations. That column makes every derivation depend on strictly earlier rows, so retractions
/// unwind correctly even through cycles.
struct Iterate {
    std::optional<Columns>
        distinct_key;  ///< For UNION: a row appears only in the first iteration to reach it.
    Word iteration_limit = 0;
};

/// The working table: its one input is the Iterate that comes after it.
struct Feedback {};

/// Sends each row to the worker that its key decides; with no key, to the first. Only `distribute` adds
/// these.
struct Exchange {
    bool operator==(const Exchange&) const = default;

    Columns key{};
    bool to_all = false;
};

struct Node {
    std::variant<Constant, Scan, Map, TemporalFilter, FlatMap, Join, Reduce, TopK, Window, Union, Repeat,
                 Iterate, Feedback, Exchange>
        op;
    std::vector<NodeId> inputs;
    Schema columns;  ///< The names serve only EXPLAIN.
    SqlSpanPtr span{};
};

/// Inputs come before the nodes that read them, and the last node is the result.
struct Plan {
    const Schema& columns() const { return nodes.back().columns; }
    std::vector<ObjectId> collections() const;
    std::vector<ObjectId> indexes() const;
    /// Its collections, and then its indexes.
    std::vector<ObjectId> inputs() const;
    /// Whether its result can change with no input.
    bool follows_time() const;
    /// Whether no two of the updates that it gives at one time can be for the same row.
    bool is_consolidated() const;

    std::vector<Node> nodes;
};

using PlanPtr = std::shared_ptr<const Plan>;

}  // namespace tideline::plan
