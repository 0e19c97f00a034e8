// The codecs of the blocks in Avro's object container files.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace tideline::connectors {

inline constexpr std::size_t kMaxAvroBlockBytes = std::size_t{64} << 20;

enum class AvroCodec : std::uint8_t { Null, Deflate, Snappy, Zstandard };

/// Throws for one that is not supported.
AvroCodec avro_codec_named(std::string_view name);
/// Throws if the block is damaged, or unpacks to more than the most.
std::string unpack_avro_block(AvroCodec codec, std::string_view stored);

}  // namespace tideline::connectors
