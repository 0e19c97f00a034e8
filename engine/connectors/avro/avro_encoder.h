// Writes SQL values in Avro's binary encoding, and makes the schemas for them.
#pragma once

#include "connectors/avro/avro_schema.h"
#include "core/value.h"

namespace tideline::connectors {

/// A record's schema, in which every field may be null. A type that Avro lacks is a string.
std::string avro_record_schema(const std::string& name, const Schema& columns);
/// Throws if a column, or a member of one, has a name that Avro does not allow.
void check_avro_names(const Schema& columns);

/// `schema` is what `avro_record_schema` gives the type, or the same without null.
void append_avro(const AvroType& schema, const Type& type, Datum value, std::string& out);

}  // namespace tideline::connectors
