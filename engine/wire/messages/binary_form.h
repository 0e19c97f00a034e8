// Values to and from PostgreSQL's binary format.
#pragma once

#include "core/value.h"
#include "core/values/type_oids.h"
#include "wire/messages/message.h"

namespace tideline::wire {

/// `value` must not be NULL.
void write_binary(Writer& out, const Type& type, Datum value);
/// Reads a value that a client sent as type `oid`, which `find_pg_type` must know.
Value read_binary(Oid oid, std::string_view bytes);

}  // namespace tideline::wire
