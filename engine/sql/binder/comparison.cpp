// Operators, and the comparisons that SQL spells in words. Each may have rows for operands.

#include "core/values/order.h"
#include "sql/binder/binder.h"
#include "sql/optimizer/passes.h"

namespace tideline::sql {
namespace {

using expr::CastContext;
using expr::ExprPtr;
using expr::Exprs;

/// Beside mz_now(), a date or timestamp counts as Unix milliseconds.
ExprPtr compare_values(const std::string& symbol, ExprPtr left, ExprPtr right) {
    for (const auto& [time, other] : {std::pair{&left, &right}, std::pair{&right, &left}}) {
        check_operand_size(**other);
        if (!(*time)->is(expr::Kind::Now) || !(*other)->type.has_date()) continue;
        if (LocalZone::current() != nullptr)
            *other = expr::coerce(*other, TypeId::TimestampTz, CastContext::Implicit);
        *other = expr::call("$to_time", {*other});
    }
    return expr::call(symbol, {std::move(left), std::move(right)});
}

ExprPtr negated_if(bool negated, ExprPtr value) {
    return negated ? expr::call("$not", {std::move(value)}) : value;
}

void check_same_width(const Exprs& left, const Exprs& right) {
    if (left.size() != right.size())
        throw Error(sqlstate::kSyntaxError, "unequal number of entries in row expressions");
    if (left.empty()) throw unsupported("comparing rows of zero length");
}

/// The type that the `needle` and all of `list` convert to, if there is one.
std::optional<Type> shared_type(const ExprPtr& needle, const Exprs& list) {
    std::vector<Type> types{needle->type};
    for (const ExprPtr& item : list) {
        if (std::ranges::count(types, item->type) == 0) types.push_back(item->type);
    }
    const auto converts = [&](const Type& to) {
        return std::ranges::all_of(
            types, [&](const Type& from) { return expr::can_coerce(from, to, CastContext::Implicit); });
    };
    if (expr::reads_now(*needle) || needle->type.id == TypeId::Record ||
        !std::ranges::any_of(types, converts))
        return {};
    return expr::common_type(types, "IN").without_modifiers();
}

/// One probe of a sorted set, if all of `list` are constants.
ExprPtr as_set_lookup(const ExprPtr& needle, const Exprs& list, const Type& common) {
    if (!std::ranges::all_of(list, [](const ExprPtr& item) { return expr::is_constant(*item); }))
        return nullptr;
    std::vector<Value> members;
    members.reserve(list.size());
    for (const ExprPtr& item : list) {
        const ExprPtr member =
            fold_constants(equality_key(expr::coerce(item, common, CastContext::Implicit)));
        if (!member->is(expr::Kind::Literal)) return nullptr;
        members.push_back(member->literal);
    }
    return expr::in_set(equality_key(expr::coerce(needle, common, CastContext::Implicit)),
                        std::move(members));
}

}  // namespace

/// BETWEEN, NULLIF and the like repeat an operand, so nesting them doubles an expression at each level.
void check_operand_size(const expr::Expr& operand) {
    constexpr std::size_t kMostNodes = 200'000;
    std::size_t nodes = 0;
    if (expr::contains(operand, [&](const expr::Expr&) { return ++nodes > kMostNodes; })) {
        throw Error(sqlstate::kStatementTooComplex, "an expression expands to more than {} terms",
                    kMostNodes);
    }
}

Exprs Binder::bind_row(const ast::Expr& source, Level& level) {
    const auto* row = source.as<ast::RowConstructor>();
    if (row == nullptr) return {bind(source, level)};
    std::vector<ast::SelectItem> items;
    items.reserve(row->fields.size());
    for (const ast::ExprPtr& field : row->fields) items.push_back({field});
    Exprs fields;
    for (const Output& output : expand_outputs(items, level)) {
        fields.push_back(output.value ? output.value : bind(*output.source, level));
    }
    return fields;
}

ExprPtr Binder::compare_rows(const std::string& symbol, const Exprs& left, const Exprs& right) {
    if (left.size() == 1 && left.front()->type.is(TypeId::Record) && right.size() > 1) {
        return compare_values(symbol, left.front(), record_of(right, {}));
    }
    if (right.size() == 1 && right.front()->type.is(TypeId::Record) && left.size() > 1) {
        return compare_values(symbol, record_of(left, {}), right.front());
    }
    check_same_width(left, right);
    if (symbol == "=" || symbol == "<>") {
        Exprs parts;
        for (std::size_t i = 0; i < left.size(); ++i)
            parts.push_back(compare_values(symbol, left[i], right[i]));
        return symbol == "=" ? expr::all_of(parts) : expr::any_of(parts);
    }
    // The first pair that differs decides.
    ExprPtr result = compare_values(symbol, left.back(), right.back());
    for (std::size_t i = left.size() - 1; i-- > 0;) {
        result = expr::any_of({compare_values(symbol.substr(0, 1), left[i], right[i]),
                               expr::all_of({compare_values("=", left[i], right[i]), result})});
    }
    return result;
}

ExprPtr Binder::bind(const ast::Operator& call, Level& level) {
    if (call.operands.size() != 2 || !expr::is_comparison(call.symbol))
        return expr::call(call.symbol, bind_all(call.operands, level));
    const Exprs left = bind_row(*call.operands[0], level);
    const auto* subquery = call.operands[1]->as<ast::Subquery>();
    const bool gives_row =
        left.size() > 1 && subquery != nullptr && subquery->kind == ast::Subquery::Kind::Scalar;
    const Exprs right =
        gives_row ? bind_subquery_row(*subquery, left.size(), level) : bind_row(*call.operands[1], level);
    if (left.size() == 1) return compare_rows(call.symbol, left, right);
    const Exprs drawn = drawn_once(left, level);
    return compare_rows(call.symbol, drawn, drawn_once(right, level));
}

ExprPtr Binder::bind(const ast::IsDistinct& test, Level& level) {
    const bool by_field = test.left->as<ast::RowConstructor>() && test.right->as<ast::RowConstructor>();
    const Exprs left = by_field ? bind_row(*test.left, level) : Exprs{bind(*test.left, level)};
    const Exprs right = by_field ? bind_row(*test.right, level) : Exprs{bind(*test.right, level)};
    check_same_width(left, right);
    Exprs parts;
    for (std::size_t i = 0; i < left.size(); ++i) {
        const Exprs operands = expr::call("=", {left[i], right[i]})->arguments;
        parts.push_back(expr::call("$not_distinct", unified(operands, "IS DISTINCT FROM")));
    }
    return negated_if(!test.negated, expr::all_of(parts));
}

ExprPtr Binder::bind(const ast::Between& between, Level& level) {
    const Exprs operand = bind_row(*between.operand, level);
    const Exprs low = bind_row(*between.low, level);
    const Exprs high = bind_row(*between.high, level);
    const auto within = [&](const Exprs& from, const Exprs& to) {
        return expr::all_of({compare_rows(">=", operand, from), compare_rows("<=", operand, to)});
    };
    return negated_if(between.negated, between.symmetric
                                           ? expr::any_of({within(low, high), within(high, low)})
                                           : within(low, high));
}

ExprPtr Binder::bind(const ast::InList& in, Level& level) {
    Exprs operand = bind_row(*in.operand, level);
    Exprs alternatives;
    if (in.operand->as<ast::RowConstructor>()) {
        operand = drawn_once(operand, level);
        for (const ast::ExprPtr& item : in.list)
            alternatives.push_back(compare_rows("=", operand, bind_row(*item, level)));
        return negated_if(in.negated, expr::any_of(alternatives));
    }
    const Exprs list = bind_all(in.list, level);
    // As in PostgreSQL, the items that read no column share a type, and each of the others is compared as it
    // is.
    const auto is_fixed = [](const ExprPtr& item) { return columns_in(*item).empty(); };
    Exprs fixed;
    std::ranges::copy_if(list, std::back_inserter(fixed), is_fixed);
    const std::optional<Type> common = fixed.size() > 1 ? shared_type(operand.front(), fixed) : std::nullopt;
    if (const ExprPtr lookup = common ? as_set_lookup(operand.front(), list, *common) : nullptr)
        return negated_if(in.negated, lookup);
    if (list.size() > 1) operand = drawn_once(operand, level);
    for (const ExprPtr& item : list) {
        const ExprPtr member =
            common && is_fixed(item) ? expr::coerce(item, *common, CastContext::Implicit) : item;
        alternatives.push_back(compare_rows("=", operand, {member}));
    }
    return negated_if(in.negated, expr::any_of(alternatives));
}

ExprPtr Binder::bind(const ast::ArrayComparison& comparison, Level& level) {
    ExprPtr needle = bind(*comparison.operand, level);
    return expr::compare_with_array(comparison.symbol, comparison.all, std::move(needle),
                                    bind(*comparison.array, level));
}

}  // namespace tideline::sql
