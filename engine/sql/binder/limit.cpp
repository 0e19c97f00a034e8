// LIMIT, OFFSET and WITH TIES.

#include "expr/evaluator.h"
#include "sql/binder/binder.h"

namespace tideline::sql {
namespace {

using expr::ExprPtr;

template <bool IsLimit>
void reject_negative(const expr::Invocation& call) {
    for (std::uint32_t row = 0; row < call.size; ++row) {
        const Datum count = call.arguments[0].datum(row);
        call.result.push(count.word < 0 ? Datum{} : count);
        if (count.word >= 0) continue;
        call.errors.push_back({row, IsLimit
                                        ? Error(sqlstate::kInvalidLimit, "LIMIT must not be negative")
                                        : Error(sqlstate::kInvalidOffset, "OFFSET must not be negative")});
    }
}

/// The count as a bigint that is neither negative nor NULL.
template <bool IsLimit>
ExprPtr checked_count(const ExprPtr& count) {
    static const expr::ScalarFunction check{{IsLimit ? "$limit" : "$offset"}, reject_negative<IsLimit>};
    const ExprPtr checked = expr::apply(
        check, {expr::coerce(count, TypeId::BigInt, expr::CastContext::Assignment)}, TypeId::BigInt);
    return expr::combine(expr::Kind::Coalesce, {checked, expr::bigint(IsLimit ? INT64_MAX : 0)},
                         TypeId::BigInt);
}

}  // namespace

void Binder::bind_limit(BoundQuery& bound, const ast::Query& query, Level& level) {
    if (!query.limit && !query.offset) return;
    const auto bind_count = [&](const ast::ExprPtr& source, std::string_view clause, auto check) {
        return at_position(source ? source->position : std::nullopt, [&] {
            ExprPtr count = check(source ? bind_in({clause}, *source, level) : expr::null());
            if (std::ranges::any_of(columns_in(*count),
                                    [&](ColumnId column) { return level.scope.has(column); })) {
                throw Error(sqlstate::kInvalidColumnReference, "argument of {} must not contain variables",
                            clause);
            }
            return expr::is_constant(*count) ? expr::bigint(expr::evaluate_row(count).word()) : count;
        });
    };
    ExprPtr limit = bind_count(query.limit, "LIMIT", checked_count<true>);
    ExprPtr offset = bind_count(query.offset, "OFFSET", checked_count<false>);
    if (limit->is(expr::Kind::Literal) && offset->is(expr::Kind::Literal) && !query.with_ties) {
        rel::TopK top{{}, bound.order, offset->literal.word()};
        if (limit->literal.word() < INT64_MAX) top.limit = limit->literal.word();
        if (top.limit || top.offset > 0) bound.relation = make(std::move(top), {bound.relation});
        return;
    }

    // Otherwise the rows are numbered. One ties with the last row wanted exactly if its rank is no greater.
    const ColumnIds places{builder_.add_column("row_number", TypeId::BigInt),
                           builder_.add_column("rank", TypeId::BigInt)};
    std::vector<rel::SortKey> order = bound.order;
    if (query.with_ties) order.resize(query.order_by.size());
    const rel::Window numbering{
        {},
        order,
        {{plan::WindowFunction::RowNumber},
         {query.with_ties ? plan::WindowFunction::Rank : plan::WindowFunction::RowNumber}}};
    const ColumnIds columns = bound.relation->columns;
    RelationPtr numbered = make(numbering, {bound.relation}, places);
    if (expr::is_random(*limit) || expr::is_random(*offset) ||
        std::ranges::any_of(level.subqueries, &PendingSubquery::is_random)) {
        // Drawn once for all the rows, in a row of their own.
        const ColumnIds counts{builder_.add_column("limit", TypeId::BigInt),
                               builder_.add_column("offset", TypeId::BigInt)};
        Bindings draws{{counts[0], std::exchange(limit, builder_.ref(counts[0]))},
                       {counts[1], std::exchange(offset, builder_.ref(counts[1]))}};
        // Reading the enclosing row, as the query does, has them drawn again for each.
        for (const ColumnId outer : bound.relation->free)
            draws.emplace_back(builder_.copy_of(outer), builder_.ref(outer));
        numbered = Builder::join({rel::JoinKind::Inner}, numbered,
                                 Builder::project(attach_pending(Builder::unit(), level), draws));
    }
    numbered = attach_pending(numbered, level);
    bound.relation = builder_.select(
        Builder::filter(
            numbered,
            {expr::call(">", {limit, expr::bigint(0)}), expr::call(">", {builder_.ref(places[0]), offset}),
             expr::call("<=", {expr::call("-", {builder_.ref(places[1]), offset}), limit})}),
        columns);
}

}  // namespace tideline::sql
