// Reads Avro's binary encoding. Nothing is allocated on the word of a length in the input.
#pragma once

#include "connectors/avro/avro_schema.h"
#include "core/error.h"
#include "core/value.h"

namespace tideline::connectors {

/// In one datum. A null or an empty record takes no bytes, so a length does not bound them.
inline constexpr std::size_t kMaxAvroValues = std::size_t{1} << 21;

Error bad_avro(std::string_view cause);

/// Nothing if `bytes` end first.
std::optional<Word> take_avro_long(std::string_view& bytes);

/// The first datum as a jsonb, in which times, bytes and floats that JSON lacks are strings in SQL's
/// spelling. Records get the `reader`'s fields: matched by name or alias, or else filled with their defaults.
/// One that is not needed may be left out.
std::string take_avro(std::string_view& bytes, const AvroType& writer, const AvroType& reader);
/// The same for a datum that must fill `bytes`.
std::string decode_avro(std::string_view bytes, const AvroType& writer, const AvroType& reader);

}  // namespace tideline::connectors
