// A block of updates, or a set of errors, as the bytes of one record. docs/workspace.md gives the layout.
#pragma once

#include "core/rows/batch.h"

namespace tideline::storage {

/// Both replace `out`.
void encode_record(const Block& block, std::string& out);
void encode_record(const ErrorCounts& errors, std::string& out);

/// Adds what the record holds to `delta`. False if it is malformed.
[[nodiscard]] bool decode_record(std::string_view record, Delta& delta);

/// Covers where and when the record belongs, too.
std::uint64_t record_checksum(ObjectId collection, Time time, std::string_view record);

}  // namespace tideline::storage
