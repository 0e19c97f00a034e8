#include "expr/calls.h"

#include "expr/casts.h"
#include "expr/coercion.h"
#include "expr/collating.h"
#include "expr/evaluator.h"
#include "expr/lift.h"
#include "expr/quantified.h"
#include "expr/resolution.h"
#include "expr/zoned_function.h"

namespace tideline::expr {
namespace {

std::vector<Type> argument_types(const Exprs& arguments) {
    std::vector<Type> types;
    types.reserve(arguments.size());
    for (const ExprPtr& argument : arguments) types.push_back(argument->type);
    return types;
}

/// Leaves out a cast that would only relabel a scalar, so that a column stays recognisable as a key.
ExprPtr pass_argument(ExprPtr argument, const Type& parameter, const TypePattern& pattern) {
    if (argument->type.is(TypeId::Unknown)) {
        const bool needs_a_type = parameter.is(TypeId::Unknown) && !argument->is(Kind::Literal);
        return coerce(std::move(argument), needs_a_type ? TypeId::Text : parameter, CastContext::Implicit);
    }
    // The parameter's collation is not to hide the argument's own.
    Type wanted = parameter;
    wanted.collation = nullptr;
    ExprPtr passed = coerce(argument, wanted, CastContext::Implicit);
    const bool relabelled = passed->is(Kind::Call) && passed->function->relabels;
    return relabelled && pattern.is_exact() ? argument : passed;
}

ExprPtr pass_collated(const ExprPtr& argument, std::span<const Type> types) {
    return coerce(argument, with_common_collation(argument->type, types), CastContext::Implicit);
}

/// A kernel finds the call's collation in its first argument, so each that can have it is given it.
void share_collation(Exprs& arguments, Schema& results) {
    if (std::ranges::none_of(arguments, [](const ExprPtr& each) { return each->type.collation != nullptr; }))
        return;
    const std::vector<Type> types = argument_types(arguments);
    for (ExprPtr& argument : arguments) argument = pass_collated(argument, types);
    for (Field& result : results) result.type = with_common_collation(result.type, types);
}

/// Resolves the call, then coerces the arguments and adds those left to their defaults.
Resolution bind_arguments(std::string_view name, FunctionKind kind, Exprs& arguments) {
    Resolution resolution = resolve(name, argument_types(arguments));
    if (function_kind(name) != kind)
        throw Error(sqlstate::kWrongObjectType, "function {} cannot be called here", name);
    const Signature& signature = resolution.function->signature;
    for (std::size_t i = 0; i < arguments.size(); ++i) {
        arguments[i] = pass_argument(arguments[i], resolution.parameters[i], signature.parameter(i));
    }
    for (std::size_t i = arguments.size(); i < signature.parameters.size(); ++i) {
        const std::string& text =
            signature.defaults[i + signature.defaults.size() - signature.parameters.size()];
        arguments.push_back(coerce(literal(Value(text), TypeId::Unknown), signature.parameters[i].type,
                                   CastContext::Implicit));
    }
    settle_collation(name, arguments);
    // Equality is the same under every collation.
    if (name != "=" && name != "<>") share_collation(arguments, resolution.results);
    return resolution;
}

/// Numerics of two scales spell one value in two ways, so as keys they must not claim to have just one.
void align_comparands(Exprs& sides) {
    const bool one_scale = sides[0]->type.precision >= 0 && sides[1]->type.precision >= 0 &&
                           sides[0]->type.scale == sides[1]->type.scale;
    for (ExprPtr& side : sides) {
        if (side->type.is(TypeId::Numeric) && !one_scale)
            side = coerce(side, TypeId::Numeric, CastContext::Implicit);
    }
}

/// The usual cast of a date to a timestamp can fail, and a comparison must not.
void widen_dates_safely(Exprs& sides) {
    for (const std::size_t i : {0, 1}) {
        const Type& other = sides[1 - i]->type;
        const bool mixed =
            sides[i]->type.is(TypeId::Date) && (other.is(TypeId::Timestamp) || other.is(TypeId::TimestampTz));
        if (mixed) sides[i] = apply(comparable_date_cast(), {sides[i]}, other.id);
    }
}

}  // namespace

std::optional<FunctionKind> function_kind(std::string_view name) {
    const Registry::Overloads* overloads = Registry::instance().find(name);
    return overloads == nullptr ? std::nullopt : std::optional(overloads->kind);
}

bool is_comparison(std::string_view name) {
    return name == "=" || name == "<>" || name == "<" || name == "<=" || name == ">" || name == ">=";
}

ExprPtr call(std::string_view name, Exprs arguments) {
    const bool comparison = is_comparison(name) && arguments.size() == 2;
    if (comparison) widen_dates_safely(arguments);
    const Resolution resolution = bind_arguments(name, FunctionKind::Scalar, arguments);
    if (comparison) align_comparands(arguments);
    return apply(static_cast<const ScalarFunction&>(*resolution.function), std::move(arguments),
                 resolution.results.front().type);
}

ExprPtr call_variadic(std::string_view name, Exprs arguments) {
    const ExprPtr array = arguments.back();
    if (!array->type.array && !array->type.is(TypeId::Unknown))
        throw Error(sqlstate::kDatatypeMismatch, "VARIADIC argument must be an array");
    arguments.back() = null(array->type.is(TypeId::Unknown) ? TypeId::Text : array->type.element());
    const ExprPtr sample = call(name, arguments);
    if (!sample->function->signature.variadic)
        throw Error(sqlstate::kUndefinedFunction, "function {} does not take a VARIADIC argument", name);
    arguments = sample->arguments;
    arguments.back() = coerce(array, Type::array_of(arguments.back()->type), CastContext::Implicit);
    const auto spread = [sample, types = argument_types(arguments)](const Row& values) {
        if (values.back().is_null()) return Value();
        Exprs all;
        for (std::size_t i = 0; i + 1 < values.size(); ++i) all.push_back(literal(values[i], types[i]));
        const Members elements(types.back(), values.back().bytes());
        for (std::size_t i = 0; i < elements.size(); ++i)
            all.push_back(literal(Value(elements[i]), elements.type(i)));
        return evaluate_row(with_arguments(sample, std::move(all)));
    };
    return apply({std::string(name), spread, false}, std::move(arguments), sample->type);
}

ExprPtr make_record(Exprs fields, Type type) {
    static const ScalarFunction function{{"$record"}, lift<pack_list>().kernel, false, false};
    return apply(function, std::move(fields), std::move(type));
}

ExprPtr record_field(ExprPtr record, std::size_t index) {
    static const ScalarFunction function{
        {"$field"}, lift([](const Members& fields, Word i) { return fields[i]; }).kernel, true, false};
    Type type = record->type.fields->at(index).type;
    return apply(function, {std::move(record), bigint(static_cast<Word>(index))}, std::move(type));
}

ExprPtr compare_with_array(std::string_view op, bool all, ExprPtr needle, ExprPtr array) {
    if (!array->type.array && !array->type.is(TypeId::Unknown)) {
        throw Error(sqlstate::kWrongObjectType, "op ANY/ALL (array) requires array on right side");
    }
    const Resolution test = resolve(op, std::array{needle->type, array->type.element()});
    if (!test.results.front().type.is(TypeId::Boolean)) {
        throw Error(sqlstate::kWrongObjectType, "op ANY/ALL (array) requires operator to yield boolean");
    }
    if (test.parameters[1].array) {
        throw Error(sqlstate::kUndefinedObject, "could not find array type for data type {}",
                    test.parameters[1].name());
    }
    Exprs sides{needle, array};
    settle_collation(op, sides);
    needle = sides[0];
    const std::array types{needle->type, array->type};
    return quantified(static_cast<const ScalarFunction&>(*test.function), all,
                      pass_collated(pass_argument(std::move(needle), test.parameters[0],
                                                  test.function->signature.parameter(0)),
                                    types),
                      coerce(std::move(array), Type::array_of(test.parameters[1]), CastContext::Implicit));
}

AggregateOverload resolve_aggregate(std::string_view name, Exprs arguments) {
    const Resolution resolution = bind_arguments(name, FunctionKind::Aggregate, arguments);
    const auto* function =
        in_local_zone(static_cast<const AggregateFunction*>(resolution.function), arguments);
    return {function, std::move(arguments), resolution.results.front().type};
}

TableOverload resolve_table_function(std::string_view name, Exprs arguments) {
    Resolution resolution = bind_arguments(name, FunctionKind::Table, arguments);
    const auto* function = in_local_zone(static_cast<const TableFunction*>(resolution.function), arguments);
    return {function, std::move(arguments), std::move(resolution.results)};
}

}  // namespace tideline::expr
