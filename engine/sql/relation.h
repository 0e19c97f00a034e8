// The logical plan: a tree of immutable relations, between the binder and the optimizer.
//
// A column is named by an id, so that moving a node renumbers nothing. A relation may use columns that
// none of its inputs has: those are free, and some Apply above it supplies them.
#pragma once

#include <map>
#include <set>

#include "plan/plan.h"

namespace tideline::sql {

using ColumnId = std::uint32_t;
using ColumnIds = std::vector<ColumnId>;
using ColumnSet = std::set<ColumnId>;

struct Relation;
using RelationPtr = std::shared_ptr<const Relation>;

namespace rel {

/// A stored collection, or a view that will be read from an index.
struct Get {
    ObjectId object;
};

struct Filter {
    expr::Exprs conditions;  ///< In order: each guards those after it.
};

struct Project {
    expr::Exprs values;  ///< One for each of the relation's columns.
};

struct FlatMap {
    std::vector<plan::TableCall> calls;
    bool ordinality = false;
};

enum class JoinKind : std::uint8_t { Inner, Left, Full };

struct Join {
    JoinKind kind = JoinKind::Inner;
    expr::Exprs conditions;
};

/// A join whose right side is evaluated for each row on the left, and may use that row's columns.
struct Apply : Join {
    /// A column of the left. Where it is not true, no part of the right that could fail is evaluated.
    std::optional<ColumnId> guard;
};

/// The columns of its two inputs line up with its own, the first of which counts iterations.
struct Recursive {
    ColumnId loop;
    bool distinct = false;
    /// How many of its last columns say which outer row a row is for. There, 1.0 and 1.00 are distinct.
    std::size_t tags = 0;
};

/// The rows of the last iteration. Its loop's id counts as a free column.
struct Working {
    ColumnId loop;
};

/// Its input is computed once, however many relations read this node. Nothing is pushed into it.
struct Shared {};

}  // namespace rel

/// The operators borrowed from the physical plan hold column ids here.
/// Copies of a relation can be optimized apart, but copies within copies multiply. A larger one is shared.
inline constexpr std::size_t kLargestCopied = 50;

struct Relation {
    using Op = std::variant<rel::Get, plan::Constant, rel::Filter, rel::Project, rel::FlatMap, rel::Join,
                            rel::Apply, plan::Reduce, plan::TopK, plan::Window, plan::Union, plan::Repeat,
                            rel::Recursive, rel::Working, rel::Shared>;

    template <class Kind>
    const Kind* as() const {
        return std::get_if<Kind>(&op);
    }
    const RelationPtr& input() const { return inputs.front(); }
    bool has(ColumnId column) const { return std::ranges::find(columns, column) != columns.end(); }

    Op op;
    std::vector<RelationPtr> inputs;
    /// The columns that it makes itself, as opposed to those that it passes on.
    ColumnIds defined;

    // All that follows is derived, by `make`.
    ColumnIds columns;
    ColumnSet free;
    bool can_fail = false;
    bool is_random = false;
    std::size_t size = 1;  ///< In nodes, counting a Shared as one.
};

RelationPtr make(Relation::Op op, std::vector<RelationPtr> inputs, ColumnIds defined = {});
RelationPtr with_inputs(const RelationPtr& original, std::vector<RelationPtr> inputs);

/// The same operator, with each expression replaced.
Relation::Op map_expressions(Relation::Op op,
                             const std::function<expr::ExprPtr(const expr::ExprPtr&)>& replace);
/// Visits each column that an operator names outside an expression, as a key or an argument.
void for_each_named_column(Relation::Op& op, const std::function<void(ColumnId&)>& visit);
/// Every column that the operator itself reads.
ColumnSet columns_read(const Relation::Op& op);

ColumnSet columns_in(const expr::Expr& value);
/// Whether it reads some of the relation's columns, and no others.
bool reads_only(const expr::ExprPtr& value, const Relation& relation);
expr::ExprPtr substitute(const expr::ExprPtr& value, const std::map<ColumnId, expr::ExprPtr>& replacements);

/// Applies `rewrite` to every node, inputs first, and to a Shared one only once.
RelationPtr rewrite_upwards(const RelationPtr& root,
                            const std::function<RelationPtr(const RelationPtr&)>& rewrite);

}  // namespace tideline::sql
