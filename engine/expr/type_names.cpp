// Types by name, and the rules for their modifiers.
#include <map>

#include "core/error.h"
#include "core/spelling.h"
#include "core/values/times/interval.h"
#include "core/values/type_oids.h"
#include "expr/coercion.h"

namespace tideline::expr {
namespace {

const std::map<std::string_view, TypeId>& types_by_name() {
    using enum TypeId;
    static const std::map<std::string_view, TypeId> types{
        {"bool", Boolean},        {"boolean", Boolean},
        {"int2", SmallInt},       {"smallint", SmallInt},
        {"int4", Integer},        {"int", Integer},
        {"integer", Integer},     {"int8", BigInt},
        {"bigint", BigInt},       {"oid", BigInt},
        {"float4", Real},         {"real", Real},
        {"float8", Double},       {"double precision", Double},
        {"numeric", Numeric},     {"decimal", Numeric},
        {"text", Text},           {"name", Text},
        {"varchar", Varchar},     {"bpchar", Char},
        {"bytea", Bytea},         {"uuid", Uuid},
        {"date", Date},           {"time", TimeOfDay},
        {"timestamp", Timestamp}, {"timestamptz", TimestampTz},
        {"interval", Interval},   {"json", Json},
        {"jsonb", Jsonb},         {"record", Record}};
    return types;
}

/// One that is opaque here, or `"char"`. Null for any other name.
const PgType* find_foreign_type(std::string_view name) {
    const auto found = std::ranges::find(pg_types(), name, &PgType::name);
    return found != pg_types().end() && (found->held_as == TypeId::Opaque || name == "char") ? &*found
                                                                                             : nullptr;
}

Error no_such_type(std::string_view name) {
    std::vector<std::string> names;
    for (const auto& [known, id] : types_by_name()) names.emplace_back(known);
    return Error(sqlstate::kUndefinedObject, "type \"{}\" does not exist", name)
        .with_hint(suggest_near_misses(name, names));
}

std::int32_t numeric_modifier(std::string_view what, std::int32_t value, std::int32_t least) {
    if (value >= least && value <= 1000) return value;
    throw Error(sqlstate::kInvalidParameterValue, "NUMERIC {} {} must be between {} and 1000", what, value,
                least);
}

std::int32_t string_length(std::string_view type, std::int32_t length) {
    constexpr std::int32_t kLongest = 10'485'760;
    if (length < 1)
        throw Error(sqlstate::kInvalidParameterValue, "length for type {} must be at least 1", type);
    if (length > kLongest)
        throw Error(sqlstate::kInvalidParameterValue, "length for type {} cannot exceed {}", type, kLongest);
    return length;
}

std::int32_t second_digits(std::int32_t digits) {
    if (digits < 0) throw Error(sqlstate::kInvalidParameterValue, "precision must not be negative");
    return std::min(digits, 6);
}

}  // namespace

bool is_type_name(std::string_view name) {
    return types_by_name().contains(name) || find_foreign_type(name) != nullptr;
}

void check_column_type(const Field& column) {
    if (column.type.id == TypeId::Reference)
        throw unsupported(fmt::format("a column of type {}", column.type.name()))
            .with_hint("Cast it to text.");
    if (column.type.id != TypeId::Record) return;
    throw Error(sqlstate::kInvalidTableDefinition, "column \"{}\" has pseudo-type {}", column.name,
                column.type.name())
        .with_hint("Give each field a column of its own, or use jsonb.");
}

Type named_type(std::string_view name, std::span<const std::int32_t> modifiers) {
    if (const PgType* foreign = find_foreign_type(name)) return type_of(*foreign, foreign->oid);
    if (name == "oid") return oid_type();
    const auto found = types_by_name().find(name);
    if (found == types_by_name().end()) throw no_such_type(name);
    Type type = found->second;
    if (modifiers.empty()) return type;
    if (modifiers.size() > (type.is(TypeId::Numeric) || type.is(TypeId::Interval) ? 2 : 1)) {
        throw Error(sqlstate::kInvalidParameterValue, "invalid {}type modifier",
                    type.is(TypeId::Numeric) ? "NUMERIC " : "");
    }
    switch (type.id) {
        case TypeId::Numeric:
            type.precision = numeric_modifier("precision", modifiers[0], 1);
            if (modifiers.size() > 1) type.scale = numeric_modifier("scale", modifiers[1], -1000);
            break;
        case TypeId::Varchar: type.precision = string_length("varchar", modifiers[0]); break;
        case TypeId::Char: type.precision = string_length("char", modifiers[0]); break;
        case TypeId::TimeOfDay:
        case TypeId::Timestamp:
        case TypeId::TimestampTz: type.precision = second_digits(modifiers[0]); break;
        case TypeId::Interval:
            if (modifiers[0] != interval_field::kAll) type.scale = modifiers[0];
            if (modifiers.size() > 1) type.precision = second_digits(modifiers[1]);
            break;
        default: throw Error(sqlstate::kSyntaxError, "type modifier is not allowed for type \"{}\"", name);
    }
    return type;
}

}  // namespace tideline::expr
