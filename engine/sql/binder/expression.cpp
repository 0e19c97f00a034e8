// Literals, logic, casts, CASE and constructors.

#include <charconv>

#include "core/spelling.h"
#include "core/values/collation.h"
#include "core/values/failures.h"
#include "core/values/order.h"
#include "core/values/text_form.h"
#include "sql/binder/binder.h"
#include "sql/parser/parser.h"
#include "sql/pg_catalog/lookups.h"

namespace tideline::sql {

using expr::CastContext;
using expr::ExprPtr;
using expr::Exprs;

ExprPtr Binder::bind_in(Clause clause, const ast::Expr& source, Level& level) {
    const Override within(level.clause, clause);
    return bind(source, level);
}

ExprPtr Binder::bind(const ast::Expr& source, Level& level) {
    return at_position(source.position, [&] {
        ExprPtr value = std::visit([&](const auto& node) { return bind(node, level); }, source.node);
        if (observer_ != nullptr) observer_->saw(source, value);
        if (level.written && !value->is(expr::Kind::Literal)) level.written->insert(value);
        if (!source.as<ast::ColumnRef>() || !value->is(expr::Kind::Column)) return value;
        if (observer_ != nullptr && is_in_own_text())
            observer_->saw_column(
                source, origin_of({source.as<ast::ColumnRef>()->names.back(), id_in(*value)}, level));
        for (Level* outer = &level; outer != nullptr; outer = outer->parent) {
            if (outer->clause.aggregates) outer->mentions.emplace(id_in(*value), source.position);
        }
        return value;
    });
}

Exprs Binder::bind_all(const ast::Exprs& sources, Level& level) {
    Exprs values;
    values.reserve(sources.size());
    for (const ast::ExprPtr& source : sources) values.push_back(bind(*source, level));
    return values;
}

ExprPtr Binder::bind_condition(const ast::Expr& source, Level& level, std::string_view construct) {
    return at_position(source.position, [&] {
        ExprPtr value = bind(source, level);
        if (!value->type.is(TypeId::Boolean) && !value->type.is(TypeId::Unknown)) {
            throw Error(sqlstate::kDatatypeMismatch, "argument of {} must be type boolean, not type {}",
                        construct, value->type.name());
        }
        return expr::coerce(std::move(value), TypeId::Boolean, CastContext::Implicit);
    });
}

ExprPtr Binder::as_key(ExprPtr value) {
    check_comparable(value->type);
    return with_type(std::move(value));
}

ExprPtr Binder::with_type(ExprPtr value) {
    return value->type.is(TypeId::Unknown)
               ? expr::coerce(std::move(value), TypeId::Text, CastContext::Implicit)
               : value;
}

Exprs Binder::unified(Exprs values, std::string_view construct) {
    std::vector<Type> types;
    types.reserve(values.size());
    for (const ExprPtr& value : values) types.push_back(value->type);
    const Type common = expr::common_type(types, construct);
    for (ExprPtr& value : values) value = expr::coerce(value, common, CastContext::Implicit);
    return values;
}

ExprPtr Binder::bind(const ast::Literal& literal, Level& /*level*/) {
    switch (literal.kind) {
        case ast::Literal::Kind::Null: return expr::null();
        case ast::Literal::Kind::Boolean: return expr::boolean(literal.text == "true");
        case ast::Literal::Kind::String: return expr::literal(Value(literal.text), TypeId::Unknown);
        case ast::Literal::Kind::Number: break;
    }
    Word whole = 0;
    const char* end = literal.text.data() + literal.text.size();
    if (const auto parsed = std::from_chars(literal.text.data(), end, whole);
        parsed.ec == std::errc{} && parsed.ptr == end) {
        return expr::literal(Value(whole),
                             std::in_range<std::int32_t>(whole) ? TypeId::Integer : TypeId::BigInt);
    }
    return expr::literal(parse_value(TypeId::Numeric, literal.text), TypeId::Numeric);
}

ExprPtr Binder::bind(const ast::Parameter& parameter, Level& /*level*/) {
    constexpr std::size_t kMostParameters = 65535;
    const Parameters& given = environment_.parameters;
    const std::size_t index = parameter.number - 1;
    if (body_ != nullptr && index < body_->call.arguments.size()) return body_->call.arguments[index];
    if (body_ != nullptr || index >= (given.values ? given.values->size() : kMostParameters)) {
        throw Error(sqlstate::kUndefinedParameter, "there is no parameter ${}", parameter.number);
    }
    if (given.values) return expr::literal((*given.values)[index], given.types[index]);
    while (inferred_.size() <= index) {
        inferred_.push_back(std::make_shared<Type>(
            inferred_.size() < given.types.size() ? given.types[inferred_.size()] : Type()));
    }
    return std::make_shared<const expr::Expr>(expr::Expr{.kind = expr::Kind::Parameter,
                                                         .type = *inferred_[index],
                                                         .column = static_cast<std::uint32_t>(index),
                                                         .inferred = inferred_[index]});
}

std::vector<Type> Binder::parameter_types() const {
    std::vector<Type> types = environment_.parameters.types;
    types.resize(std::max(types.size(), inferred_.size()));
    for (std::size_t i = 0; i < types.size(); ++i) {
        if (i < inferred_.size()) types[i] = inferred_[i]->without_modifiers();
    }
    return types;
}

ExprPtr Binder::bind(const ast::Default& /*keyword*/, Level& /*level*/) {
    throw Error(sqlstate::kSyntaxError, "DEFAULT is not allowed in this context");
}

ExprPtr Binder::bind(const ast::Logical& logical, Level& level) {
    if (logical.kind == ast::Logical::Kind::Not) {
        level.negated = logical.operands.front()->as<ast::Subquery>();
        return expr::call("$not", {bind_condition(*logical.operands.front(), level, "NOT")});
    }
    const bool is_and = logical.kind == ast::Logical::Kind::And;
    const Override restore(level.guards, level.guards);
    Exprs operands;
    for (const ast::ExprPtr& operand : logical.operands) {
        operands.push_back(bind_condition(*operand, level, is_and ? "AND" : "OR"));
        level.guards.push_back(
            expr::call("$not", {expr::call(is_and ? "$is_false" : "$is_true", {operands.back()})}));
    }
    // An operand may be a key of GROUP BY, and must stay in one piece to be recognised.
    if (level.written)
        return expr::combine(is_and ? expr::Kind::And : expr::Kind::Or, operands, TypeId::Boolean);
    return is_and ? expr::all_of(operands) : expr::any_of(operands);
}

ExprPtr Binder::bind(const ast::Test& test, Level& level) {
    using Kind = ast::Test::Kind;
    const ExprPtr operand = test.kind == Kind::Null ? with_type(bind(*test.operand, level))
                                                    : bind_condition(*test.operand, level, "IS");
    if (test.kind == Kind::Null || test.kind == Kind::Unknown) {
        return expr::call(test.negated ? "$is_not_null" : "$is_null", {operand});
    }
    const ExprPtr holds = expr::call(test.kind == Kind::True ? "$is_true" : "$is_false", {operand});
    return test.negated ? expr::call("$not", {holds}) : holds;
}

ExprPtr Binder::bind(const ast::Cast& cast, Level& level) {
    const Type type = bind_type(cast.type);
    // The cast tells an array's elements what to be, which an empty one could not work out.
    if (const auto* array = cast.operand->as<ast::ArrayConstructor>(); array != nullptr && type.array) {
        if (array->elements.empty()) return expr::literal(parse_value(type, "{}"), type);
        Exprs elements = bind_all(array->elements, level);
        for (ExprPtr& element : elements) {
            if (element->type.array) throw nested_array();
            element = expr::coerce(element, type.element(), CastContext::Explicit);
        }
        return expr::coerce(expr::call("$array", std::move(elements)), type, CastContext::Explicit);
    }
    const ExprPtr operand = bind(*cast.operand, level);
    // Where PostgreSQL's catalogs refer to a built-in function, these hold its bare name.
    const auto names_routine = [&] {
        if (!operand->is(expr::Kind::Literal) || operand->literal.is_null()) return false;
        const ast::Name name = parse_name(operand->literal.bytes());
        return environment_.catalog.search(name.schema, name.name, search_path(),
                                           catalog::NameSet::Routines) != nullptr;
    };
    if (cast.type.name == "regproc" && !operand->type.is_integer() && !operand->type.is(TypeId::Reference) &&
        !names_routine())
        return expr::call("replace", {operand, expr::literal(Value(std::string("pg_catalog.")), TypeId::Text),
                                      expr::literal(Value(std::string()), TypeId::Text)});
    const ExprPtr value =
        at_position(operand->is(expr::Kind::Literal) ? cast.operand->position : std::nullopt,
                    [&] { return expr::coerce(operand, type, CastContext::Explicit); });
    const catalog::Object* domain = cast.type.array ? nullptr : find_domain(cast.type);
    return domain != nullptr ? within_domain(drawn_once({value}, level).front(), *domain) : value;
}

ExprPtr Binder::bind(const ast::Case& choice, Level& level) {
    const Override restore(level.guards, level.guards);
    Clause within = level.clause;
    within.set_functions = false;
    const Override clause(level.clause, within);

    Exprs operand = choice.operand ? Exprs{with_type(bind(*choice.operand, level))} : Exprs{};
    if (choice.arms.size() > 1) operand = drawn_once(operand, level);
    Exprs conditions;
    Exprs results;
    for (const auto& [when, then] : choice.arms) {
        conditions.push_back(operand.empty() ? bind_condition(*when, level, "CASE/WHEN")
                                             : at_position(when->position, [&, &when = when] {
                                                   return compare_rows("=", operand, {bind(*when, level)});
                                               }));
        level.guards.push_back(conditions.back());
        results.push_back(bind(*then, level));
        level.guards.back() = expr::call("$not", {expr::call("$is_true", {conditions.back()})});
    }
    // The ELSE has the first say in the result's type.
    results.insert(results.begin(), choice.otherwise ? bind(*choice.otherwise, level) : expr::null());
    results = unified(std::move(results), "CASE");

    Exprs arguments;
    for (std::size_t i = 0; i < conditions.size(); ++i)
        arguments.insert(arguments.end(), {conditions[i], results[i + 1]});
    arguments.push_back(results.front());
    return expr::combine(expr::Kind::Case, std::move(arguments), results.front()->type);
}

ExprPtr Binder::record_of(Exprs fields, const std::vector<std::string>& names) {
    Schema schema;
    for (ExprPtr& field : fields) {
        field = with_type(field);
        schema.push_back(
            {names.empty() ? fmt::format("f{}", schema.size() + 1) : names[schema.size()], field->type});
    }
    return expr::make_record(std::move(fields), Type::record_of(std::move(schema)));
}

ExprPtr Binder::bind(const ast::RowConstructor& row, Level& level) {
    return record_of(bind_row({row}, level), {});
}

ExprPtr Binder::bind(const ast::ArrayConstructor& array, Level& level) {
    if (array.elements.empty()) {
        throw Error(sqlstate::kIndeterminateDatatype, "cannot determine type of empty array")
            .with_hint("Explicitly cast to the desired type, for example ARRAY[]::integer[].");
    }
    Exprs elements = unified(bind_all(array.elements, level), "ARRAY");
    if (elements.front()->type.array) throw nested_array();
    return expr::call("$array", std::move(elements));
}

ExprPtr Binder::bind(const ast::Subscript& subscript, Level& level) {
    const ExprPtr operand = bind(*subscript.operand, level);
    if (operand->type.is(TypeId::Jsonb) && !subscript.slice) {
        return expr::call("$subscript", {operand, with_type(bind(*subscript.lower, level))});
    }
    // A `name` of the catalogs is an array of characters that starts at 0.
    if (operand->type.is(TypeId::Text) && operand->type.name() == "name" && !subscript.slice) {
        const ExprPtr one = expr::literal(Value(Word{1}), TypeId::Integer);
        return expr::call("substr", {operand, expr::call("+", {bind(*subscript.lower, level), one}), one});
    }
    if (!operand->type.array) {
        throw Error(sqlstate::kDatatypeMismatch,
                    "cannot subscript type {} because it does not support subscripting",
                    operand->type.name());
    }
    const auto index = [&](const ast::ExprPtr& source, Word otherwise) {
        return source ? expr::coerce(bind(*source, level), TypeId::Integer, CastContext::Assignment)
                      : expr::literal(Value(otherwise), TypeId::Integer);
    };
    if (operand->type.is_vector && subscript.slice)
        throw unsupported(fmt::format("a slice of an {}", operand->type.name()));
    if (operand->type.is_vector)
        return expr::call("$subscript",
                          {operand, expr::call("+", {index(subscript.lower, 0), expr::bigint(1)})});
    if (!subscript.slice) return expr::call("$subscript", {operand, index(subscript.lower, 1)});
    return expr::call("$slice", {operand, index(subscript.lower, 1), index(subscript.upper, INT32_MAX)});
}

ExprPtr Binder::bind(const ast::FieldAccess& access, Level& level) {
    if (access.name.empty()) throw unsupported("row expansion via \"*\" here");
    const ExprPtr record = bind(*access.operand, level);
    if (!record->type.is(TypeId::Record)) {
        throw Error(sqlstate::kWrongObjectType,
                    "column notation .{} applied to type {}, which is not a composite type", access.name,
                    record->type.name());
    }
    const Schema& fields = *record->type.fields;
    const auto field = std::ranges::find(fields, access.name, &Field::name);
    if (field == fields.end()) {
        throw Error(sqlstate::kUndefinedColumn, "could not identify column \"{}\" in record data type",
                    access.name);
    }
    return expr::record_field(record, field - fields.begin());
}

ExprPtr Binder::bind(const ast::Collate& collate, Level& level) {
    return expr::collated(bind(*collate.operand, level), Collation::named(collate.collation));
}

}  // namespace tideline::sql
