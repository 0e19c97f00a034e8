// The schema that Kafka Connect's JSON converter puts into each message, beside its payload.
#pragma once

#include <vector>

#include "connectors/debezium/logical_types.h"

namespace tideline::connectors {

struct ConnectSchema {
    /// Throws if `declaration` is no such schema.
    explicit ConnectSchema(Json declaration);

    /// Null if a struct has none of that name.
    const ConnectSchema* field(std::string_view wanted) const;
    /// Wide enough for a column that grows upstream. Whatever has no SQL type of its own is a jsonb.
    Type sql_type() const;

    std::string name;  ///< As a field.
    std::string base;  ///< "int32", "bytes", "struct" and so on.
    std::optional<ConnectLogicalType> logical;
    std::vector<ConnectSchema> parts;  ///< A struct's fields, an array's items, or a map's keys and values.
};

/// Nearly every message has the schema of the one before it.
class ConnectSchemaCache {
public:
    /// Null if the message has none. Valid until the next call.
    const ConnectSchema* schema_of(Json message);

private:
    std::string declaration_;
    std::optional<ConnectSchema> schema_;
};

/// The message itself, if it is not wrapped.
inline Json connect_payload(Json message) {
    return message.find("payload").value_or(message);
}

}  // namespace tideline::connectors
