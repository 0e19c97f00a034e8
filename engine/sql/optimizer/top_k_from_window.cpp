// `row_number() OVER (…) <= 3` is a top-k, where a change costs a logarithm and not the rest of its
// partition.

#include "sql/optimizer/passes.h"

namespace tideline::sql {
namespace {

/// The greatest value of an integer column that can pass the condition.
std::optional<Word> upper_bound_of(ColumnId column, const expr::Expr& condition) {
    if (condition.arguments.size() != 2) return std::nullopt;
    for (const std::size_t side : {0, 1}) {
        const expr::ExprPtr tested = without_relabels(condition.arguments[side]);
        const expr::Expr& bound = *condition.arguments[1 - side];
        if (!tested->is(expr::Kind::Column) || id_in(*tested) != column || !bound.is(expr::Kind::Literal) ||
            !bound.type.is_integer() || bound.literal.is_null() || bound.literal.word() < 1) {
            continue;
        }
        if (condition.calls("=") || condition.calls(side == 0 ? "<=" : ">=")) return bound.literal.word();
        if (condition.calls(side == 0 ? "<" : ">")) return bound.literal.word() - 1;
    }
    return std::nullopt;
}

}  // namespace

RelationPtr rows_worth_numbering(const Relation& numbering, const expr::Exprs& conditions) {
    using plan::WindowFunction;
    const rel::Window& window = *numbering.as<rel::Window>();
    const RelationPtr& rows = numbering.input();
    const auto sees_later_rows = [](const rel::WindowCall& call) {
        return call.function > WindowFunction::DenseRank;
    };
    if (rows->as<rel::TopK>() || std::ranges::any_of(window.calls, sees_later_rows)) return rows;
    for (std::size_t i = 0; i < window.calls.size(); ++i) {
        if (window.calls[i].function != WindowFunction::RowNumber) continue;
        for (const expr::ExprPtr& condition : conditions) {
            if (const auto limit = upper_bound_of(numbering.defined[i], *condition))
                return make(rel::TopK{window.key, window.order, 0, limit}, {rows});
        }
    }
    return rows;
}

}  // namespace tideline::sql
