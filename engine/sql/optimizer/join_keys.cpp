// Finds a join's key in a condition, even one with alternatives. Without a key it would test every pair of
// rows.

#include "expr/calls.h"
#include "expr/coercion.h"
#include "expr/quantified.h"
#include "sql/optimizer/passes.h"

namespace tideline::sql {
namespace {

using expr::ExprPtr;

/// An array of what the alternatives equate `needle` with. Null unless all do, with values of one type.
ExprPtr equated_with(const expr::Expr& needle, const expr::Exprs& alternatives) {
    expr::Exprs values;
    for (const ExprPtr& alternative : alternatives) {
        if (!alternative->calls("=")) return nullptr;
        const std::size_t side = expr::equal(*alternative->arguments[0], needle) ? 0 : 1;
        const ExprPtr& value = alternative->arguments[1 - side];
        const Type type = value->type.without_modifiers();
        if (!expr::equal(*alternative->arguments[side], needle) || type.array || type.is(TypeId::Record) ||
            (!values.empty() && type != values.front()->type)) {
            return nullptr;
        }
        values.push_back(expr::coerce(value, type, expr::CastContext::Implicit));
    }
    return expr::call("$array", std::move(values));
}

}  // namespace

std::optional<Equality> Equality::from(const expr::ExprPtr& condition) {
    if (expr::is_random(*condition) || expr::reads_now(*condition) || condition->arguments.size() != 2)
        return {};
    const ExprPtr& left = condition->arguments[0];
    const ExprPtr& right = condition->arguments[1];
    if (condition->calls("$identical")) return Equality{left, right, true};
    if (!condition->calls("=") && !condition->calls("$not_distinct")) return {};
    return Equality{equality_key(left), equality_key(right), !condition->calls("=")};
}

std::optional<Inequality> Inequality::from(const ExprPtr& condition) {
    if (expr::is_random(*condition) || expr::reads_now(*condition) || condition->arguments.size() != 2)
        return {};
    const ExprPtr& left = condition->arguments[0];
    const ExprPtr& right = condition->arguments[1];
    if (condition->calls("<") || condition->calls("<="))
        return Inequality{left, right, condition->calls("<")};
    if (condition->calls(">") || condition->calls(">="))
        return Inequality{right, left, condition->calls(">")};
    return {};
}

std::optional<Inequality> Inequality::as_words() const {
    const Type& type = lesser->type;
    if (type.array || greater->type.array) return {};
    if (type.is_integer() && greater->type.is_integer()) return *this;
    if (type.id == greater->type.id && (type.has_date() || type.is(TypeId::TimeOfDay))) return *this;
    if (!type.is_number() || !greater->type.is_number()) return {};
    // Rounding keeps the order, though it may make two numbers equal.
    const auto rank = [](const ExprPtr& number) {
        return expr::call("$float_rank", {expr::coerce(number, TypeId::Double, expr::CastContext::Explicit)});
    };
    return Inequality{rank(lesser), rank(greater)};
}

bool is_time_bound(const ExprPtr& condition) {
    const auto is_safe = [](const ExprPtr& time) {
        const bool is_shifted = (time->calls("+") || time->calls("-")) && time->arguments.size() == 2 &&
                                expr::is_constant(*time->arguments[1]);
        return time->type.has_date() && is_movable(is_shifted ? time->arguments[0] : time);
    };
    return Inequality::from(condition) && std::ranges::all_of(condition->arguments, is_safe);
}

std::optional<Membership> Membership::from(const ExprPtr& condition) {
    if (!is_movable(condition) || expr::reads_now(*condition)) return std::nullopt;
    if (condition->calls("$any") && expr::quantified_operator(*condition).name == "=")
        return Membership{condition->arguments[0], condition->arguments[1]};
    if (!condition->is(expr::Kind::Or)) return std::nullopt;
    for (const ExprPtr& needle : condition->arguments.front()->arguments) {
        if (const ExprPtr candidates = equated_with(*needle, condition->arguments))
            return Membership{needle, candidates};
    }
    return std::nullopt;
}

RelationPtr Membership::spread(RelationPtr rows, Builder& builder) const {
    const expr::TableOverload each =
        expr::resolve_table_function("$distinct_elements", {equality_key(candidates)});
    return make(rel::FlatMap{{{each.function, each.arguments}}}, {std::move(rows)},
                {builder.add_column("candidate", each.columns.front().type)});
}

}  // namespace tideline::sql
