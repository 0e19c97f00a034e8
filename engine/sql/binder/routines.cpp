// Functions and aggregates that are written in SQL. A call of a function is replaced by its body, so the
// optimizer sees through it, and a view that calls one is maintained like any other.
#include "sql/binder/routines.h"

#include "core/values/list.h"
#include "core/values/text_form.h"
#include "expr/evaluator.h"
#include "expr/resolution.h"
#include "sql/binder/binder.h"
#include "sql/binder/implied_order.h"
#include "sql/binder/row_binder.h"

namespace tideline::sql {
namespace {

using expr::CastContext;
using expr::ExprPtr;
using expr::Exprs;

const catalog::Routine& routine_of(const catalog::Object& object) {
    return *object.as<catalog::Routine>();
}

std::vector<ast::RoutineParameter> inputs_of(const catalog::Object& routine) {
    const ast::Statement& statement = *routine_of(routine).statement;
    std::vector<ast::RoutineParameter> inputs = routine_of(routine).is_aggregate
                                                    ? statement.as<ast::CreateAggregate>()->parameters
                                                    : statement.as<ast::CreateFunction>()->parameters;
    std::erase_if(inputs, [](const ast::RoutineParameter& each) { return !each.is_input(); });
    return inputs;
}

std::vector<Type> types_of_values(const Exprs& values) {
    std::vector<Type> types;
    for (const ExprPtr& value : values) types.push_back(value ? value->type : Type());
    return types;
}

/// The arguments by place, with null for one that is left to its default. Nothing if the names do not fit.
std::optional<Exprs> in_places(const expr::Signature& signature, const std::vector<std::string>& names,
                               Exprs arguments) {
    const Exprs named(arguments.end() - std::ssize(names), arguments.end());
    arguments.resize(arguments.size() - names.size());
    for (std::size_t i = 0; i < names.size(); ++i) {
        const auto place =
            static_cast<std::size_t>(std::ranges::find(signature.names, names[i]) - signature.names.begin());
        if (place == signature.names.size() || (place < arguments.size() && arguments[place])) return {};
        arguments.resize(std::max(arguments.size(), place + 1));
        arguments[place] = named[i];
    }
    const auto first_default =
        arguments.begin() + static_cast<std::ptrdiff_t>(std::min(
                                arguments.size(), signature.parameters.size() - signature.defaults.size()));
    return std::find(arguments.begin(), first_default, nullptr) == first_default ? std::optional(arguments)
                                                                                 : std::nullopt;
}

ExprPtr as_result(const ExprPtr& value, const Type& wanted, const catalog::Object& function) {
    if (expr::can_coerce(value->type, wanted, CastContext::Assignment))
        return expr::coerce(value, wanted, CastContext::Assignment);
    throw Error(sqlstate::kInvalidFunctionDefinition, "return type mismatch in {}", function.title())
        .with_detail(fmt::format("It is declared to return {}, and its query gives {}.", wanted.name(),
                                 value->type.name()));
}

ExprPtr has_no_nulls(const Exprs& values) {
    return values.empty() ? expr::boolean(true)
                          : expr::call("=", {expr::call("num_nulls", values), expr::bigint(0)});
}

/// Runs `work` on a routine's own text, whose positions would mean nothing in the statement.
template <class Work>
auto within(const catalog::Object& routine, Work work) {
    try {
        return work();
    } catch (Error& error) {
        if (std::exchange(error.position, std::nullopt) && !error.detail.starts_with("In "))
            error.detail = fmt::format("In {}. {}", routine.title(), error.detail);
        throw;
    }
}

/// An aggregate's whole computation, over an array of its arguments.
struct Fold {
    Value operator()(const Row& given) const {
        expr::Evaluator evaluator(step);
        Block row(types);
        Value state = initial;
        bool has_state = !is_strict || !state.is_null();
        const std::optional<Members> elements =
            given[0].is_null() ? std::nullopt : std::optional<Members>({array, given[0].bytes()});
        for (std::size_t i = 0; elements && i < elements->size(); ++i) {
            const Members fields(elements->type(i), (*elements)[i].bytes);
            Row values{state};
            for (std::size_t field = 0; field < fields.size(); ++field) values.emplace_back(fields[field]);
            if (is_strict && std::any_of(values.begin() + 1, values.end(),
                                         [](const Value& each) { return each.is_null(); }))
                continue;
            if (!std::exchange(has_state, true)) {
                state = values.at(1);
                continue;
            }
            row.clear();
            row.push(values, 1);
            expr::RowErrors errors;
            state = Value(evaluator.evaluate({row.chunk().columns, 1}, errors).datum(0));
            if (!errors.empty()) throw std::move(errors.front().error);
        }
        return expr::evaluate_row(finish, {state}, std::span(types).first(1));
    }

