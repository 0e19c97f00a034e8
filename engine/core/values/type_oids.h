// The numbers by which PostgreSQL's protocol and catalogs know each type.
#pragma once

#include <span>
#include <string_view>

#include "core/type.h"

namespace tideline {

using Oid = std::uint32_t;

inline constexpr Oid kInt2VectorOid = 22;
inline constexpr Oid kOidVectorOid = 30;
inline constexpr Oid kFirstUserOid = 16'384;

struct PgType {
    Oid oid;
    Oid array_oid;
    std::string_view name;
    TypeId held_as;
    std::int16_t length;  ///< Of its binary form; -1 if that varies.
    char category;
};

/// Tideline's own types, then others that one of those can hold, and then the rest of PostgreSQL's.
std::span<const PgType> pg_types();
/// By the number of the type or of its array. Null if there is none.
const PgType* find_pg_type(Oid oid);
/// Of an array, its element's.
PgType pg_type_of(const Type& type);
/// The type of the values that are sent under this number, which is that of the type or of its array.
Type type_of(const PgType& type, Oid oid);

Oid oid_of(const Type& type);
/// A bigint that is sent as an `oid`, as drivers need for their queries of the catalogs.
Type oid_type();
/// Text in place of a type that was declared here, which another database or a driver would not know.
Type portable_type(const Type& type);
/// A precision, scale or length packed as PostgreSQL does it; -1 for none.
std::int32_t packed_modifiers(const Type& type);
Type with_packed_modifiers(Type type, std::int32_t modifiers);

}  // namespace tideline
