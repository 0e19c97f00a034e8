// The logical plan: a tree of immutable relations, between the binder and the optimizer.
//
// A relation may use columns that none of its inputs has: those are free, and some Apply above it supplies
// them.
#pragma once

#include <map>

#include "sql/logical/operators.h"

namespace tideline::sql {

struct Relation;
using RelationPtr = std::shared_ptr<const Relation>;

/// Copies of a relation can be optimized apart, but copies within copies multiply. A larger one is shared.
inline constexpr std::size_t kLargestCopied = 50;

struct Relation {
    using Op = rel::Operator;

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

    /// Given once, by `attribute`, unless one of its conditions has one.
    mutable SqlSpanPtr span{};
    mutable bool is_attributed = false;  ///< Whether all below it have theirs too.

    // All that follows is derived, by `make`.
    ColumnIds columns;
    ColumnSet free;
    bool can_fail = false;
    bool is_random = false;
    std::size_t size = 1;  ///< In nodes, counting a Shared as one.
};

RelationPtr make(Relation::Op op, std::vector<RelationPtr> inputs, ColumnIds defined = {});
RelationPtr with_inputs(const RelationPtr& original, std::vector<RelationPtr> inputs);
/// Gives the span to each node that has none yet, which are those made since its inputs were given theirs.
RelationPtr attribute(RelationPtr relation, const SqlSpanPtr& span);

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

/// Replaces each highest node for which `rewrite` gives something, and each only once. A rewrite that wants
/// to go on below its node calls this again.
class DownwardRewrite {
public:
    explicit DownwardRewrite(std::function<RelationPtr(const RelationPtr&)> rewrite)
        : rewrite_(std::move(rewrite)) {}

    RelationPtr operator()(const RelationPtr& relation);

private:
    std::function<RelationPtr(const RelationPtr&)> rewrite_;
    std::map<RelationPtr, RelationPtr> done_;
};

}  // namespace tideline::sql
