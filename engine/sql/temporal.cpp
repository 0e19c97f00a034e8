#include "sql/temporal.h"

#include "core/overloaded.h"
#include "expr/calls.h"

namespace tideline::sql {
namespace {

bool is_time_itself(const expr::Expr& value) {
    return value.is(expr::Kind::Now) ||
           (value.calls("$cast") && value.type.is_number() && value.type.precision < 0 &&
            !value.type.is(TypeId::Real) && value.arguments.front()->is(expr::Kind::Now));
}

void collect_boundaries(const expr::ExprPtr& condition, expr::Exprs& boundaries) {
    if (!expr::reads_now(*condition)) return;
    if (condition->is(expr::Kind::And) || condition->is(expr::Kind::Or) || condition->calls("$not")) {
        for (const expr::ExprPtr& part : condition->arguments) collect_boundaries(part, boundaries);
        return;
    }
    if (condition->is(expr::Kind::Call) && expr::is_comparison(condition->function->name)) {
        for (std::size_t side = 0; side < 2; ++side) {
            const expr::ExprPtr& other = condition->arguments[1 - side];
            if (!is_time_itself(*condition->arguments[side]) || expr::reads_now(*other)) continue;
            boundaries.push_back(expr::call("$to_time", {other}));
            return;
        }
    }
    throw misplaced_time();
}

}  // namespace

Error misplaced_time() {
    return Error(sqlstate::kFeatureNotSupported,
                 "a maintained query can only compare mz_now() with another value, in WHERE or HAVING")
        .with_hint(
            "Keep mz_now() alone on one side, as in: WHERE mz_now() < created_at + interval '1 hour'.");
}

expr::Exprs time_boundaries(const expr::ExprPtr& condition) {
    expr::Exprs boundaries;
    collect_boundaries(condition, boundaries);
    return boundaries;
}

void check_time_is_only_filtered(const plan::Plan& plan) {
    const auto check = [](const expr::Exprs& values) {
        for (const expr::ExprPtr& value : values) {
            if (expr::reads_now(*value)) throw misplaced_time();
        }
    };
    for (const plan::Node& node : plan.nodes) {
        std::visit(Overloaded{
                       [&](const plan::Map& map) {
                           check(map.filters);
                           check(map.outputs);
                       },
                       [&](const plan::Join& join) { check(join.filters); },
                       [&](const plan::FlatMap& flat_map) {
                           for (const plan::TableCall& call : flat_map.calls) check(call.arguments);
                       },
                       [](const OneOf<plan::Constant, plan::Scan, plan::TemporalFilter, plan::Reduce,
                                      plan::TopK, plan::Window, plan::Union, plan::Repeat, plan::Iterate,
                                      plan::Feedback, plan::Exchange> auto&) {},
                   },
                   node.op);
    }
}

}  // namespace tideline::sql
