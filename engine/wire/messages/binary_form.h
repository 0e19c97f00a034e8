// Values to and from PostgreSQL's binary format.
#pragma once

#include "core/value.h"
#include "core/values/type_oids.h"
#include "wire/messages/message.h"

namespace tideline::wire {

/// `value` must not be NULL.
void write_binary(Writer& out, const Type& type, Datum value);
/// Reads a value of this type, which a client sent under the number `oid`.
Value read_binary(const Type& type, Oid oid, std::string_view bytes);

/// The number that a client is given for a type. An opaque one goes as text, since it has no other form here.
Oid sent_oid(const Type& type);

}  // namespace tideline::wire
