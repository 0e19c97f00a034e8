// PostgreSQL's type categories, which steer the choice of an overload or a common type.
#pragma once

#include "core/type.h"

namespace tideline::expr {

enum class Category : std::uint8_t {
    Array,
    Boolean,
    DateTime,
    Enum,
    Number,
    Other,
    Pseudo,
    String,
    Timespan
};

inline Category category_of(const Type& type) {
    if (type.array) return Category::Array;
    if (type.is_number() || type.is(TypeId::Reference)) return Category::Number;
    if (type.is_string()) return Category::String;
    switch (type.id) {
        case TypeId::Boolean: return Category::Boolean;
        case TypeId::Date:
        case TypeId::TimeOfDay:
        case TypeId::Timestamp:
        case TypeId::TimestampTz: return Category::DateTime;
        case TypeId::Interval: return Category::Timespan;
        case TypeId::Enum: return Category::Enum;
        case TypeId::Unknown:
        case TypeId::Record: return Category::Pseudo;
        default: return Category::Other;
    }
}

/// Whether it wins ties within its category.
inline bool is_preferred(const Type& type) {
    return type.is(TypeId::Boolean) || type.is(TypeId::Double) || type.is(TypeId::Text) ||
           type.is(TypeId::TimestampTz) || type.is(TypeId::Interval);
}

/// Whether they differ at most in their modifiers and collations, or as records in their fields.
inline bool same_base_type(const Type& a, const Type& b) {
    const bool is_named = a.id == TypeId::Enum || a.id == TypeId::Opaque || a.id == TypeId::Reference;
    return a.id == b.id && a.array == b.array && (!is_named || a.named->oid == b.named->oid);
}

}  // namespace tideline::expr
