// Casts, written or implied, by PostgreSQL's rules.
#pragma once

#include <optional>

#include "expr/expr.h"

namespace tideline::expr {

enum class CastContext : std::uint8_t { Implicit, Assignment, Explicit };

bool can_coerce(const Type& from, const Type& to, CastContext context);

/// The result has exactly the type `to`, modifiers included, but keeps its collation if that has none. An
/// unknown literal is parsed here and now. An unknown Parameter takes the type, and records it. Throws 42846
/// where there is no such cast.
ExprPtr coerce(ExprPtr value, const Type& to, CastContext context);

/// The type that a UNION, CASE or the like settles on: text if all are unknown, and with modifiers
/// only if all agree on them. `construct` names it in the error.
Type common_type(std::span<const Type> types, std::string_view construct);

/// Gives a type the collation that values of these types agree on, if it is one that has any. A COLLATE
/// clause wins. Throws if they do not agree.
Type with_common_collation(Type type, std::span<const Type> types);
/// `value COLLATE collation`
ExprPtr collated(ExprPtr value, const Collation* collation);

/// A type by any of its names, as the parser gives them ("int4", "float8", "text"), with its modifiers.
/// Throws for an unknown one.
Type named_type(std::string_view name, std::span<const std::int32_t> modifiers);
/// Throws unless a table or a source may declare a column so.
void check_column_type(const Field& column);
bool is_type_name(std::string_view name);

}  // namespace tideline::expr
