#include "expr/coercion.h"

#include "core/values/collation.h"
#include "core/values/modifiers.h"
#include "core/values/text_form.h"
#include "expr/calls.h"
#include "expr/casts.h"
#include "expr/collating.h"
#include "expr/evaluator.h"
#include "expr/type_category.h"

namespace tideline::expr {
namespace {

bool has_fields(const Type& type) {
    return type.is(TypeId::Record) && type.fields;
}

/// Whether `test` holds for each pair of corresponding fields.
template <class Test>
bool fields_match(const Type& a, const Type& b, Test test) {
    return std::ranges::equal(*a.fields, *b.fields, test, &Field::type, &Field::type);
}

/// Whether every value of `from` is, bit for bit, the same value of `to`.
bool is_subtype(const Type& from, const Type& to) {
    if (from.array || to.array) return from.array == to.array && is_subtype(from.element(), to.element());
    if (has_fields(from) && has_fields(to)) return fields_match(from, to, is_subtype);
    if (from.id != to.id) {
        const std::optional<Cast> cast = find_cast(from, to);
        return cast && cast->function->relabels && !has_modifiers(to);
    }
    if (!has_modifiers(to)) return true;
    if (to.is(TypeId::Char)) return from.precision == to.precision;
    return from.scale == to.scale &&
           (to.precision < 0 || (from.precision >= 0 && from.precision <= to.precision));
}

/// A literal is cast at once. If that fails, the error waits for a row that reaches it.
ExprPtr apply_cast(const ScalarFunction& cast, ExprPtr value, const Type& to) {
    if (!value->is(Kind::Literal)) return apply(cast, {std::move(value)}, to);
    if (cast.relabels || value->literal.is_null()) return literal(value->literal, to);
    ExprPtr call = apply(cast, {std::move(value)}, to);
    try {
        return literal(evaluate_row(call), to);
    } catch (const Error&) {
        return call;
    }
}

ExprPtr parse_literal(const Value& text, const Type& to, CastContext context) {
    if (text.is_null()) return null(to);
    if (!to.element().is_string()) return literal(parse_value(to, text.bytes()), to);
    // Whether too long a string is cut or refused depends on the context.
    const Type unlimited = to.without_modifiers();
    return coerce(literal(parse_value(unlimited, text.bytes()), unlimited), to, context);
}

ExprPtr infer_parameter(const Expr& parameter, const Type& to, CastContext context) {
    Expr typed = parameter;
    // Text that takes its place is read as `parse_literal` would read it.
    typed.type = to.element().is_string() ? to.without_modifiers() : to;
    if (typed.inferred) *typed.inferred = to.without_modifiers();
    return coerce(std::make_shared<const Expr>(std::move(typed)), to, context);
}

ExprPtr coerce_fields(const Expr& row, const Type& to, CastContext context) {
    Exprs fields;
    for (const Field& field : *to.fields)
        fields.push_back(coerce(row.arguments[fields.size()], field.type, context));
    return make_record(std::move(fields), to);
}

/// The first record names the fields.
Type common_record(std::span<const Type> records, std::string_view construct) {
    Schema fields = *records.front().fields;
    for (const Type& record : records) {
        if (record.fields->size() == fields.size()) continue;
        throw Error(sqlstate::kDatatypeMismatch,
                    "cannot compare record types with different numbers of columns");
    }
    for (std::size_t i = 0; i < fields.size(); ++i) {
        std::vector<Type> types;
        for (const Type& record : records) types.push_back((*record.fields)[i].type);
        fields[i].type = common_type(types, construct);
    }
    Type common = Type::record_of(std::move(fields));
    common.array = records.front().array;
    return common;
}

}  // namespace

bool can_coerce(const Type& from, const Type& to, CastContext context) {
    if (from.array && to.array) return can_coerce(from.element(), to.element(), context);
    if (has_fields(from) && has_fields(to)) {
        return fields_match(from, to,
                            [&](const Type& a, const Type& b) { return can_coerce(a, b, context); });
    }
    if (same_base_type(from, to)) return true;
    const std::optional<Cast> cast = find_cast(from, to);
    return cast && cast->context <= context;
}

ExprPtr coerce(ExprPtr value, const Type& to, CastContext context) {
    const Type from = value->type;
    if (from.collation != nullptr && to.collation == nullptr && to.is_collatable())
        return coerce(std::move(value), with_common_collation(to, {&from, 1}), context);
    const bool to_any_record = to.id == TypeId::Record && !to.fields && same_base_type(from, to);
    if (from == to || to_any_record) return value;
    if (from.is(TypeId::Unknown) && value->is(Kind::Literal))
        return parse_literal(value->literal, to, context);
    if (from.is(TypeId::Unknown) && value->is(Kind::Parameter)) return infer_parameter(*value, to, context);
    if (!can_coerce(from, to, context)) {
        throw Error(sqlstate::kCannotCoerce, "cannot cast type {} to {}", from.without_modifiers().name(),
                    to.without_modifiers().name());
    }
    if (value->calls("$record") && has_fields(to)) return coerce_fields(*value, to, context);
    if (is_subtype(from, to)) return apply_cast(relabelling_cast(), std::move(value), to);
    if ((from.array && to.array) || (has_fields(from) && has_fields(to)))
        return apply_cast(memberwise_cast(context), std::move(value), to);
    if (same_base_type(from, to)) return apply_cast(modifier_cast(to, context), std::move(value), to);
    return coerce(apply_cast(*find_cast(from, to)->function, std::move(value), to.without_modifiers()), to,
                  context);
}

Type common_type(std::span<const Type> types, std::string_view construct) {
    std::vector<Type> known;
    for (const Type& type : types) {
        if (!type.is(TypeId::Unknown)) known.push_back(type.without_modifiers());
    }
    if (known.empty()) return TypeId::Text;
    const auto widens = [](const Type& from, const Type& to) {
        return can_coerce(from, to, CastContext::Implicit);
    };
    Type best = known.front();
    for (const Type& type : known) {
        if (same_base_type(type, best)) continue;
        if (category_of(type) != category_of(best)) {
            throw Error(sqlstate::kDatatypeMismatch, "{} types {} and {} cannot be matched", construct,
                        best.name(), type.name());
        }
        if (!is_preferred(best) && widens(best, type) && !widens(type, best)) best = type;
    }
    if (std::ranges::all_of(known, [](const Type& type) { return type.fields != nullptr; }))
        return common_record(known, construct);
    for (const Type& type : known) {
        if (widens(type, best)) continue;
        throw Error(sqlstate::kCannotCoerce, "{} could not convert type {} to {}", construct, type.name(),
                    best.name());
    }
    return with_common_collation(
        std::ranges::count(types, types.front()) == std::ssize(types) ? types.front() : best, types);
}

Type with_common_collation(Type type, std::span<const Type> types) {
    if (!type.is_collatable()) return type;
    type.collation = nullptr;
    type.has_collate_clause = std::ranges::any_of(types, &Type::has_collate_clause);
    for (const Type& other : types) {
        if (other.collation == nullptr || other.has_collate_clause != type.has_collate_clause) continue;
        // As in PostgreSQL, a database's default gives way to any other.
        const Collation* usual = type.has_collate_clause ? nullptr : DefaultCollation::current();
        if (type.collation != nullptr && other.collation == usual) continue;
        if (type.collation != nullptr && type.collation != usual && type.collation != other.collation) {
            throw Error(
                type.has_collate_clause ? sqlstate::kCollationMismatch : sqlstate::kIndeterminateCollation,
                R"(collation mismatch between {} collations "{}" and "{}")",
                type.has_collate_clause ? "explicit" : "implicit", type.collation->name(),
                other.collation->name())
                .with_hint("Choose one with a COLLATE clause.");
        }
        type.collation = other.collation;
    }
    return type;
}

ExprPtr collated(ExprPtr value, const Collation* collation) {
    Type type = value->type.is(TypeId::Unknown) ? TypeId::Text : value->type;
    if (!type.is_collatable())
        throw Error(sqlstate::kDatatypeMismatch, "collations are not supported by type {}", type.name());
    value = coerce(std::move(value), type, CastContext::Implicit);
    type.collation = collation;
    type.has_collate_clause = true;
    return apply_cast(relabelling_cast(), std::move(value), type);
}

}  // namespace tideline::expr
