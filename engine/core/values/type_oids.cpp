#include "core/values/type_oids.h"

#include <algorithm>
#include <array>

#include "core/values/times/interval.h"

namespace tideline {
namespace {

constexpr auto kPgTypes = std::to_array<PgType>({
    {16, 1000, "bool", TypeId::Boolean, 1, 'B'},
    {21, 1005, "int2", TypeId::SmallInt, 2, 'N'},
    {23, 1007, "int4", TypeId::Integer, 4, 'N'},
    {20, 1016, "int8", TypeId::BigInt, 8, 'N'},
    {700, 1021, "float4", TypeId::Real, 4, 'N'},
    {701, 1022, "float8", TypeId::Double, 8, 'N'},
    {1700, 1231, "numeric", TypeId::Numeric, -1, 'N'},
    {25, 1009, "text", TypeId::Text, -1, 'S'},
    {1043, 1015, "varchar", TypeId::Varchar, -1, 'S'},
    {1042, 1014, "bpchar", TypeId::Char, -1, 'S'},
    {17, 1001, "bytea", TypeId::Bytea, -1, 'U'},
    {2950, 2951, "uuid", TypeId::Uuid, 16, 'U'},
    {1082, 1182, "date", TypeId::Date, 4, 'D'},
    {1083, 1183, "time", TypeId::TimeOfDay, 8, 'D'},
    {1114, 1115, "timestamp", TypeId::Timestamp, 8, 'D'},
    {1184, 1185, "timestamptz", TypeId::TimestampTz, 8, 'D'},
    {1186, 1187, "interval", TypeId::Interval, 16, 'T'},
    {114, 199, "json", TypeId::Json, -1, 'U'},
    {3802, 3807, "jsonb", TypeId::Jsonb, -1, 'U'},
    {2249, 2287, "record", TypeId::Record, -1, 'P'},
    {18, 1002, "char", TypeId::Text, 1, 'Z'},
    {19, 1003, "name", TypeId::Text, 64, 'S'},
    {26, 1028, "oid", TypeId::BigInt, 4, 'N'},
});

/// Lengths and precisions are offset by the size of the header that PostgreSQL stores with such values.
constexpr std::int32_t kStoredHeaderBytes = 4;
constexpr std::int32_t kAnyPrecision = 0xFFFF;

}  // namespace

std::span<const PgType> pg_types() {
    return kPgTypes;
}

const PgType* find_pg_type(Oid oid) {
    for (const PgType& type : kPgTypes) {
        if (type.oid == oid || type.array_oid == oid) return &type;
    }
    return nullptr;
}

const PgType& pg_type_of(const Type& type) {
    const TypeId id = type.id == TypeId::Unknown ? TypeId::Text : type.id;
    return *std::ranges::find(kPgTypes, id, &PgType::held_as);
}

Oid oid_of(const Type& type) {
    return type.array ? pg_type_of(type).array_oid : pg_type_of(type).oid;
}

std::int32_t packed_modifiers(const Type& type) {
    if (type.id == TypeId::Interval && (type.precision >= 0 || type.scale != 0)) {
        return (type.scale == 0 ? interval_field::kAll : type.scale) << 16 | (type.precision & kAnyPrecision);
    }
    if (type.precision < 0) return -1;
    if (type.id == TypeId::Numeric) return (type.precision << 16 | (type.scale & 0x7FF)) + kStoredHeaderBytes;
    return type.precision + (type.element().is_string() ? kStoredHeaderBytes : 0);
}

Type with_packed_modifiers(Type type, std::int32_t modifiers) {
    if (modifiers < 0) return type;
    if (type.id == TypeId::Interval) {
        if ((modifiers & kAnyPrecision) != kAnyPrecision) type.precision = modifiers & kAnyPrecision;
        if (modifiers >> 16 != interval_field::kAll) type.scale = modifiers >> 16;
    } else if (type.id == TypeId::Numeric) {
        type.precision = (modifiers - kStoredHeaderBytes) >> 16;
        type.scale = (((modifiers - kStoredHeaderBytes) & 0x7FF) ^ 0x400) - 0x400;  // Eleven bits, signed.
    } else {
        type.precision = modifiers - (type.element().is_string() ? kStoredHeaderBytes : 0);
    }
    return type;
}

}  // namespace tideline
