// Calls of aggregate functions.

#include "sql/binder/binder.h"

namespace tideline::sql {
namespace {

using expr::ExprPtr;
using expr::Exprs;

Exprs inputs_of(const PendingCall& call) {
    Exprs inputs = call.arguments;
    if (call.filter) inputs.push_back(call.filter);
    for (const OrderedValue& key : call.order) inputs.push_back(key.value);
    return inputs;
}

bool same_call(const PendingCall& a, const PendingCall& b) {
    const auto same_direction = [](const OrderedValue& x, const OrderedValue& y) {
        return x.descending == y.descending && x.nulls_first == y.nulls_first;
    };
    return a.function == b.function && a.distinct == b.distinct && !a.filter == !b.filter &&
           std::ranges::equal(a.order, b.order, same_direction) && expr::equal(inputs_of(a), inputs_of(b));
}

void check_direct_arguments(const Exprs& arguments) {
    if (!std::ranges::all_of(arguments, [](const ExprPtr& each) { return columns_in(*each).empty(); }))
        throw unsupported("a direct argument of an ordered-set aggregate that is not a constant");
}

/// An aggregate belongs to the innermost query whose columns it reads.
Level& owner_of(const Exprs& inputs, Level& level, const std::vector<PendingSubquery>& subqueries = {}) {
    ColumnSet columns;
    for (const PendingSubquery& subquery : subqueries) columns.merge(subquery.needs());
    for (const ExprPtr& input : inputs) columns.merge(columns_in(*input));
    for (Level* outer = &level; outer != nullptr; outer = outer->parent) {
        const auto is_its = [&](ColumnId column) {
            return outer->scope.has(column) ||
                   std::ranges::count(outer->aggregates, column, &PendingCall::result) > 0;
        };
        if (std::ranges::any_of(columns, is_its)) return *outer;
    }
    return level;
}

}  // namespace

std::vector<OrderedValue> Binder::bind_order(const std::vector<ast::SortKey>& keys, Level& level) {
    std::vector<OrderedValue> order;
    order.reserve(keys.size());
    for (const ast::SortKey& key : keys)
        order.push_back(
            {expr::as_sort_key(as_key(bind(*key.value, level))), key.descending, key.nulls_first});
    return order;
}

PendingCall Binder::aggregate_of(std::string_view name, Exprs arguments) {
    expr::AggregateOverload overload = expr::resolve_aggregate(name, std::move(arguments));
    return {.function = overload.function,
            .arguments = std::move(overload.arguments),
            .result = builder_.add_column(std::string(name.substr(name.starts_with('$') ? 1 : 0)),
                                          overload.result)};
}

PendingCall Binder::bind_aggregate_call(const ast::Call& call, Level& level, RoutineCall& routine) {
    if (call.arguments.empty() && !call.star && !call.within_group && call.name == "count") {
        throw Error(sqlstate::kWrongObjectType,
                    "count(*) must be used to call a parameterless aggregate function");
    }
    const ExprPtr filter = call.filter ? bind_condition(*call.filter, level, "FILTER") : nullptr;
    const Override guards(level.guards, filter ? Exprs{filter} : Exprs{});
    if (routine.routine != nullptr) routine = bind_routine_call(*routine.routine, call, level);
    Exprs arguments = routine.routine != nullptr ? routine.arguments : bind_all(call.arguments, level);
    if (call.distinct) std::ranges::for_each(arguments, as_key);
    std::vector<OrderedValue> order = bind_order(call.order_by, level);
    if (call.within_group) {
        check_direct_arguments(arguments);
        for (const OrderedValue& key : order) arguments.push_back(key.value);
    }
    for (const OrderedValue& key : order) {
        const auto is_key = [&](const ExprPtr& argument) {
            return expr::equal(*without_relabels(argument), *without_relabels(key.value));
        };
        if (call.distinct && std::ranges::none_of(arguments, is_key)) {
            throw Error(sqlstate::kInvalidColumnReference,
                        "in an aggregate with DISTINCT, ORDER BY expressions must appear in argument list");
        }
    }
    PendingCall pending = routine.routine != nullptr ? aggregate_of("array_agg", {record_of(arguments, {})})
                                                     : aggregate_of(call.name, std::move(arguments));
    if (pending.function->within_group != call.within_group) {
        throw Error(sqlstate::kWrongObjectType, "WITHIN GROUP is {} for aggregate {}",
                    call.within_group ? "not allowed" : "required", call.name);
    }
    // The values are sorted as the function takes them, so that those before the cast need not be kept too.
    if (call.within_group && pending.arguments.back()->type.is_float())
        order.back().value = pending.arguments.back();
    pending.filter = filter;
    pending.distinct = call.distinct;
    pending.order = std::move(order);
    return pending;
}

ExprPtr Binder::bind_aggregate(const ast::Call& call, Level& level, const catalog::Object* routine) {
    RoutineCall gathering{routine, {}, {}};
    const ExprPtr result =
        defer_aggregate(level, [&] { return bind_aggregate_call(call, level, gathering); });
    return routine != nullptr ? fold(gathering, result) : result;
}

/// `rank(x) WITHIN GROUP (ORDER BY k)` and its kin count the rows that would sort before `x`.
ExprPtr Binder::bind_hypothetical(const ast::Call& call, Level& level) {
    using plan::WindowFunction;
    const WindowFunction function = *plan::window_function_named(call.name);
    if (function == WindowFunction::RowNumber || function > WindowFunction::CumeDist ||
        call.arguments.size() != call.order_by.size()) {
        throw Error(sqlstate::kUndefinedFunction, "function {} does not take these arguments WITHIN GROUP",
                    call.name);
    }
    const Exprs wanted = bind_all(call.arguments, level);
    check_direct_arguments(wanted);
    const auto count = [&](bool only_before) {
        return defer_aggregate(level, [&] {
            const std::vector<OrderedValue> order = bind_order(call.order_by, level);
            ExprPtr before = expr::boolean(function == WindowFunction::CumeDist);
            Exprs keys;
            for (std::size_t i = order.size(); i-- > 0;) {
                const Exprs pair = unified({order[i].value, wanted[i]}, "WITHIN GROUP");
                const ExprPtr by_nulls = expr::call("$is_null", {pair[order[i].nulls_first ? 0 : 1]});
                const ExprPtr precedes = expr::combine(
                    expr::Kind::Coalesce, {expr::call(order[i].descending ? ">" : "<", pair), by_nulls},
                    TypeId::Boolean);
                before = expr::combine(
                    expr::Kind::Case, {expr::call("$not_distinct", pair), before, precedes}, TypeId::Boolean);
                keys.push_back(order[i].value);
            }
            // Counting the keys, and not `*`, gives every count the query that they belong to.
            PendingCall pending = aggregate_of("count", {record_of(keys, {})});
            pending.distinct = function == WindowFunction::DenseRank;
            pending.filter = expr::all_of(
                {call.filter ? bind_condition(*call.filter, level, "FILTER") : expr::boolean(true),
                 only_before ? before : expr::boolean(true)});
            return pending;
        });
    };
    const auto plus_one = [](const ExprPtr& value) { return expr::call("+", {value, expr::bigint(1)}); };
    const auto ratio = [](const ExprPtr& part, const ExprPtr& whole) {
        return expr::call("/", {expr::coerce(part, TypeId::Double, expr::CastContext::Implicit), whole});
    };
    if (function == WindowFunction::PercentRank)
        return ratio(count(true), expr::call("$greatest", {count(false), expr::bigint(1)}));
    return function == WindowFunction::CumeDist ? ratio(plus_one(count(true)), plus_one(count(false)))
                                                : plus_one(count(true));
}

ExprPtr Binder::defer_aggregate(Level& level, const std::function<PendingCall()>& bind_call) {
    std::vector<PendingSubquery> outside = std::exchange(level.subqueries, {});
    PendingCall pending = [&] {
        const Override within(level.clause, Clause{"aggregate function calls"});
        // It is computed before whatever decides if its result is needed.
        const Override unguarded(level.guards, Exprs{});
        return bind_call();
    }();
    const std::vector<PendingSubquery> inside = std::exchange(level.subqueries, std::move(outside));

    Level& owner = owner_of(inputs_of(pending), level, inside);
    if (&owner != &level && !inside.empty())
        throw unsupported("a subquery in an aggregate of an outer query");
    if (!owner.clause.aggregates) {
        throw Error(sqlstate::kGroupingError, "aggregate functions are not allowed in {}", owner.clause.name);
    }
    for (const PendingCall& other : owner.aggregates) {
        if (std::ranges::any_of(inputs_of(pending), [&](const ExprPtr& input) {
                return columns_in(*input).contains(other.result);
            }))
            throw Error(sqlstate::kGroupingError, "aggregate function calls cannot be nested");
    }
    const auto same = std::ranges::find_if(
        owner.aggregates, [&](const PendingCall& other) { return same_call(other, pending); });
    if (same != owner.aggregates.end()) return builder_.ref(same->result);
    owner.subqueries_in_aggregates.insert(owner.subqueries_in_aggregates.end(), inside.begin(), inside.end());
    return builder_.ref(owner.aggregates.emplace_back(std::move(pending)).result);
}

ExprPtr Binder::bind_grouping(const ast::Call& call, Level& level) {
    constexpr std::size_t kMostArguments = 31;
    if (call.arguments.empty() || call.arguments.size() > kMostArguments) {
        throw Error(sqlstate::kSyntaxError, "GROUPING must have from 1 to {} arguments", kMostArguments);
    }
    const Exprs arguments = bind_all(call.arguments, level);
    Level& owner = owner_of(arguments, level);
    if (!owner.clause.aggregates) {
        throw Error(sqlstate::kGroupingError, "grouping operations are not allowed in {}", owner.clause.name);
    }
    for (const PendingGrouping& other : owner.groupings) {
        if (expr::equal(other.arguments, arguments)) return builder_.ref(other.result);
    }
    owner.groupings.push_back(
        {arguments, builder_.add_column("grouping", TypeId::Integer), call.arguments.front()->position});
    return builder_.ref(owner.groupings.back().result);
}

std::vector<rel::SortKey> Binder::name_order(const std::vector<OrderedValue>& order, Bindings& bindings) {
    std::vector<rel::SortKey> keys;
    keys.reserve(order.size());
    for (const OrderedValue& key : order)
        keys.push_back({builder_.name(key.value, bindings), key.descending, key.nulls_first});
    return keys;
}

rel::Aggregate Binder::name_call(const PendingCall& call, Bindings& bindings) {
    const auto name_filtered = [&](ExprPtr value) {
        if (call.filter && expr::can_fail(*value))
            value =
                expr::combine(expr::Kind::Case, {call.filter, value, expr::null(value->type)}, value->type);
        return builder_.name(value, bindings);
    };
    rel::Aggregate named{.function = call.function, .distinct = call.distinct};
    for (const OrderedValue& key : call.order)
        named.order.push_back({name_filtered(key.value), key.descending, key.nulls_first});
    if (call.filter) named.filter = builder_.name(call.filter, bindings);
    for (const ExprPtr& argument : call.arguments) named.arguments.push_back(name_filtered(argument));
    return named;
}

}  // namespace tideline::sql
