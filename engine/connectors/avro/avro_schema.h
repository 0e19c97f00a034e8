// An Avro schema, as the specification's section "Schema Declaration" describes it.
#pragma once

#include <deque>
#include <optional>

#include "connectors/debezium/logical_types.h"
#include "connectors/source_column.h"

namespace tideline::connectors {

struct AvroType;

struct AvroField {
    std::string name;
    std::vector<std::string> aliases;
    const AvroType* type = nullptr;
    std::optional<std::string> default_value;  ///< A jsonb.

    bool is_needed = true;       ///< Whether data must have it, if it has no default.
    std::optional<Type> column;  ///< The type that it is read for, if it is a column's.
};

struct AvroType {
    enum class Kind : std::uint8_t {
        Null,
        Boolean,
        Int,
        Long,
        Float,
        Double,
        Bytes,
        String,
        Record,
        Enum,
        Array,
        Map,
        Fixed,
        Union
    };

    /// The field of that name, or with that alias.
    const AvroField* field(std::string_view wanted) const;
    /// The other branch of a union with null; any other type itself.
    const AvroType& without_null() const;
    /// Whatever has no SQL type of its own is a jsonb.
    Type sql_type(bool by_connect_name) const;

    Kind kind = Kind::Null;
    std::string name;  ///< With its namespace.
    std::vector<AvroField> fields;
    std::vector<std::string> symbols;
    std::vector<const AvroType*> branches;
    const AvroType* items = nullptr;  ///< Of an array or a map.
    std::size_t size = 0;

    std::optional<Type> logical;  ///< What its logical type makes it, if it has a valid one.
    std::int64_t micros_per_unit = 1;
    std::optional<ConnectLogicalType> connect;  ///< What its `connect.name` makes it, if it has no other.
};

/// In an object around a schema, the schemas whose names it uses, each after any that it uses itself.
inline constexpr std::string_view kAvroReferences = "tideline.references";

class AvroSchema {
public:
    /// Throws if `text` is no schema.
    explicit AvroSchema(std::string_view text);
    AvroSchema(AvroSchema&&) noexcept = default;
    AvroSchema(const AvroSchema&) = delete;

    const AvroType& root() const { return *root_; }
    /// One of its own types, for marking what that is read for.
    AvroType& edit(const AvroType& type);

private:
    std::deque<AvroType> types_;  ///< They point at each other, perhaps in cycles.
    const AvroType* root_;
};

}  // namespace tideline::connectors
