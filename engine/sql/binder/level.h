// One query within a statement, while it is being bound.
//
// Binding an expression gives a plain scalar one. Anything in it that needs a relational operator
// (a subquery, an aggregate, a window or set-returning function) is replaced by a new column, and
// left here for the query to compute at the right stage.
#pragma once

#include "expr/calls.h"
#include "sql/binder/scope.h"
#include "sql/logical/builder.h"

namespace tideline::sql {

/// What may appear in the part of a query that is being bound.
struct Clause {
    std::string_view name;
    bool aggregates = false;
    bool windows = false;
    bool set_functions = false;
    bool time = false;  ///< Whether a maintained query may compare mz_now() here.
    bool subqueries = true;
};

struct BoundQuery {
    RelationPtr relation;  ///< It also has any further columns that `order` needs.
    NamedColumns columns;
    std::vector<rel::SortKey> order{};  ///< Its ORDER BY, and then its implied order.
    /// For each column that is an untyped literal or parameter, that expression, so that a UNION or
    /// an INSERT can still give it a type. The column itself is text.
    expr::Exprs untyped{};
};

struct OrderedValue {
    expr::ExprPtr value;
    bool descending = false;
    bool nulls_first = false;
};

/// A relation to apply to each row; or, with no `inner`, columns that a later one needs computed first.
struct PendingSubquery {
    /// The columns that it reads of the rows that it is applied to, among others.
    ColumnSet needs() const;
    ColumnSet gives() const;
    bool is_random() const;

    RelationPtr inner{};
    rel::JoinKind kind = rel::JoinKind::Left;
    expr::Exprs conditions{};
    expr::ExprPtr guard{};
    Bindings computed{};
    bool only_rules_out = false;  ///< As in `rel::Apply`.
};

struct PendingCall {
    const expr::AggregateFunction* function = nullptr;
    expr::Exprs arguments;
    expr::ExprPtr filter{};
    bool distinct = false;
    std::vector<OrderedValue> order{};
    ColumnId result{};
};

struct PendingWindow {
    rel::WindowCall shape;  ///< Without its columns.
    PendingCall call;
    expr::Exprs partition{};
    std::vector<OrderedValue> order{};
    /// The key and bound of the frame's start, then of its end, where those go by value.
    std::array<expr::ExprPtr, 4> edge_values{};
};

struct PendingSetFunction {
    expr::TableOverload call;
    ColumnIds results;
};

/// A call of GROUPING.
struct PendingGrouping {
    expr::Exprs arguments;
    ColumnId result;
    ast::Position position;
};

/// A WITH query or a view, bound once however often it is named.
struct Definition {
    BoundQuery query;
    std::size_t uses = 0;
    RelationPtr shared{};
    const ast::CommonTable* unbound = nullptr;
    bool lacks_returning = false;
};

struct Level {
    explicit Level(Level* parent = nullptr, Scope scope = {}) : parent(parent), scope(std::move(scope)) {}

    Level* parent;
    Scope scope;
    std::map<std::string, Definition> definitions;
    const std::vector<ast::Window>* named_windows = nullptr;

    Clause clause;
    expr::Exprs guards;  ///< What must be true for the expression being bound to be evaluated.
    /// A subquery that is a filter's condition by itself, where NULL is as good as false.
    const ast::Subquery* whole_condition = nullptr;
    const ast::Subquery* negated = nullptr;  ///< One that NOT stands before.
    bool rules_out = false;  ///< Whether the subqueries that are deferred now only rule rows out.
    std::map<ColumnId, ast::Position> mentions;  ///< Where each column was first named outside an aggregate.

    std::vector<PendingSubquery> subqueries;
    std::vector<PendingSubquery> subqueries_in_aggregates;
    std::vector<PendingCall> aggregates;
    std::vector<PendingGrouping> groupings;
    std::vector<PendingWindow> windows;
    std::vector<PendingSetFunction> set_functions;
    std::vector<PendingSetFunction> applied_set_functions;  ///< Those of GROUP BY, which outputs may repeat.
    /// Under GROUP BY, the expressions that the user wrote, as opposed to those that stand for a construct.
    std::optional<std::set<expr::ExprPtr>> written;
};

/// Gives a variable another value until the end of a block.
template <class T>
class Override {
public:
    Override(T& variable, T value) : variable_(variable), saved_(std::exchange(variable, std::move(value))) {}
    Override(const Override&) = delete;
    Override& operator=(const Override&) = delete;
    ~Override() { variable_ = std::move(saved_); }

private:
    T& variable_;
    T saved_;
};

/// Runs `work`, placing any error that has no place yet at `position`.
template <class Work>
auto at_position(ast::Position position, Work work) {
    try {
        return work();
    } catch (Error& error) {
        if (!error.position) error.position = position;
        throw;
    }
}

}  // namespace tideline::sql
