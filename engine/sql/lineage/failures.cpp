// Finds the rows for which an expression fails, in a plan that is itself run without its failures.

#include "expr/calls.h"
#include "sql/lineage/stops.h"

namespace tideline::sql::lineage {
namespace {

using expr::ExprPtr;
using expr::Exprs;

/// The least parts of the value that it fails with. One that reads a single side of a join can be tested
/// there.
void gather_failing(const ExprPtr& value, Exprs& parts) {
    if (!expr::can_fail(*value)) return;
    const bool fails_with_arguments =
        value->is(expr::Kind::Call) && (!value->function->can_fail || expr::reads_now(*value));
    if (!fails_with_arguments) return parts.push_back(value);
    for (const ExprPtr& argument : value->arguments) gather_failing(argument, parts);
}

class FailureFinder {
public:
    explicit FailureFinder(Tracer& tracer) : tracer_(tracer) {}

    void visit(const RelationPtr& node, const Restriction& context, std::size_t depth) {
        if (!node->can_fail || !tracer_.leads_to_target(node) || tracer_.is_target(*node)) return;
        tracer_.count_path();
        add_own(node, context, depth);
        const std::vector<RelationPtr>& inputs = tracer_.derivation().inputs_of(node);
        for (std::size_t i = 0; i < inputs.size(); ++i)
            visit(
                inputs[i],
                node->as<rel::Apply>() && i == 1 ? within_subquery(without_failures(node), context) : context,
                depth + 1);
    }

    std::vector<Stop> stops;

private:
    /// A condition is evaluated for the rows that pass those before it, and those that cannot fail.
    void add_own(const RelationPtr& node, const Restriction& context, std::size_t depth) {
        Relation::Op op = node->op;
        const bool filters = node->as<rel::Filter>() || join_in(op) != nullptr;
        Exprs values;
        map_expressions(op, [&](const ExprPtr& value) { return values.emplace_back(value); });
        Exprs guards;
        std::ranges::copy_if(values, std::back_inserter(guards),
                             [&](const ExprPtr& value) { return filters && !expr::can_fail(*value); });
        for (const ExprPtr& value : values) {
            Exprs parts;
            gather_failing(value, parts);
            for (const ExprPtr& part : parts) {
                if (expr::reads_now(*part)) continue;
                const ExprPtr fails = expr::call("$is_not_null", {expr::error_of(part)});
                const RelationPtr failing =
                    Builder::filter(evaluated_rows(*node), concatenated(guards, {fails}));
                // The query's error is from the first that fails, and any later one may only follow from
                // that.
                stops.push_back(
                    {{failing, context}, {}, Clause::at(value->span ? value->span : node->span), ~depth});
            }
            if (filters && !parts.empty()) guards.push_back(without_failures(value));
        }
    }

    static RelationPtr evaluated_rows(const Relation& node) {
        if (node.inputs.size() == 1) return without_failures(node.input());
        return Builder::join({}, without_failures(node.inputs[0]), without_failures(node.inputs[1]));
    }

    Tracer& tracer_;
};

}  // namespace

std::vector<Stop> find_failures(Tracer& tracer, const RelationPtr& root) {
    FailureFinder finder(tracer);
    finder.visit(root, keep_all, 0);
    return std::move(finder.stops);
}

}  // namespace tideline::sql::lineage
