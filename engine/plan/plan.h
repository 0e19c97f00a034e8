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
    /// For an index of all the columns, whose own readers choose which errors they meet.
    bool keeps_errors_by_column = false;
};

/// Keeps the rows that pass each filter in turn, and computes `outputs` for those alone.
struct Map {
    bool is_random() const;

    expr::Exprs filters;
    expr::Exprs outputs;
};

/// What an operator tells the time by. It never goes back.
///
/// The operator's inputs after the first are watermarks, of which the least counts. Where a timeline is the
/// data's own, the virtual time counts too, and a watermark only says that its source has ended.
struct Clock {
    bool operator==(const Clock&) const = default;

    Word ticks_per_ms = 0;  ///< Of the virtual time; zero if that does not count.
};

/// Keeps each row during the times at which `condition`, which reads the clock, holds for it.
struct TemporalFilter {
    expr::ExprPtr condition;
    /// The condition can change only at these readings of the clock, and just after them.
    expr::Exprs boundaries;
    Clock clock{1};
};

/// EMIT ON WINDOW CLOSE. It passes each row on as it stands when the clock first reaches its `end`, and
/// ignores all later changes to it. A watermark's second column is the latest time that has been forgotten.
struct EmitOnClose {
    bool operator==(const EmitOnClose&) const = default;

    std::uint32_t end = 0;
    Clock clock;
    // Where the input forgets its rows, these tell which of the windows that had closed by the first time may
    // have lost some. Those are left out.
    Word longest_window = 0;
    Word retention = 0;
};

/// Extends each row with the start of its session, and if `gives_end`, the end. Rows of one key that are less
/// than `gap` apart share a session.
struct Sessions {
    bool operator==(const Sessions&) const = default;

    Columns key;
    std::uint32_t time = 0;
    Word gap = 0;
    bool gives_end = true;
};

/// Pairs each left row with the nearest right row of its key, and gives the columns of both. Of rows that are
/// equally near, it takes the least.
struct AsOfJoin {
    struct Side {
        bool operator==(const Side&) const = default;

        Columns key;
        std::uint32_t time = 0;
    };
    bool operator==(const AsOfJoin&) const = default;

    Side left, right;
    bool looks_ahead = false;  ///< Whether the right row is the later.
    bool is_strict = false;    ///< Whether it must not be at the same time.
    bool keeps_unmatched = false;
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

/// Whether values of it add up exactly, so that a total can stand for them.
inline bool is_summable(const Type& type) {
    return type.is_integer() || type.is(TypeId::Numeric);
}

struct JoinSide {
    /// A shared arrangement to look up, in place of an input.
    std::optional<ObjectId> index;
    Schema columns;
    Columns key;
    /// Whether its rows appear, padded with NULLs, when nothing matches. Never so for an index.
    bool preserved = false;
    /// Exact numbers of which only the sum matters, from here on. Rows that differ only in these are kept as
    /// one.
    Columns summed{};
    /// In a range join, over its own columns: two rows can match only if their ranges overlap. The filters
    /// say so too, so these only narrow the search.
    expr::ExprPtr lower{}, upper{};
};

/// A delta join is a union of paths, one for the changes to each input. Each step of a path stores nothing.
/// It only looks its left rows up in an index, as that was before the present time or as it is after it.
enum class DeltaStep : std::uint8_t { None, Before, After };

/// `filters` and `outputs` see the left columns followed by the right.
struct Join {
    JoinSide left, right;
    std::vector<bool> nulls_match;  ///< For each part of the key.
    expr::Exprs filters;
    Columns outputs;
    DeltaStep delta = DeltaStep::None;  ///< Before the first time, the index counts as empty.
};

/// Gives the key, then the aggregates. With no key there is one row, even for no input.
struct Reduce {
    Columns key;
    std::vector<Aggregate> aggregates;
    bool is_distinct = false;  ///< No row for no input, even with no key.
};

struct TopK {
    bool operator==(const TopK&) const = default;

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
    /// Set where only linear aggregates follow. Rows that differ only in these columns may then go as one.
    std::optional<Columns> summed{};
    /// Set where only this follows. Each worker may then send just its own first rows.
    std::optional<TopK> top{};
};

struct Node {
    std::variant<Constant, Scan, Map, TemporalFilter, FlatMap, Join, Reduce, TopK, Window, Union, Repeat,
                 Iterate, Feedback, Exchange, Sessions, AsOfJoin, EmitOnClose>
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
