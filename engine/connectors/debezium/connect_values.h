// Turns a value, as Kafka Connect's JSON converter writes it, into a jsonb in SQL's spelling.
#pragma once

#include "connectors/debezium/connect_schema.h"
#include "connectors/definition.h"

namespace tideline::connectors {

/// The connector's settings of the same names. They matter only where no schema says what a value is.
struct DebeziumModes {
    enum class Time : std::uint8_t { Adaptive, AdaptiveTimeMicroseconds, Connect, Microseconds, Nanoseconds };
    enum class Decimal : std::uint8_t { Precise, String, Double };
    enum class Binary : std::uint8_t { Bytes, Base64, Base64UrlSafe, Hex };

    static DebeziumModes from(const ConnectorOptions& options);

    std::optional<Time> time_precision;
    std::optional<Decimal> decimal_handling;
    std::optional<Binary> binary_handling;
};

/// Nothing if it is so spelled already. `schema` may be null, and `column` unknown.
/// Throws if it could mean either of two values.
std::optional<std::string> respell_connect_value(Json sent, const ConnectSchema* schema, const Type& column,
                                                 const DebeziumModes& modes);

/// The payload of a message's key, without the schema that it may be wrapped with.
std::string unwrap_connect_key(Json key, ConnectSchemaCache& schemas);

/// A copy of an array or an object in which `respell(index)` replaces those parts that it has a jsonb for.
/// Nothing if it has none.
template <class Respell>
std::optional<std::string> with_parts_respelled(Json container, Respell respell) {
    std::vector<std::optional<std::string>> parts;
    for (std::size_t i = 0; i < container.size(); ++i) {
        std::optional<std::string> part = respell(i);
        if (!part) continue;
        parts.resize(container.size());
        parts[i] = std::move(part);
    }
    if (parts.empty()) return std::nullopt;
    JsonArrayBuilder array;
    JsonObjectBuilder object;
    const bool is_array = container.is(Json::Kind::Array);
    for (std::size_t i = 0; i < parts.size(); ++i) {
        const std::string_view part = parts[i] ? *parts[i] : container[i].bytes();
        is_array ? array.push(part) : object.set(container.key(i), part);
    }
    return is_array ? array.finish() : object.finish();
}

}  // namespace tideline::connectors
