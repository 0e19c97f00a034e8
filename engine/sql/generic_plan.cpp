#include "sql/generic_plan.h"

#include "core/values/times/local_zone.h"
#include "expr/coercion.h"
#include "plan/equality.h"
#include "sql/optimizer/passes.h"

namespace tideline::sql {
namespace {

/// A scan or a constant, and then operators that each read the one before.
bool is_chain(const plan::Plan& plan) {
    for (plan::NodeId id = 1; id < plan.nodes.size(); ++id) {
        const plan::Node& node = plan.nodes[id];
        const bool is_plain = std::holds_alternative<plan::Map>(node.op) ||
                              std::holds_alternative<plan::Reduce>(node.op) ||
                              std::holds_alternative<plan::TopK>(node.op);
        if (!is_plain || node.inputs != std::vector{id - 1}) return false;
    }
    return plan.indexes().empty();
}

/// Where a statement keeps expressions besides its plan.
std::vector<expr::ExprPtr*> expressions_of(PlannedQuery& /*query*/) {
    return {};
}

std::vector<expr::ExprPtr*> expressions_of(PlannedWrite& write) {
    std::vector<expr::ExprPtr*> places;
    for (expr::ExprPtr& value : write.returning) places.push_back(&value);
    if (!write.on_conflict || !write.on_conflict->condition) return places;
    for (expr::ExprPtr& value : write.on_conflict->new_row) places.push_back(&value);
    places.push_back(&write.on_conflict->condition);
    return places;
}

std::vector<expr::ExprPtr*> expressions_of(plan::Plan& plan) {
    std::vector<expr::ExprPtr*> places;
    for (plan::Node& node : plan.nodes) {
        auto* map = std::get_if<plan::Map>(&node.op);
        if (map == nullptr) continue;
        for (expr::ExprPtr& value : map->filters) places.push_back(&value);
        for (expr::ExprPtr& value : map->outputs) places.push_back(&value);
    }
    return places;
}

expr::ExprPtr value_of(const expr::Expr& parameter, const Environment& environment) {
    if (parameter.column == Parameters::kTransactionStart)
        return expr::literal(Value(environment.transaction_start), parameter.type);
    if (parameter.column == Parameters::kStatementStart)
        return expr::literal(Value(environment.statement_start), parameter.type);
    const Parameters& given = environment.parameters;
    return expr::coerce(expr::literal(given.values->at(parameter.column), given.types[parameter.column]),
                        parameter.type, expr::CastContext::Implicit);
}

expr::ExprPtr filled_in(const expr::ExprPtr& value, const Environment& environment) {
    return expr::rewrite(value, [&](const expr::ExprPtr& node) {
        return node->is(expr::Kind::Parameter) ? value_of(*node, environment) : nullptr;
    });
}

/// A constant is given the type that it is compared with, where a parameter keeps its own if the bits are the
/// same.
plan::Plan with_untyped_constants(plan::Plan plan) {
    for (expr::ExprPtr* value : expressions_of(plan)) {
        *value = expr::rewrite(*value, [](const expr::ExprPtr& part) {
            return part->is(expr::Kind::Literal) ? expr::literal(part->literal, TypeId::Unknown) : nullptr;
        });
    }
    return plan;
}

std::optional<KeyProbe> probe_of_chain(const plan::Plan& plan, const catalog::Object& table) {
    const plan::Columns& slot_of = table.as<catalog::Table>()->layout.slot_of;
    const plan::Columns& slots = std::get<plan::Scan>(plan.nodes[0].op).columns;
    expr::Exprs filters = std::get<plan::Map>(plan.nodes[1].op).filters;
    for (expr::ExprPtr& filter : filters) {
        filter = expr::rewrite(filter, [&](const expr::ExprPtr& node) -> expr::ExprPtr {
            if (!node->is(expr::Kind::Column)) return nullptr;
            return expr::column(std::ranges::find(slot_of, slots[node->column]) - slot_of.begin(),
                                node->type);
        });
    }
    return probe_for(table, filters);
}

}  // namespace

template <class Planned>
auto GenericPlan<Planned>::of(const Planner& plan, const Environment& environment, const Planned& particular)
    -> std::optional<GenericPlan> try {
    const auto has_index = [&](const catalog::Object* input) {
        return !environment.catalog.indexes_on(input->id).empty();
    };
    if (!is_chain(*particular.plan) ||
        (particular.probes.empty() && !particular.plan->inputs().empty() &&
         std::ranges::any_of(environment.catalog.upstream_of(particular.dependencies), has_index)))
        return {};
    Environment open = environment;
    open.is_generic = open.maintained = open.carries_sort_keys = true;
    open.parameters.values.reset();
    open.can_use_index = {};
    open.must_expand = {};
    Planned planned = plan(open);
    if (!is_chain(*planned.plan)) return {};
    GenericPlan generic(particular);
    generic.open_.plan = planned.plan;
    const std::vector<expr::ExprPtr*> open_values = expressions_of(planned);
    for (std::size_t i = 0; expr::ExprPtr * value : expressions_of(generic.open_))
        *value = *open_values.at(i++);
    const std::optional<Planned> again = generic.particular_to(environment);
    return again && plan::is_same(with_untyped_constants(*again->plan),
                                  with_untyped_constants(*particular.plan))
               ? std::optional(std::move(generic))
               : std::nullopt;
} catch (const Error&) {
    return {};
}

template <class Planned>
std::optional<Planned> GenericPlan<Planned>::particular_to(const Environment& environment) const try {
    const auto* scan = std::get_if<plan::Scan>(&open_.plan->nodes.front().op);
    const catalog::Object* input = scan != nullptr ? &environment.catalog.get(scan->object) : nullptr;
    if (input != nullptr && input->is<catalog::View>() && environment.must_expand &&
        environment.must_expand(*input))
        return {};

    const LocalZone zone(environment.time_zone);
    const LocalMoment moment(environment.transaction_start);
    Planned planned = open_;
    const auto plan = std::make_shared<plan::Plan>(*open_.plan);
    // Planning afresh would fold the constants of the plan, and no others.
    for (expr::ExprPtr* value : expressions_of(*plan)) {
        if (const expr::ExprPtr filled = filled_in(*value, environment); filled != *value)
            *value = fold_constants(filled);
    }
    for (expr::ExprPtr* value : expressions_of(planned)) *value = filled_in(*value, environment);
    planned.plan = std::same_as<Planned, PlannedWrite> ? work_out_single_row(plan) : plan;
    if (planned.probes.empty()) return planned;
    const bool is_filtered =
        input != nullptr && plan->nodes.size() > 1 && std::holds_alternative<plan::Map>(plan->nodes[1].op);
    std::optional<KeyProbe> probe = is_filtered ? probe_of_chain(*plan, *input) : std::nullopt;
    if (!probe || !planned.probes.contains(input->id)) return {};
    planned.probes.at(input->id).front() = std::move(*probe);
    return planned;
} catch (const Error&) {
    // Planning afresh says where in the statement the value does not fit.
    return {};
}

template class GenericPlan<PlannedQuery>;
template class GenericPlan<PlannedWrite>;

}  // namespace tideline::sql
