// The types that one overload of a function takes and gives.
#pragma once

#include <string_view>

#include "core/type.h"

namespace tideline::expr {

/// One type, or one of PostgreSQL's pseudo-types.
struct TypePattern {
    enum class Kind : std::uint8_t {
        Exact,
        Any,
        // These agree on one element type, exactly.
        AnyElement,
        AnyNonArray,
        AnyEnum,
        AnyArray,
        // These are coerced to a common one.
        AnyCompatible,
        AnyCompatibleArray,
        AnyRecord,
    };

    bool is_exact() const { return kind == Kind::Exact; }
    bool wants_array() const { return kind == Kind::AnyArray || kind == Kind::AnyCompatibleArray; }
    std::string name() const;

    Kind kind = Kind::Exact;
    Type type;
};

struct Signature {
    struct Result {
        std::string name;
        TypePattern pattern;
    };

    /// Reads "(text, step int4 = 1, any...) -> text", or for rows "(jsonb) -> key text, value jsonb".
    /// After the result, "as is" keeps the modifiers of the argument that gave it its type.
    static Signature parse(std::string_view declaration);

    bool takes(std::size_t count) const {
        return count + defaults.size() >= parameters.size() && (variadic || count <= parameters.size());
    }
    const TypePattern& parameter(std::size_t index) const {
        return parameters[std::min(index, parameters.size() - 1)];
    }

    std::vector<TypePattern> parameters;
    std::vector<std::string> names;     ///< Of each parameter; empty for one that a call cannot name.
    std::vector<std::string> defaults;  ///< Of the last parameters, as text.
    bool variadic = false;              ///< The last parameter may be repeated.
    std::vector<Result> results;        ///< One, unless the function returns rows.
    bool keeps_modifiers = false;
};

}  // namespace tideline::expr
