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
    {2205, 2210, "regclass", TypeId::Reference, 4, 'N'},
    {2206, 2211, "regtype", TypeId::Reference, 4, 'N'},
    {4089, 4090, "regnamespace", TypeId::Reference, 4, 'N'},
    {4096, 4097, "regrole", TypeId::Reference, 4, 'N'},
    {24, 1008, "regproc", TypeId::Reference, 4, 'N'},
    {2202, 2207, "regprocedure", TypeId::Reference, 4, 'N'},
    {2203, 2208, "regoper", TypeId::Reference, 4, 'N'},
    {2204, 2209, "regoperator", TypeId::Reference, 4, 'N'},
    {27, 1010, "tid", TypeId::Opaque, 6, 'U'},
    {28, 1011, "xid", TypeId::Opaque, 4, 'U'},
    {3220, 3221, "pg_lsn", TypeId::Opaque, 8, 'U'},
    {142, 143, "xml", TypeId::Opaque, -1, 'U'},
    {600, 1017, "point", TypeId::Opaque, 16, 'G'},
    {601, 1018, "lseg", TypeId::Opaque, 32, 'G'},
    {602, 1019, "path", TypeId::Opaque, -1, 'G'},
    {603, 1020, "box", TypeId::Opaque, 32, 'G'},
    {604, 1027, "polygon", TypeId::Opaque, -1, 'G'},
    {628, 629, "line", TypeId::Opaque, 24, 'G'},
    {718, 719, "circle", TypeId::Opaque, 24, 'G'},
    {790, 791, "money", TypeId::Opaque, 8, 'N'},
    {829, 1040, "macaddr", TypeId::Opaque, 6, 'U'},
    {774, 775, "macaddr8", TypeId::Opaque, 8, 'U'},
    {869, 1041, "inet", TypeId::Opaque, -1, 'I'},
    {650, 651, "cidr", TypeId::Opaque, -1, 'I'},
    {1033, 1034, "aclitem", TypeId::Opaque, 12, 'U'},
    {1266, 1270, "timetz", TypeId::Opaque, 12, 'D'},
    {1560, 1561, "bit", TypeId::Opaque, -1, 'V'},
    {1562, 1563, "varbit", TypeId::Opaque, -1, 'V'},
    {3614, 3643, "tsvector", TypeId::Opaque, -1, 'U'},
    {3615, 3645, "tsquery", TypeId::Opaque, -1, 'U'},
    {3734, 3735, "regconfig", TypeId::Opaque, 4, 'N'},
    {4072, 4073, "jsonpath", TypeId::Opaque, -1, 'U'},
    {3904, 3905, "int4range", TypeId::Opaque, -1, 'R'},
    {3926, 3927, "int8range", TypeId::Opaque, -1, 'R'},
    {3906, 3907, "numrange", TypeId::Opaque, -1, 'R'},
    {3908, 3909, "tsrange", TypeId::Opaque, -1, 'R'},
    {3910, 3911, "tstzrange", TypeId::Opaque, -1, 'R'},
    {3912, 3913, "daterange", TypeId::Opaque, -1, 'R'},
    {4451, 6150, "int4multirange", TypeId::Opaque, -1, 'R'},
    {4536, 6157, "int8multirange", TypeId::Opaque, -1, 'R'},
    {4532, 6151, "nummultirange", TypeId::Opaque, -1, 'R'},
    {4533, 6152, "tsmultirange", TypeId::Opaque, -1, 'R'},
    {4534, 6153, "tstzmultirange", TypeId::Opaque, -1, 'R'},
    {4535, 6155, "datemultirange", TypeId::Opaque, -1, 'R'},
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

PgType pg_type_of(const Type& type) {
    const TypeId id = type.id == TypeId::Unknown ? TypeId::Text : type.id;
    if (!type.named) return *std::ranges::find(kPgTypes, id, &PgType::held_as);
    if (const PgType* builtin = find_pg_type(type.named->oid)) return *builtin;
    return {type.named->oid, type.named->array_oid, type.named->name, id, -1, id == TypeId::Enum ? 'E' : 'U'};
}

Type type_of(const PgType& type, Oid oid) {
    const std::string name = type.name == "char" ? "\"char\"" : std::string(type.name);
    Type held = type.held_as == TypeId::Reference ? TypeId::BigInt : type.held_as;
    if (type.held_as == TypeId::Opaque || type.name == "char")
        held = Type::of(type.held_as, {type.oid, type.array_oid, name, name});
    return oid == type.oid ? held : Type::array_of(held);
}

Type oid_type() {
    static const Type type = Type::of(TypeId::BigInt, {26, 1028, "oid", "oid"});
    return type;
}

Type portable_type(const Type& type) {
    if (!type.named || find_pg_type(type.named->oid) != nullptr) return type;
    return type.array ? Type::array_of(TypeId::Text) : TypeId::Text;
}

Oid oid_of(const Type& type) {
    if (type.is_vector) return type.id == TypeId::SmallInt ? kInt2VectorOid : kOidVectorOid;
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
