// Matches a source's columns to the fields of its Avro schema.
#pragma once

#include "connectors/avro/avro_schema.h"
#include "sql/ast/source.h"

namespace tideline::connectors {

struct AvroColumns {
    /// With no `declared` columns, each field of the row gives one.
    static AvroColumns of_value(std::string_view schema, SourceColumns declared,
                                sql::ast::EnvelopeClause::Kind envelope);
    /// A field that is also among the value's columns is read in the same way.
    static AvroColumns of_key(std::string_view schema, const SourceColumns& value_columns);

    AvroSchema schema;  ///< Its fields say what they are read for.
    SourceColumns columns;
    bool unpacks = false;
    std::vector<std::size_t> json_texts;  ///< The columns whose strings hold JSON.
};

}  // namespace tideline::connectors
