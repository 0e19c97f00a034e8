#include "connectors/avro/avro_codec.h"

#include <snappy-c.h>
#include <zlib.h>

#include "connectors/avro/avro_datum.h"
#include "connectors/framing/decompressor.h"
#include "connectors/http/http_client.h"
#include "core/big_endian.h"

namespace tideline::connectors {

namespace {

constexpr std::array<std::string_view, 4> kAvroCodecNames{"null", "deflate", "snappy", "zstandard"};

void check_block_size(std::size_t bytes) {
    if (bytes > kMaxAvroBlockBytes)
        throw bad_avro(fmt::format("a block unpacks to over {} MiB", kMaxAvroBlockBytes >> 20));
}

std::string unpack_streamed(Codec codec, std::string_view stored) {
    const auto decompressor = Decompressor::make(codec, std::numeric_limits<std::int32_t>::max());
    decompressor->give(stored);
    std::string block;
    for (std::string_view piece; !(piece = decompressor->take()).empty();) {
        block += piece;
        check_block_size(block.size());
    }
    decompressor->finish();
    return block;
}

/// The block ends with the CRC-32 of what it unpacks to.
std::string unpack_snappy(std::string_view stored) {
    const auto damaged = [] { return bad_avro("a block's snappy data is damaged"); };
    if (stored.size() < sizeof(std::uint32_t)) throw damaged();
    const std::string_view packed = stored.substr(0, stored.size() - sizeof(std::uint32_t));
    std::size_t size = 0;
    if (snappy_uncompressed_length(packed.data(), packed.size(), &size) != SNAPPY_OK) throw damaged();
    check_block_size(size);
    std::string block(size, 0);
    if (snappy_uncompress(packed.data(), packed.size(), block.data(), &size) != SNAPPY_OK ||
        crc32_z(0, reinterpret_cast<const Bytef*>(block.data()), block.size()) !=
            big_endian::load<std::uint32_t>(stored.substr(packed.size())))
        throw damaged();
    return block;
}

}  // namespace

AvroCodec avro_codec_named(std::string_view name) {
    const auto* const found = std::ranges::find(kAvroCodecNames, name);
    if (found == kAvroCodecNames.end()) {
        throw unsupported(fmt::format("the Avro codec \"{}\"", presentable(std::string(name))))
            .with_hint("The codecs are null, deflate, snappy and zstandard.");
    }
    return static_cast<AvroCodec>(found - kAvroCodecNames.begin());
}

std::string unpack_avro_block(AvroCodec codec, std::string_view stored) {
    switch (codec) {
        case AvroCodec::Deflate: return unpack_streamed(Codec::Deflate, stored);
        case AvroCodec::Zstandard: return unpack_streamed(Codec::Zstd, stored);
        case AvroCodec::Snappy: return unpack_snappy(stored);
        case AvroCodec::Null: break;
    }
    return std::string(stored);
}

}  // namespace tideline::connectors
