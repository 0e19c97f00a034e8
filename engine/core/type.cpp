#include "core/type.h"

#include <fmt/format.h>

namespace tideline {
namespace {

std::string scalar_type_name(const Type& type) {
    if (type.named) return type.named->name;
    const std::string limit = type.precision < 0 ? "" : fmt::format("({})", type.precision);
    switch (type.id) {
        case TypeId::Unknown: return "unknown";
        case TypeId::Boolean: return "boolean";
        case TypeId::SmallInt: return "smallint";
        case TypeId::Integer: return "integer";
        case TypeId::BigInt: return "bigint";
        case TypeId::Real: return "real";
        case TypeId::Double: return "double precision";
        case TypeId::Numeric:
            return limit.empty() ? "numeric" : fmt::format("numeric({},{})", type.precision, type.scale);
        case TypeId::Text: return "text";
        case TypeId::Varchar: return "character varying" + limit;
        case TypeId::Char: return "character" + limit;
        case TypeId::Bytea: return "bytea";
        case TypeId::Uuid: return "uuid";
        case TypeId::Date: return "date";
        case TypeId::TimeOfDay: return "time" + limit + " without time zone";
        case TypeId::Timestamp: return "timestamp" + limit + " without time zone";
        case TypeId::TimestampTz: return "timestamp" + limit + " with time zone";
        case TypeId::Interval: return "interval" + limit;
        case TypeId::Json: return "json";
        case TypeId::Jsonb: return "jsonb";
        case TypeId::Record: return "record";
        case TypeId::Enum:
        case TypeId::Opaque:
        case TypeId::Reference: break;
    }
    return {};
}

}  // namespace

Type Type::array_of(Type element) {
    element.array = true;
    return element;
}

Type Type::record_of(std::vector<Field> fields) {
    Type record(TypeId::Record);
    record.fields = std::make_shared<const std::vector<Field>>(std::move(fields));
    return record;
}

Type Type::of(TypeId id, NamedType named) {
    Type type(id);
    type.named = std::make_shared<const NamedType>(std::move(named));
    return type;
}

Type Type::element() const {
    Type result = *this;
    result.array = result.is_vector = false;
    return result;
}

Type Type::without_modifiers() const {
    Type result = *this;
    result.precision = -1;
    result.scale = 0;
    return result;
}

Physical Type::physical() const {
    const bool temporal = has_date() || is(TypeId::TimeOfDay);
    return is(TypeId::Boolean) || is_integer() || is_float() || temporal || is(TypeId::Reference)
               ? Physical::Word
               : Physical::Bytes;
}

std::string Type::name() const {
    if (is_vector) return id == TypeId::SmallInt ? "int2vector" : "oidvector";
    return scalar_type_name(*this) + (array ? "[]" : "");
}

std::string Type::short_name() const {
    if (named) return named->qualified_name + (array ? "[]" : "");
    // Read back, a bare "character" would have a length of one.
    std::string text = id == TypeId::Char && precision < 0 ? "bpchar" : scalar_type_name(*this);
    text = text.substr(0, text.find(" with"));
    if (id == TypeId::TimestampTz) text.insert(std::string_view("timestamp").size(), "tz");
    return text + (array ? "[]" : "");
}

bool Type::operator==(const Type& other) const {
    return id == other.id && array == other.array && precision == other.precision && scale == other.scale &&
           is_vector == other.is_vector && collation == other.collation &&
           (named ? named->oid : 0) == (other.named ? other.named->oid : 0) &&
           (fields && other.fields ? *fields == *other.fields : fields == other.fields);
}

std::vector<Type> types_of(const Schema& schema) {
    std::vector<Type> types;
    types.reserve(schema.size());
    for (const Field& field : schema) types.push_back(field.type);
    return types;
}

}  // namespace tideline
