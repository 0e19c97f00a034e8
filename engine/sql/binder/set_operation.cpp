// UNION, INTERSECT and EXCEPT.

#include "core/values/order.h"
#include "sql/binder/binder.h"

namespace tideline::sql {
namespace {

using expr::CastContext;
using expr::ExprPtr;
using expr::Exprs;
using SetKind = ast::SetOperation::Kind;

std::string_view keyword_of(SetKind kind) {
    if (kind == SetKind::Union) return "UNION";
    return kind == SetKind::Except ? "EXCEPT" : "INTERSECT";
}

bool is_concatenation(const ast::SetOperation& operation) {
    return operation.kind == SetKind::Union && operation.all;
}

}  // namespace

ColumnIds Binder::common_columns(const BoundQuery& left, const BoundQuery& right,
                                 std::string_view construct) {
    if (left.columns.size() != right.columns.size()) {
        throw Error(sqlstate::kSyntaxError, "each {} query must have the same number of columns", construct);
    }
    ColumnIds columns;
    for (std::size_t i = 0; i < left.columns.size(); ++i) {
        const std::array types{value_of(left, i)->type, value_of(right, i)->type};
        columns.push_back(builder_.add_column(left.columns[i].name, expr::common_type(types, construct)));
        const catalog::TimeColumn* first = builder_.time_of(left.columns[i].id);
        const catalog::TimeColumn* second = builder_.time_of(right.columns[i].id);
        if (first == nullptr || second == nullptr || types[0].id != types[1].id ||
            first->role != second->role || first->window_size != second->window_size ||
            first->has_progress() != second->has_progress())
            continue;
        catalog::TimeColumn both = *first;
        both.merge(*second);
        builder_.set_time(columns.back(), &both);
    }
    return columns;
}

/// The query's visible columns, under these ids and in their types.
Bindings Binder::conversions(const BoundQuery& query, const ColumnIds& columns) const {
    Bindings bindings;
    for (std::size_t i = 0; i < columns.size(); ++i) {
        bindings.emplace_back(columns[i], expr::coerce(value_of(query, i), builder_.field(columns[i]).type,
                                                       CastContext::Implicit));
    }
    return bindings;
}

RelationPtr Binder::conformed(const BoundQuery& query, const ColumnIds& columns) const {
    return Builder::project(query.relation, conversions(query, columns));
}

BoundQuery Binder::bind_set_operation(const ast::SetOperation& operation, Level& level) {
    if (is_concatenation(operation)) return bind_concatenation(operation, level);
    const BoundQuery left = bind_query(*operation.left, &level);
    const BoundQuery right = bind_query(*operation.right, &level);
    const ColumnIds columns = common_columns(left, right, keyword_of(operation.kind));
    for (const ColumnId column : columns) check_comparable(builder_.field(column).type);
    BoundQuery bound;
    for (std::size_t i = 0; i < columns.size(); ++i)
        bound.columns.push_back({left.columns[i].name, columns[i]});
    if (operation.kind == SetKind::Union) {
        bound.relation = builder_.distinct(
            make(rel::Union{}, {conformed(left, columns), conformed(right, columns)}, columns));
    } else {
        bound.relation =
            count_copies(operation, conformed(left, columns), conformed(right, columns), columns);
    }
    return bound;
}

/// An operand of UNION ALL, whose first sort key is a number that grows from one branch to the next.
BoundQuery Binder::bind_branch(const ast::Query& query, Level& level) {
    BoundQuery branch = bind_query(query, &level);
    const auto* operation = std::get_if<ast::SetOperation>(&query.body);
    if (operation != nullptr && is_concatenation(*operation) && query.order_by.empty()) return branch;
    const ColumnId number = builder_.add_column("branch", TypeId::BigInt);
    branch.relation = builder_.extend(branch.relation, {{number, expr::bigint(++branches_)}});
    branch.order.insert(branch.order.begin(), {number});
    return branch;
}

/// UNION ALL, which gives one branch after the other, each in its own order.
BoundQuery Binder::bind_concatenation(const ast::SetOperation& operation, Level& level) {
    const std::array sides{bind_branch(*operation.left, level), bind_branch(*operation.right, level)};
    const ColumnIds columns = common_columns(sides[0], sides[1], "UNION");
    BoundQuery bound;
    for (std::size_t i = 0; i < columns.size(); ++i)
        bound.columns.push_back({sides[0].columns[i].name, columns[i]});

    // Two branches' rows are never compared past the first key, so keys of one kind can share a column.
    std::array<std::map<ColumnId, ExprPtr>, 2> keys;
    for (const std::size_t side : {0, 1}) {
        std::size_t place = 0;
        for (const rel::SortKey& key : sides[side].order) {
            const auto fits = [&](const rel::SortKey& shared) {
                return shared.descending == key.descending && shared.nulls_first == key.nulls_first &&
                       builder_.field(shared.column).type == builder_.field(key.column).type;
            };
            while (place < bound.order.size() && !fits(bound.order[place])) ++place;
            if (place == ImpliedOrder::kMostKeys) break;
            if (place == bound.order.size())
                bound.order.push_back({builder_.copy_of(key.column), key.descending, key.nulls_first});
            keys[side][bound.order[place++].column] = builder_.ref(key.column);
        }
    }
    std::vector<RelationPtr> inputs;
    for (const std::size_t side : {0, 1}) {
        Bindings bindings = conversions(sides[side], columns);
        for (const rel::SortKey& key : bound.order) {
            const ExprPtr& value = keys[side][key.column];
            bindings.emplace_back(key.column, value ? value : expr::null(builder_.field(key.column).type));
        }
        inputs.push_back(Builder::project(sides[side].relation, bindings));
    }
    bound.relation = make(rel::Union{}, std::move(inputs), visible_and_sorted_by(bound));
    return bound;
}

/// INTERSECT and EXCEPT: counts each row's copies on either side, and repeats it as often as that implies.
RelationPtr Binder::count_copies(const ast::SetOperation& operation, RelationPtr left, RelationPtr right,
                                 const ColumnIds& columns) {
    const ColumnIds sides{builder_.add_column("left", TypeId::Boolean),
                          builder_.add_column("right", TypeId::Boolean)};
    const auto marked = [&](RelationPtr input, bool is_left) {
        return builder_.extend(std::move(input),
                               {{sides[0], expr::boolean(is_left)}, {sides[1], expr::boolean(!is_left)}});
    };
    left = marked(std::move(left), true);
    const RelationPtr both = make(rel::Union{operation.kind == SetKind::Except},
                                  {left, marked(std::move(right), false)}, left->columns);

    rel::Reduce reduce{.is_distinct = true};
    ColumnIds results;
    Exprs counts;
    for (const ColumnId side : sides) {
        const PendingCall count = aggregate_of("count", {});
        reduce.aggregates.push_back({count.function, {}, side});
        results.push_back(builder_.add_column(builder_.field(side).name + "_count", TypeId::BigInt));
        const ExprPtr copies = builder_.ref(results.back());
        counts.push_back(operation.all ? copies : expr::call("$least", {copies, expr::bigint(1)}));
    }
    const ColumnId copies = builder_.add_column("copies", TypeId::BigInt);
    const RelationPtr counted =
        builder_.extend(builder_.group(both, columns, std::move(reduce), results),
                        {{copies, expr::call(operation.kind == SetKind::Except ? "-" : "$least", counts)}});
    ColumnIds with_copies = columns;
    with_copies.push_back(copies);
    return make(rel::Repeat{}, {builder_.select(counted, with_copies)});
}

}  // namespace tideline::sql
