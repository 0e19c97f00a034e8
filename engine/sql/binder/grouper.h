// GROUP BY: its keys and grouping sets, and the rule that nothing else is seen outside an aggregate.
#pragma once

#include "sql/binder/binder.h"

namespace tideline::sql {

class Grouper {
public:
    using BindKey = std::function<expr::ExprPtr(const ast::Expr&)>;

    Grouper(Binder& binder, Level& level) : binder_(binder), builder_(binder.builder()), level_(level) {}

    void bind_keys(const ast::Select& select, const BindKey& bind_key);
    ColumnSet columns_read() const;  ///< By the keys.

    /// These make something over `input`'s rows into the same over its groups, or throw.
    expr::ExprPtr regroup(const expr::ExprPtr& value, const Relation& input);
    void regroup(PendingSubquery& subquery, const Relation& input);

    /// Call it last: regrouping may add columns that a primary key determines.
    RelationPtr group(RelationPtr input, const ImpliedOrder& implied);

private:
    struct Key {
        expr::ExprPtr value;
        ColumnId column;
    };
    using Sets = std::vector<ColumnSet>;

    Sets sets_of(const ast::Grouping& grouping, const BindKey& bind_key);
    const Key* find_key(const expr::Expr& value) const;
    bool can_be_key(const expr::ExprPtr& value) const;
    void require_grouped(ColumnId column);
    void order_inputs(std::vector<rel::Aggregate>& calls, const ImpliedOrder& implied);
    Word grouping_bits(const PendingGrouping& grouping, const ColumnSet& set) const;

    Binder& binder_;
    Builder& builder_;
    Level& level_;
    std::vector<Key> keys_;
    Bindings computed_;
    Sets sets_{{}};
};

}  // namespace tideline::sql
