#include "expr/evaluator.h"
#include "sql/optimizer/optimizer.h"
#include "sql/optimizer/passes.h"

namespace tideline::sql {
namespace {

using expr::ExprPtr;
using expr::Exprs;
using expr::Kind;

bool is_literal(const ExprPtr& value) {
    return value->is(Kind::Literal);
}

bool is_null_literal(const ExprPtr& value) {
    return is_literal(value) && value->literal.is_null();
}

/// `(a AND b) OR (a AND c)` is `a AND (b OR c)`, which may reveal a join's key.
ExprPtr factor_common_conjuncts(const ExprPtr& disjunction) {
    std::vector<Exprs> branches;
    for (const ExprPtr& branch : disjunction->arguments) branches.push_back(expr::conjuncts(branch));
    Exprs common;
    for (const ExprPtr& candidate : Exprs(branches.front())) {
        const auto same = [&](const ExprPtr& other) { return expr::equal(*candidate, *other); };
        const auto has_it = [&](const Exprs& branch) { return std::ranges::any_of(branch, same); };
        if (!is_movable(candidate) || !std::ranges::all_of(branches, has_it)) continue;
        common.push_back(candidate);
        for (Exprs& branch : branches) std::erase_if(branch, same);
    }
    if (common.empty()) return disjunction;
    Exprs rest;
    for (const Exprs& branch : branches) rest.push_back(expr::all_of(branch));
    common.push_back(expr::any_of(rest));
    return expr::all_of(common);
}

ExprPtr simplify_connective(const ExprPtr& node) {
    const Value decisive(Word{node->is(Kind::Or)});
    Exprs open;
    for (const ExprPtr& argument : node->arguments) {
        if (!is_literal(argument) || is_null_literal(argument)) {
            open.push_back(argument);
        } else if (argument->literal == decisive) {
            return argument;
        }
    }
    if (node->is(Kind::And)) return expr::all_of(open);
    const ExprPtr disjunction = expr::any_of(open);
    return disjunction->is(Kind::Or) ? factor_common_conjuncts(disjunction) : disjunction;
}

}  // namespace

ExprPtr fold_constants(const ExprPtr& value) {
    if (value->arguments.empty() && !value->is(Kind::Call)) return value;
    Exprs arguments;
    arguments.reserve(value->arguments.size());
    for (const ExprPtr& argument : value->arguments) arguments.push_back(fold_constants(argument));
    ExprPtr node = expr::with_arguments(value, std::move(arguments));

    if (node->is(Kind::Call) && node->function->random) return node;
    if (std::ranges::all_of(node->arguments, is_literal)) {
        try {
            return expr::literal(expr::evaluate_row(node), node->type);
        } catch (const Error&) {
            return node;
        }
    }
    if (node->is(Kind::Call) && node->function->strict &&
        std::ranges::any_of(node->arguments, is_null_literal)) {
        return expr::null(node->type);
    }
    return node->is(Kind::And) || node->is(Kind::Or) ? simplify_connective(node) : node;
}

RelationPtr fold_constants(const RelationPtr& root) {
    return rewrite_upwards(root, [](const RelationPtr& relation) {
        bool changed = false;
        Relation::Op op = map_expressions(relation->op, [&](const ExprPtr& value) {
            ExprPtr folded = fold_constants(value);
            changed |= folded != value;
            return folded->span ? folded : expr::with_span(folded, value->span);
        });
        return changed ? make(std::move(op), relation->inputs, relation->defined) : relation;
    });
}

plan::PlanPtr work_out_single_row(const plan::PlanPtr& plan) {
    const auto* constant = std::get_if<plan::Constant>(&plan->nodes.front().op);
    const auto* map = std::get_if<plan::Map>(&plan->nodes.back().op);
    if (plan->nodes.size() != 2 || constant == nullptr || map == nullptr || !map->filters.empty() ||
        constant->rows.size() != 1 || constant->rows.front()->size() != 1)
        return plan;
    const Block& given = *constant->rows.front();
    const auto given_value = [&](const ExprPtr& node) {
        return node->is(Kind::Column) ? expr::literal(Value(given.column(node->column).datum(0)), node->type)
                                      : nullptr;
    };
    Row row;
    row.reserve(map->outputs.size());
    for (const ExprPtr& output : map->outputs) {
        const ExprPtr value = fold_constants(expr::rewrite(output, given_value));
        if (!is_literal(value)) return plan;
        row.push_back(value->literal);
    }
    BlockWriter result(types_of(plan->columns()));
    result.push(row, given.diffs()[0]);
    return std::make_shared<plan::Plan>(plan::Plan{{{plan::Constant{result.take()}, {}, plan->columns()}}});
}

}  // namespace tideline::sql
