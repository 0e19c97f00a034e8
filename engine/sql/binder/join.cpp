// JOIN, with ON, USING or NATURAL.

#include "sql/binder/binder.h"

namespace tideline::sql {
namespace {

using expr::ExprPtr;
using expr::Exprs;
using WrittenKind = ast::Join::Kind;

const NamedColumn& using_column(const Scope& scope, const std::string& name, std::string_view side) {
    if (const NamedColumn* column = find_column(scope.columns, name)) return *column;
    throw Error(sqlstate::kUndefinedColumn,
                "column \"{}\" specified in USING clause does not exist in {} table", name, side);
}

}  // namespace

/// So that a whole row of a padded side is NULL, and not a row of NULLs. Pruned unless that is asked for.
void Binder::mark_presence(From& side) {
    const ColumnId present = builder_.add_column("present", TypeId::Boolean);
    side.relation = builder_.extend(side.relation, {{present, expr::boolean(true)}});
    for (Range& range : side.scope.ranges) range.presence = range.presence.value_or(present);
}

/// As nested loops would give, but a table in no order is not worth sorting by a list that it looks up.
ImpliedOrder Binder::joined_order(const From& left, const From& right) {
    ImpliedOrder order = left.order;
    const bool is_for_each_row = right.relation->as<rel::FlatMap>() || !right.relation->free.empty();
    if (is_for_each_row || !order.keys.empty()) order.nest(*left.relation, right.order);
    return order;
}

Exprs Binder::bind_using(const ast::Join& join, const From& left, const From& right, Scope& scope,
                         Bindings& merged) {
    std::vector<std::string> names = join.using_columns;
    for (const NamedColumn& column : left.scope.columns) {
        if (join.natural && find_column(right.scope.columns, column.name) != nullptr)
            names.push_back(column.name);
    }
    Exprs conditions;
    NamedColumns common;
    for (const std::string& name : names) {
        if (find_column(common, name) != nullptr) {
            throw Error(sqlstate::kDuplicateColumn,
                        "column name \"{}\" appears more than once in USING clause", name);
        }
        const ColumnIds pair{using_column(left.scope, name, "left").id,
                             using_column(right.scope, name, "right").id};
        std::erase_if(scope.columns, [&](const NamedColumn& column) {
            return column.id == pair[0] || column.id == pair[1];
        });
        const Exprs values = unified(builder_.refs(pair), "JOIN/USING");
        conditions.push_back(expr::call("=", builder_.refs(pair)));
        // As in PostgreSQL, an inner join shows whichever side needs no cast.
        const bool shows_right = join.kind == WrittenKind::Right ||
                                 (join.kind == WrittenKind::Inner && !values[0]->is(expr::Kind::Column) &&
                                  values[1]->is(expr::Kind::Column));
        const ExprPtr shown = join.kind == WrittenKind::Full
                                  ? expr::combine(expr::Kind::Coalesce, values, values[0]->type)
                                  : values[shows_right ? 1 : 0];
        common.push_back({name, builder_.name(shown, merged)});
    }
    scope.columns.insert(scope.columns.begin(), common.begin(), common.end());
    if (!join.using_alias.empty()) scope.add({{{join.using_alias, common}}, {}});
    return conditions;
}

/// False, with nothing changed, if some subquery needs columns of both.
bool Binder::attach_to_sides(RelationPtr& left, RelationPtr& right,
                             const std::vector<PendingSubquery>& subqueries) {
    std::array sides{left, right};
    for (const PendingSubquery& subquery : subqueries) {
        const auto needs = [&](const RelationPtr& side) {
            return std::ranges::any_of(subquery.needs(), [&](ColumnId column) { return side->has(column); });
        };
        if (needs(sides[0]) && needs(sides[1])) return false;
        RelationPtr& side = sides[needs(sides[1]) ? 1 : 0];
        side = attach(side, {subquery});
    }
    std::tie(left, right) = std::tuple_cat(sides);
    return true;
}

Binder::From Binder::bind_join(const ast::Join& join, Level& level, const Scope& lateral) {
    From left = bind_item(*join.left, level, lateral);
    Scope beside = lateral;
    beside.add(left.scope);
    From right = bind_item(*join.right, level, beside);
    const bool pads_left = join.kind == WrittenKind::Right || join.kind == WrittenKind::Full;
    if (pads_left && std::ranges::any_of(right.relation->free,
                                         [&](ColumnId column) { return left.relation->has(column); })) {
        throw Error(sqlstate::kInvalidColumnReference, "invalid reference to the left side of a join")
            .with_detail("The combining JOIN type must be INNER or LEFT for a LATERAL reference.");
    }
    From from{nullptr, {}, pads_left ? ImpliedOrder{} : joined_order(left, right)};
    if (pads_left) mark_presence(left);
    if (join.kind == WrittenKind::Left || join.kind == WrittenKind::Full) mark_presence(right);

    from.scope = left.scope;
    from.scope.add(right.scope);
    Bindings merged;
    rel::Join op{rel::JoinKind::Inner, bind_using(join, left, right, from.scope, merged)};
    Level on(&level, from.scope);
    if (join.is_as_of) {
        from.relation = bind_as_of(join, left, right, on);
    } else if (join.kind == WrittenKind::Inner) {
        from.relation = bind_where(Builder::join(std::move(op), left.relation, right.relation), join.on, on,
                                   {.name = "JOIN/ON", .time = true});
    } else {
        op.kind = join.kind == WrittenKind::Full ? rel::JoinKind::Full : rel::JoinKind::Left;
        if (join.kind == WrittenKind::Right) std::swap(left, right);
        on.clause = {"JOIN conditions"};
        if (join.on) op.conditions = expr::conjuncts(bind_condition(*join.on, on, "JOIN/ON"));
        if (!attach_to_sides(left.relation, right.relation, std::exchange(on.subqueries, {}))) {
            if (op.kind == rel::JoinKind::Full)
                throw unsupported("a subquery on both sides of a FULL JOIN, in its condition,");
            // The right side, filtered, is then a subquery of the left.
            op.conditions.clear();
            right.relation = bind_where(right.relation, join.on, on, on.clause);
        }
        from.relation = Builder::join(std::move(op), left.relation, right.relation);
    }
    from.relation = builder_.extend(from.relation, merged);
    return from;
}

}  // namespace tideline::sql
