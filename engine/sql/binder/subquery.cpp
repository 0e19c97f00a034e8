// Subqueries in expressions. Each becomes a relation with at most one row for each outer row.

#include "core/values/text_form.h"
#include "expr/type_category.h"
#include "sql/binder/binder.h"
#include "sql/optimizer/passes.h"

namespace tideline::sql {
namespace {

using expr::ExprPtr;
using expr::Exprs;

bool has_at_most_one_row(const Relation& relation) {
    if (const auto* reduce = relation.as<rel::Reduce>()) return reduce->key.empty();
    if (const auto* top = relation.as<rel::TopK>()) return top->key.empty() && top->limit.value_or(2) <= 1;
    return (relation.as<rel::Project>() || relation.as<rel::Filter>()) &&
           has_at_most_one_row(*relation.input());
}

ExprPtr choose(Exprs arms) {
    return expr::combine(expr::Kind::Case, std::move(arms), TypeId::Boolean);
}

/// What must hold for the expression being bound to be evaluated, as far as that can be known early.
Exprs usable_guards(const Level& level) {
    Exprs guards = level.guards;
    std::erase_if(guards,
                  [](const ExprPtr& guard) { return expr::reads_now(*guard) || expr::is_random(*guard); });
    return guards;
}

/// The value, for computing ahead of its place without raising an error that it would not have.
ExprPtr guarded(const ExprPtr& value, const Level& level) {
    const Exprs guards = usable_guards(level);
    if (guards.empty() || !expr::can_fail(*value)) return value;
    return expr::combine(expr::Kind::Case, {expr::all_of(guards), value, expr::null(value->type)},
                         value->type);
}

bool is_inequality(std::string_view symbol) {
    return symbol == "<" || symbol == "<=" || symbol == ">" || symbol == ">=";
}

/// Whether `min` and `max` take it.
bool has_extremes(const Type& type) {
    using enum expr::Category;
    const expr::Category category = expr::category_of(type);
    return category == Number || category == String || category == DateTime || category == Timespan;
}

ExprPtr any_null(Exprs values) {
    for (ExprPtr& value : values) {
        // Testing an untyped parameter would make it text.
        value = value->type.is(TypeId::Unknown) ? expr::boolean(value->literal.is_null())
                                                : expr::call("$is_null", {value});
    }
    return expr::any_of(values);
}

void check_width(const BoundQuery& query, std::size_t wanted) {
    if (query.columns.size() == wanted) return;
    throw Error(sqlstate::kSyntaxError, "subquery has too {} columns",
                query.columns.size() > wanted ? "many" : "few");
}

}  // namespace

ColumnSet PendingSubquery::needs() const {
    ColumnSet needed = inner ? inner->free : ColumnSet{};
    for (const ExprPtr& condition : conditions) needed.merge(columns_in(*condition));
    for (const auto& [column, value] : computed) needed.merge(columns_in(*value));
    if (guard) needed.merge(columns_in(*guard));
    return needed;
}

ColumnSet PendingSubquery::gives() const {
    ColumnSet given;
    if (inner) given.insert(inner->columns.begin(), inner->columns.end());
    for (const auto& [column, value] : computed) given.insert(column);
    return given;
}

bool PendingSubquery::is_random() const {
    return (inner && inner->is_random) || std::ranges::any_of(computed, [](const auto& binding) {
               return expr::is_random(*binding.second);
           });
}

RelationPtr Binder::attach(RelationPtr outer, const std::vector<PendingSubquery>& subqueries) {
    for (const PendingSubquery& subquery : subqueries) {
        outer = builder_.extend(outer, subquery.computed);
        if (!subquery.inner) continue;
        rel::Apply apply{{subquery.kind, subquery.conditions}, {}, subquery.only_rules_out};
        if (subquery.guard) {
            apply.guard = builder_.add_column("needed", TypeId::Boolean);
            outer = builder_.extend(outer, {{*apply.guard, subquery.guard}});
        }
        outer = make(std::move(apply), {outer, subquery.inner});
    }
    return outer;
}

void Binder::defer(PendingSubquery subquery, Level& level) {
    const Exprs guards = usable_guards(level);
    if (subquery.inner->can_fail && !guards.empty()) {
        subquery.guard = expr::all_of(guards);
        subquery.kind = rel::JoinKind::Left;
    }
    subquery.only_rules_out = level.rules_out;
    level.subqueries.push_back(std::move(subquery));
}

ExprPtr Binder::defer_computing(const ExprPtr& value, Level& level) {
    const ColumnId column = builder_.add_column("", value->type);
    level.subqueries.push_back({.computed = {{column, guarded(value, level)}}});
    return builder_.ref(column);
}

Exprs Binder::drawn_once(Exprs operands, Level& level) {
    for (ExprPtr& operand : operands) {
        if (!expr::is_random(*operand)) continue;
        if (!level.clause.subqueries)
            throw unsupported(
                fmt::format("comparing one random value several times in {}", level.clause.name));
        operand = defer_computing(operand, level);
    }
    return operands;
}

ExprPtr Binder::defer_existence(RelationPtr input, Level& level) {
    const ColumnId found = builder_.add_column("found", TypeId::Boolean);
    const RelationPtr any = make(rel::Reduce{.is_distinct = true}, {std::move(input)});
    defer({Builder::project(any, {{found, expr::boolean(true)}})}, level);
    return builder_.ref(found);
}

Exprs Binder::defer_totals(RelationPtr input, const std::vector<PendingCall>& calls, Level& level) {
    Bindings arguments;
    rel::Reduce reduce;
    ColumnIds results;
    for (const PendingCall& call : calls) {
        reduce.aggregates.push_back(name_call(call, arguments));
        results.push_back(call.result);
    }
    defer({make(std::move(reduce), {builder_.extend(std::move(input), arguments)}, results),
           rel::JoinKind::Inner},
          level);
    return builder_.refs(results);
}

BoundQuery Binder::bind_subquery(const ast::Subquery& subquery, Level& level) {
    if (!level.clause.subqueries)
        throw Error(sqlstate::kFeatureNotSupported, "cannot use subquery in {}", level.clause.name);
    return bind_query(*subquery.query, &level);
}

ExprPtr Binder::bind(const ast::Subquery& subquery, Level& level) {
    using Kind = ast::Subquery::Kind;
    BoundQuery query = bind_subquery(subquery, level);
    if (subquery.kind == Kind::Any || subquery.kind == Kind::All) {
        // To tell false from NULL, it is read more than once.
        const bool is_read_once = subquery.kind == Kind::Any && level.whole_condition == &subquery;
        if (!is_read_once && query.relation->size > kLargestCopied)
            query.relation = Builder::shared(query.relation);
        return bind_quantified(subquery, query, level);
    }
    if (subquery.kind == Kind::Exists) {
        const Override polarity(level.rules_out, level.negated == &subquery);
        return expr::call("$is_not_null", {defer_existence(query.relation, level)});
    }

    if (query.columns.size() != 1)
        throw Error(sqlstate::kSyntaxError, "subquery must return only one column");
    const ExprPtr value = builder_.ref(query.columns.front().id);
    if (subquery.kind == Kind::Array) {
        PendingCall gather = aggregate_of("array_agg", {value});
        for (const rel::SortKey& key : query.order)
            gather.order.push_back({builder_.ref(key.column), key.descending, key.nulls_first});
        const ExprPtr array = defer_totals(query.relation, {gather}, level).front();
        return expr::combine(expr::Kind::Coalesce,
                             {array, expr::literal(parse_value(array->type, "{}"), array->type)},
                             array->type);
    }
    return defer_value(query.relation, id_in(*value), level);
}

Exprs Binder::bind_subquery_row(const ast::Subquery& subquery, std::size_t width, Level& level) {
    const BoundQuery query = bind_subquery(subquery, level);
    check_width(query, width);
    const ExprPtr record = record_of(builder_.refs(ids_of(query.columns)), {});
    const ColumnId whole = builder_.add_column("row", record->type);
    const ExprPtr row = defer_value(Builder::project(query.relation, {{whole, record}}), whole, level);
    Exprs fields;
    while (fields.size() < width) fields.push_back(expr::record_field(row, fields.size()));
    return fields;
}

ExprPtr Binder::defer_value(const RelationPtr& input, ColumnId column, Level& level) {
    if (has_at_most_one_row(*input)) {
        const RelationPtr row = builder_.renamed(input, {column});
        defer({row}, level);
        return builder_.ref(row->columns.front());
    }
    // The error for several rows belongs to the outer row that asks, and only if it does ask.
    return expr::call(
        "$only_value",
        defer_totals(input, {aggregate_of("count", {}), aggregate_of("$any_value", {builder_.ref(column)})},
                     level));
}

ExprPtr Binder::bind_quantified(const ast::Subquery& subquery, const BoundQuery& query, Level& level) {
    const bool is_negated = level.negated == &subquery;
    Exprs operand = drawn_once(bind_row(*subquery.operand, level), level);
    check_width(query, operand.size());
    const bool all = subquery.kind == ast::Subquery::Kind::All;
    const Override polarity(level.rules_out, is_negated != all);
    const bool wants_only_truth = level.whole_condition == &subquery;
    const Exprs values = builder_.refs(ids_of(query.columns));
    if (operand.size() == 1 && subquery.symbol == (all ? "<>" : "=")) {
        const ExprPtr equality = compare_rows("=", operand, values);
        if (equality->calls("=") && !expr::reads_now(*equality)) {
            const ExprPtr member = bind_membership(equality, query, wants_only_truth && !all, level);
            return all ? expr::call("$not", {member}) : member;
        }
    }

    if (operand.size() == 1 && is_inequality(subquery.symbol)) {
        const ExprPtr comparison = compare_rows(subquery.symbol, operand, values);
        if (has_extremes(comparison->arguments.back()->type) && !expr::reads_now(*comparison))
            return bind_against_extreme(comparison, query, all, level);
    }

    // The subquery is to depend on the operand's value, and not on the columns that went into it.
    for (ExprPtr& part : operand) {
        if (!part->is(expr::Kind::Column) && !part->arguments.empty()) part = defer_computing(part, level);
    }
    // ANY is true if some comparison is, and ALL is false if some comparison is. Else a NULL makes it NULL.
    const ExprPtr comparison =
        operand.size() == 1 && subquery.symbol.find_first_not_of("<=>") != std::string::npos
            ? expr::call(subquery.symbol, {operand.front(), values.front()})
            : compare_rows(subquery.symbol, operand, values);
    if (!comparison->type.is(TypeId::Boolean)) {
        throw Error(sqlstate::kDatatypeMismatch,
                    "row comparison operator must yield type boolean, not type {}", comparison->type.name());
    }
    const auto exists = [&](const ExprPtr& condition) {
        return defer_existence(Builder::filter(query.relation, {condition}), level);
    };
    const ExprPtr decided = exists(all ? expr::call("$not", {comparison}) : comparison);
    if (wants_only_truth && !all) return expr::call("$is_not_null", {decided});
    level.rules_out = true;
    const ExprPtr is_unknown = expr::call("$is_null", {comparison});
    // Two rows compare as NULL only if one holds a NULL. Saying so spares all the other pairs.
    const ExprPtr unknown = operand.size() == 1
                                ? exists(is_unknown)
                                : expr::any_of({exists(expr::all_of({any_null(operand), is_unknown})),
                                                exists(expr::all_of({any_null(values), is_unknown}))});
    return choose({decided, expr::boolean(!all), unknown, expr::null(TypeId::Boolean), expr::boolean(all)});
}

/// `x IN (query)`: a join with the query's distinct values, and two counts that settle false or NULL.
ExprPtr Binder::bind_membership(const ExprPtr& equality, const BoundQuery& query, bool wants_only_truth,
                                Level& level) {
    const ExprPtr& needle = equality->arguments[0];
    const ExprPtr value = equality_key(equality->arguments[1]);
    const ColumnId member = builder_.add_column(query.columns.front().name, value->type);
    const RelationPtr members = Builder::project(query.relation, {{member, value}});

    const ColumnId found = builder_.add_column("found", TypeId::Boolean);
    const RelationPtr distinct = make(rel::Reduce{.key = {member}, .is_distinct = true}, {members});
    const ExprPtr same = expr::with_arguments(equality, {guarded(needle, level), builder_.ref(member)});
    defer({builder_.extend(distinct, {{found, expr::boolean(true)}}), rel::JoinKind::Left, {same}}, level);
    if (wants_only_truth) return expr::call("$is_not_null", {builder_.ref(found)});

    level.rules_out = true;
    const Exprs summary = defer_summary(members, {}, level);
    // A row of NULLs passes IS NULL, but as a value it is not one.
    const ExprPtr is_null = needle->type.is(TypeId::Record) ? identical(needle, expr::null(needle->type))
                                                            : expr::call("$is_null", {needle});
    const ExprPtr unknown = expr::any_of({summary[1], is_null});
    return choose({builder_.ref(found), expr::boolean(true), summary[0], expr::boolean(false), unknown,
                   expr::null(TypeId::Boolean), expr::boolean(false)});
}

/// `x < ANY (query)` is `x < max`, and so on, but for NULLs and for a query with no rows.
ExprPtr Binder::bind_against_extreme(const ExprPtr& comparison, const BoundQuery& query, bool all,
                                     Level& level) {
    const ExprPtr& value = comparison->arguments[1];
    const RelationPtr members = Builder::project(
        query.relation, {{builder_.add_column(query.columns.front().name, value->type), value}});
    const bool is_less = comparison->function->name.starts_with('<');
    const Exprs summary = defer_summary(members, is_less == all ? "min" : "max", level);
    const ExprPtr holds = expr::with_arguments(comparison, {comparison->arguments[0], summary[2]});
    const ExprPtr of_nulls = choose({summary[1], expr::null(TypeId::Boolean), expr::boolean(all)});
    return choose({summary[0], expr::boolean(all),
                   all ? expr::all_of({holds, of_nulls}) : expr::any_of({holds, of_nulls})});
}

/// Flags, and not the counts themselves, so that most changes to the subquery touch no outer row.
Exprs Binder::defer_summary(const RelationPtr& members, std::string_view extreme, Level& level) {
    const ExprPtr member = builder_.ref(members->columns.front());
    std::vector calls{aggregate_of("count", {}), aggregate_of("count", {member})};
    if (!extreme.empty()) calls.push_back(aggregate_of(extreme, {member}));
    const Exprs results = defer_totals(members, calls, level);
    Bindings summary{
        {builder_.add_column("is_empty", TypeId::Boolean), expr::call("=", {results[0], expr::bigint(0)})},
        {builder_.add_column("has_null", TypeId::Boolean), expr::call(">", {results[0], results[1]})}};
    if (!extreme.empty()) summary.emplace_back(calls.back().result, results.back());
    RelationPtr& totals = level.subqueries.back().inner;
    totals = Builder::project(totals, summary);
    totals = make(rel::Reduce{.key = totals->columns, .is_distinct = true}, {totals});
    return builder_.refs(totals->columns);
}

}  // namespace tideline::sql
