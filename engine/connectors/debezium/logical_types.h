// The logical types of Kafka Connect and Debezium, which say what a number, a string or a struct stands for.
#pragma once

#include "core/type.h"
#include "core/values/json/json.h"

namespace tideline::connectors {

class ConnectLogicalType {
public:
    enum class Form : std::uint8_t {
        Decimal,
        VariableScaleDecimal,
        Bits,
        Count,       ///< Of days, or of parts of a second.
        Iso,         ///< A string in ISO 8601's form.
        Structured,  ///< A struct with the parts of a time.
        Text,        ///< A string that SQL reads as it is.
        JsonText,
    };

    /// Nothing for a name that adds nothing to its base type, such as an enum's or a year's.
    static std::optional<ConnectLogicalType> named(std::string_view name,
                                                   std::optional<Json> parameters = {});
    static ConnectLogicalType count(TypeId type, Word nanos_per_unit) {
        return {Form::Count, type, nanos_per_unit};
    }
    static ConnectLogicalType decimal(Word scale) { return {Form::Decimal, TypeId::Numeric, scale}; }

    /// Whether `column` has the type that the value is sent in, and so asks for it unchanged.
    bool is_wanted_as_sent(const Type& column) const;
    /// The value as a jsonb in SQL's spelling, which `sent` has for any bytes in it. `column` is of an
    /// unknown type for a value that is only a part of one.
    std::string respell(Json sent, const Type& column) const;

    Form form;
    TypeId type;
    Word measure = 0;  ///< A decimal's scale, a bit string's length, or the nanoseconds in a count's unit.
};

/// `twos_complement` is big-endian.
Numeric decimal_from_bytes(std::string_view twos_complement, Word scale);

/// The type of what is within an array or a document in that column.
inline Type inner_type(const Type& column) {
    return column.array ? column.element() : Type();
}

}  // namespace tideline::connectors
