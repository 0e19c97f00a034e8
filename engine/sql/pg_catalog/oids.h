// The numbers by which PostgreSQL's catalogs know things. Each follows from an id or a name, so it stays the
// same while other objects come and go.
#pragma once

#include "catalog/catalog.h"

namespace tideline::sql::pg {

/// An oid, held as a bigint.
using ObjectNumber = Word;

inline constexpr ObjectNumber kNoOid = 0;
inline constexpr ObjectNumber kUserOid = 10;
inline constexpr ObjectNumber kDatabaseOwnerOid = 6171;

/// One of PostgreSQL's own catalogs has the number that it has there.
ObjectNumber oid_of(const catalog::Object& object);
ObjectNumber catalog_oid(std::string_view name);
ObjectNumber schema_oid(const std::string& schema);
/// Zero for a type that has none.
ObjectNumber collation_oid(const Type& type);
ObjectNumber array_oid(ObjectNumber element);
/// For what has no id of its own. Two names may get the same number.
ObjectNumber hashed_oid(std::string_view name);

/// The names and numbers of a type that the user declares.
NamedType named_type(ObjectId id, const catalog::Name& name);

}  // namespace tideline::sql::pg