    Type array;
    std::vector<Type> types;  ///< Of the state, and then of the arguments. Both expressions are over those.
    Value initial{};
    ExprPtr step{}, finish{};
    bool is_strict = false;
};

}  // namespace

const catalog::Object* Binder::choose_routine(const ast::Call& call, Level& level) {
    const std::vector<const catalog::Object*> routines = find_routines(call);
    if (routines.empty()) return nullptr;
    for (const catalog::Object* routine : routines) routine->check_usable();
    const bool has_builtin = expr::function_kind(call.name).has_value();
    if (routines.size() == 1 && !has_builtin) return routines.front();

    // Where the arguments are bound for good depends on whether the one chosen is an aggregate.
    Level scratch = level;
    const Exprs arguments = bind_all(call.arguments, scratch);
    std::vector<Type> types = types_of_values(arguments);
    std::vector<const expr::Function*> overloads;
    for (const catalog::Object* routine : routines) {
        const auto placed =
            in_places(routine_of(*routine).overload.signature, call.argument_names, arguments);
        if (!placed) continue;
        overloads.push_back(&routine_of(*routine).overload);
        types = types_of_values(*placed);
    }
    if (call.is_variadic) types.back() = types.back().element();
    const expr::Function* chosen = expr::resolve(call.name, types, overloads).function;
    const auto found = std::ranges::find(
        routines, chosen, [](const catalog::Object* each) { return &routine_of(*each).overload; });
    return found != routines.end() ? *found : nullptr;
}

RoutineCall Binder::bind_routine_call(const catalog::Object& routine, const ast::Call& call, Level& level) {
    constexpr std::size_t kMostCalls = 10'000;
    constexpr std::size_t kDeepestCalls = 32;
    std::size_t depth = 0;
    for (const Body* outer = body_; outer != nullptr; outer = outer->caller, ++depth) {
        if (outer->call.routine == &routine)
            throw unsupported("a function that calls itself").with_hint("Use WITH RECURSIVE.");
    }
    if (++calls_inlined_ > kMostCalls || depth >= kDeepestCalls)
        throw Error(sqlstate::kStatementTooComplex,
                    "functions expand to more than {} calls, or more than {} deep", kMostCalls,
                    kDeepestCalls);
    note_name(routine, routine.name, call.schema, call.position);
    return fit_arguments(routine, call.argument_names, call.is_variadic, bind_all(call.arguments, level));
}

RoutineCall Binder::fit_arguments(const catalog::Object& routine, const std::vector<std::string>& names,
                                  bool is_variadic, Exprs arguments) {
    const expr::Function& overload = routine_of(routine).overload;
    const std::optional<Exprs> placed = in_places(overload.signature, names, std::move(arguments));
    if (!placed)
        throw Error(sqlstate::kUndefinedFunction, "{} does not take these named arguments", routine.title());
    std::vector<Type> types = types_of_values(*placed);
    if (is_variadic) types.back() = types.back().element();
    // Under this name no built-in function competes with it.
    const expr::Resolution resolution =
        expr::resolve(routine.name.to_qualified_sql(), types, std::array{&overload});

    const std::vector<ast::RoutineParameter> parameters = inputs_of(routine);
    const auto own_names = reading(routine);
    const Override<const Body*> outside(body_, nullptr);
    RoutineCall call{&routine, *placed, resolution.results};
    call.arguments.resize(std::max(call.arguments.size(), parameters.size()));
    for (std::size_t i = 0; i < call.arguments.size(); ++i) {
        ExprPtr& argument = call.arguments[i];
        const ast::RoutineParameter& parameter = parameters[std::min(i, parameters.size() - 1)];
        Level level;
        if (!argument)
            argument = within(routine, [&] {
                return bind_in({.name = "a DEFAULT expression", .subqueries = false},
                               *parameter.default_value, level);
            });
        Type type = i < resolution.parameters.size() ? resolution.parameters[i]
                                                     : overload.signature.parameter(i).type;
        if (is_variadic && i + 1 == call.arguments.size()) type = Type::array_of(type);
        argument = with_type(
            type.is(TypeId::Unknown) ? argument : expr::coerce(argument, type, CastContext::Assignment));
        if (const catalog::Object* domain = parameter.type.array ? nullptr : find_domain(parameter.type))
            argument = within_domain(argument, *domain);
    }
    if (overload.signature.variadic && !is_variadic) {
        const ExprPtr rest =
            expr::call("$array", {call.arguments.begin() + std::ssize(parameters) - 1, call.arguments.end()});
        call.arguments.resize(parameters.size());
        call.arguments.back() = rest;
    }
    const auto* function = routine_of(routine).statement->as<ast::CreateFunction>();
    if (function != nullptr && call.results.empty() && function->result->name != "record") {
        const ast::TypeName& table = function->result.value();
        call.results =
            environment_.catalog
                .resolve(schema_for(catalog::NameSet::Relations, table.schema, table.name), table.name)
                .columns;
    }
    return call;
}

ExprPtr Binder::find_argument(const ast::ColumnRef& reference) const {
    if (body_ == nullptr || reference.star ||
        (reference.names.size() > 1 && reference.names.end()[-2] != body_->call.routine->name.name))
        return nullptr;
    const std::vector<std::string>& names = routine_of(*body_->call.routine).overload.signature.names;
    const auto found = std::ranges::find(names, reference.names.back());
    return found != names.end() ? body_->call.arguments[found - names.begin()] : nullptr;
}

const ast::Expr* only_value_of(const ast::CreateFunction& function) {
    const ast::Query& query = *function.body;
    const auto* select = std::get_if<ast::Select>(&query.body);
    const bool is_plain = select != nullptr && select->items.size() == 1 && select->from.empty() &&
                          !select->where && !select->having && select->group_by.empty() &&
                          query.with.tables.empty() && !query.limit && !query.offset;
    return is_plain && !function.returns_set ? select->items.front().value.get() : nullptr;
}

/// Null unless the body is one value, with no aggregate or the like in it.
ExprPtr Binder::inline_function(const RoutineCall& call, Level& level) {
    const ast::CreateFunction& function = *routine_of(*call.routine).statement->as<ast::CreateFunction>();
    const ast::Expr* source = only_value_of(function);
    if (source == nullptr || call.results.size() != 1) return nullptr;
    std::ranges::for_each(call.arguments, [](const ExprPtr& argument) { check_operand_size(*argument); });

    const Body body{call, function, body_};
    const Override inside(body_, &body);
    const Override text(text_, function.body->text);
    Level inner;
    inner.named_windows = &std::get<ast::Select>(function.body->body).windows;
    inner.clause = {level.clause.name, true, true, true, level.clause.time, level.clause.subqueries};
    inner.guards = level.guards;
    const ExprPtr is_called = function.is_strict ? has_no_nulls(call.arguments) : nullptr;
    if (is_called) inner.guards.push_back(is_called);
    const ExprPtr value = within(*call.routine, [&] {
        return as_result(bind(*source, inner), call.results.front().type, *call.routine);
    });
    if (!inner.aggregates.empty() || !inner.windows.empty() || !inner.set_functions.empty()) return nullptr;
    std::ranges::move(inner.subqueries, std::back_inserter(level.subqueries));
    return is_called
               ? expr::combine(expr::Kind::Case, {is_called, value, expr::null(value->type)}, value->type)
               : value;
}

/// It has the function's own columns. The arguments are computed first, as columns of the caller's.
BoundQuery Binder::bind_body(RoutineCall& call, Level& level) {
    const ast::CreateFunction& function = *routine_of(*call.routine).statement->as<ast::CreateFunction>();
    if (!level.clause.subqueries)
        throw unsupported(
            fmt::format("{}, which runs a query, in {}", call.routine->title(), level.clause.name));
    for (ExprPtr& argument : call.arguments) {
        if (!argument->is(expr::Kind::Column) && !expr::is_constant(*argument))
            argument = defer_computing(argument, level);
    }
    const Body body{call, function, body_};
    const Override inside(body_, &body);
    return within(*call.routine, [&] {
        BoundQuery query = bind_query(*function.body, nullptr);
        if (function.is_strict)
            query.relation = Builder::filter(query.relation, {has_no_nulls(call.arguments)});
        if (!function.returns_set)
            query.relation = make(rel::TopK{.order = query.order, .limit = 1}, {query.relation});
        if (call.results.empty()) call.results = schema_of(query.columns);
        if (query.columns.size() != call.results.size()) {
            throw Error(sqlstate::kInvalidFunctionDefinition, "return type mismatch in {}",
                        call.routine->title())
                .with_detail("Its query has another number of columns.");
        }
        Bindings results;
        for (const Field& result : call.results) {
            const ExprPtr value = as_result(value_of(query, results.size()), result.type, *call.routine);
            query.columns[results.size()] = {result.name, builder_.add_column(result.name, value->type)};
            results.emplace_back(query.columns[results.size()].id, value);
        }
        return BoundQuery{builder_.extend(query.relation, results), query.columns, query.order};
    });
}

ExprPtr Binder::call_function(RoutineCall call, Level& level) {
    const ast::CreateFunction& function = *routine_of(*call.routine).statement->as<ast::CreateFunction>();
    if (level.clause.subqueries) call.arguments = drawn_once(call.arguments, level);
    ExprPtr result = inline_function(call, level);
    if (!result) {
        BoundQuery query = bind_body(call, level);
        std::vector<std::string> names;
        for (const NamedColumn& column : query.columns) names.push_back(column.name);
        const ExprPtr row = names.size() == 1 ? builder_.ref(query.columns.front().id)
                                              : record_of(builder_.refs(ids_of(query.columns)), names);
        if (function.returns_set) {
            PendingCall gather = aggregate_of("array_agg", {row});
            for (const rel::SortKey& key : query.order)
                gather.order.push_back({builder_.ref(key.column), key.descending, key.nulls_first});
            return bind_set_function("unnest", defer_totals(query.relation, {gather}, level), level);
        }
        const ColumnId column = builder_.add_column("", row->type);
        result = defer_value(Builder::project(query.relation, {{column, row}}), column, level);
    }
    const auto own_names = reading(*call.routine);
    const catalog::Object* domain = function.result && call.results.size() == 1 && !function.result->array
                                        ? find_domain(*function.result)
                                        : nullptr;
    return domain != nullptr ? within_domain(result, *domain) : result;
}

Binder::From Binder::bind_routine_table(RoutineCall call, const ast::Alias& alias, Level& level) {
    BoundQuery query = bind_body(call, level);
    const bool returns_set = routine_of(*call.routine).statement->as<ast::CreateFunction>()->returns_set;
    Range range{call.routine->name.name, query.columns};
    range.is_scalar = range.columns.size() == 1;
    if (range.is_scalar && range.columns.front().name.empty())
        range.columns.front().name = alias.name.empty() ? range.name : alias.name;
    return {Builder::join({returns_set ? rel::JoinKind::Inner : rel::JoinKind::Left},
                          attach_pending(Builder::unit(), level),
                          builder_.select(query.relation, visible_and_sorted_by(query))),
            Scope::of(std::move(range)), ImpliedOrder::of(query.order, builder_)};
}

ExprPtr Binder::fold(const RoutineCall& call, const ExprPtr& gathered) {
    const ast::CreateAggregate& aggregate = *routine_of(*call.routine).statement->as<ast::CreateAggregate>();
    Schema columns{{"0", call.results.front().type}};
    for (const ExprPtr& argument : call.arguments)
        columns.push_back({std::to_string(columns.size()), argument->type});
    const auto call_of = [&](const ast::Name& function, std::size_t count) {
        ast::Call step{.name = function.schema.empty() || function.schema == catalog::kSystemSchema
                                   ? function.name
                                   : function.schema + "." + function.name,
                       .schema = function.schema,
                       .position = function.position};
        while (step.arguments.size() < count)
            step.arguments.push_back(std::make_shared<const ast::Expr>(
                ast::Expr{ast::ColumnRef{{columns[step.arguments.size()].name}}}));
        return ast::Expr{step, function.position};
    };

    // While it is being defined, its names have yet to be bound.
    const Override<const catalog::Object*> own_names(
        owner_, environment_.catalog.find(call.routine->id) == call.routine ? call.routine : owner_);
    const Override<const Body*> outside(body_, nullptr);
    const Override deterministic(environment_.maintained, true);
    RowBinder row(*this, columns, {""});
    Fold fold{gathered->type, types_of(columns)};
    within(*call.routine, [&] {
        const ast::Expr step = call_of(aggregate.step, columns.size());
        fold.step = as_result(row.bind("an aggregate", step), columns[0].type, *call.routine);
        fold.finish = aggregate.finish ? row.bind("an aggregate", call_of(*aggregate.finish, 1))
                                       : expr::column(0, columns[0].type);
        const catalog::Object* function = row.routine_called_by(*step.as<ast::Call>());
        fold.is_strict = function != nullptr
                             ? routine_of(*function).statement->as<ast::CreateFunction>()->is_strict
                             : fold.step->is(expr::Kind::Call) && fold.step->function->strict;
        if (aggregate.initial) fold.initial = parse_value(columns[0].type, *aggregate.initial);
    });
    if (fold.is_strict && !aggregate.initial &&
        (columns.size() == 1 || columns[1].type.without_modifiers() != columns[0].type))
        throw Error(sqlstate::kInvalidFunctionDefinition,
                    "an aggregate whose function is strict needs an INITCOND, unless its state is of its "
                    "argument's type");
    return expr::apply({call.routine->name.to_string(), fold, false}, {gathered}, fold.finish->type);
}

void Binder::check_body(const catalog::Object& function) {
    const expr::Signature& signature = routine_of(function).overload.signature;
    if (!std::ranges::all_of(signature.parameters, &expr::TypePattern::is_exact)) return;
    Exprs arguments;
    for (const expr::TypePattern& parameter : signature.parameters)
        arguments.push_back(expr::null(parameter.type));
    RoutineCall call = fit_arguments(function, {}, false, arguments);
    Level level;
    bind_body(call, level);
}

Type Binder::check_aggregate(const catalog::Object& aggregate) {
    const expr::Signature& signature = routine_of(aggregate).overload.signature;
    // Any one type will do for a polymorphic parameter.
    const auto sample = [](const expr::TypePattern& pattern) {
        if (pattern.is_exact()) return pattern.type;
        return pattern.wants_array() ? Type::array_of(TypeId::Text) : Type(TypeId::Text);
    };
    RoutineCall call{&aggregate, {}, {{"", sample(signature.results.front().pattern)}}};
    for (const expr::TypePattern& parameter : signature.parameters)
        call.arguments.push_back(expr::null(sample(parameter)));
    return fold(call, expr::null(Type::array_of(record_of(call.arguments, {})->type)))->type;
}

}  // namespace tideline::sql
