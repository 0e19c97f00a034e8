#include "sql/lineage/tracer.h"

namespace tideline::sql::lineage {

using expr::ExprPtr;
using expr::Exprs;

bool Tracer::is_target(const Relation& node) const {
    if (const auto* get = node.as<rel::Get>()) return get->object == target_;
    return node.as<rel::Project>() && node.as<rel::Project>()->view == target_;
}

bool Tracer::leads_to_target(const RelationPtr& node) {
    if (const auto known = leads_.find(node); known != leads_.end()) return known->second;
    const auto leads = [&](const RelationPtr& input) { return leads_to_target(input); };
    return leads_[node] = is_target(*node) || std::ranges::any_of(derivation_.inputs_of(node), leads);
}

std::vector<RelationPtr> Tracer::rows_behind(const RelationPtr& node, const Restriction& keep,
                                             bool own_row_only) {
    Descent descent{own_row_only};
    descend(node, keep, {}, descent);
    return descent.found;
}

void Tracer::count_path() {
    constexpr std::size_t kMostPaths = 2000;
    if (++paths_ > kMostPaths)
        throw Error(sqlstate::kStatementTooComplex,
                    "the query reads the relation in too many ways to follow them all")
            .with_hint("Ask about a view on the way first.");
}

/// `implied` holds for every row that matters. It changes no result, but lets the optimizer filter early,
/// where it could only have joined with the keys at the end.
void Tracer::descend(const RelationPtr& node, const Restriction& keep, Exprs implied, Descent& descent) {
    if (is_target(*node)) {
        count_path();
        descent.found.push_back(
            keys_of(builder_, node, builder_.refs(columns_of_target(*node)), {}, keep).rows);
        return;
    }
    if (const auto* filter = node->as<rel::Filter>())
        implied = concatenated(std::move(implied), filter->conditions);
    const std::vector<RelationPtr>& inputs = derivation_.inputs_of(node);
    for (std::size_t i = 0; i < inputs.size(); ++i) {
        if (!derives_from(*node, i) || !leads_to_target(inputs[i])) continue;
        const Exprs below = conditions_below(*node, *inputs[i], implied, descent.own_row_only);
        const bool is_own_row =
            descent.own_row_only && (node->as<rel::Window>() || node->as<rel::Sessions>());
        Restriction restriction =
            is_own_row ? matching(builder_, keys_of(builder_, node, builder_.refs(inputs[i]->columns),
                                                    node->free, keep))
                       : derivation_.restrict_input(node, i, keep);
        if (!is_linear(*node)) {
            restriction = [restriction, below](const RelationPtr& rows, const ColumnIds& tags) {
                return restriction(Builder::filter(rows, below), tags);
            };
        }
        descend(inputs[i], restriction, below, descent);
    }
}

/// Only the calls that fail are wrapped, so that an equality can still be a join's key, and a comparison with
/// the clock a temporal filter.
ExprPtr without_failures(const ExprPtr& value) {
    return expr::rewrite(value, [](const ExprPtr& node) -> ExprPtr {
        if (!expr::can_fail(*node)) return node;
        const bool fails_itself = node->is(expr::Kind::Call) && node->function->can_fail;
        return fails_itself && !expr::reads_now(*node) ? expr::null_on_error(node) : nullptr;
    });
}

RelationPtr without_failures(const RelationPtr& root) {
    return rewrite_upwards(root, [](const RelationPtr& node) {
        if (!node->can_fail) return node;
        const RelationPtr copy =
            make(map_expressions(node->op, [](const ExprPtr& value) { return without_failures(value); }),
                 node->inputs, node->defined);
        copy->span = node->span;
        return copy;
    });
}

}  // namespace tideline::sql::lineage
