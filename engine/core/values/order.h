// SQL's order and equality, which for some types are looser than equality of bytes.
#pragma once

#include "core/type.h"
#include "core/value.h"

namespace tideline {

/// Negative, zero or positive. Neither value may be NULL.
int compare_values(const Type& type, Datum a, Datum b);

/// Whether equal values can differ in their bytes: 1.0 and 1.00, 0 and -0, '1 day' and '24 hours'.
/// A numeric with a declared scale has only one spelling, though another scale's would differ from it.
bool has_many_spellings(const Type& type);

/// The one spelling that all values equal to this one share, whatever their type's modifiers.
/// `value` must not be NULL.
Value canonical_value(const Type& type, Datum value);

/// Throws if the type is opaque, so that nothing is known of its order or of which values are equal.
void check_comparable(const Type& type);

}  // namespace tideline
