// The records of a file or an object: unpacked, turned into UTF-8, and split.
#pragma once

#include <functional>

#include "connectors/framing/splitter.h"

namespace tideline::connectors {

class ByteStream {
public:
    virtual ~ByteStream() = default;

    /// The next piece, valid until the next call. Empty at the end, for now.
    virtual std::string_view read() = 0;
};

/// Reads through gzip or zstd, if that is what the bytes are in.
class Unpacked {
public:
    /// `may_grow` says that the end of `bytes` is only its end for now.
    Unpacked(ByteStream& bytes, const Framing& framing, bool may_grow)
        : bytes_(bytes), codec_(framing.codec), max_expansion_(framing.max_expansion), may_grow_(may_grow) {}

    std::string_view read();
    double share_unpacked() const { return decompressor_ ? decompressor_->share_unpacked() : 1; }

private:
    ByteStream& bytes_;
    std::optional<Codec> codec_;
    Word max_expansion_;
    bool may_grow_;
    std::unique_ptr<Decompressor> decompressor_;
};

class RecordStream {
public:
    RecordStream(ByteStream& bytes, const Framing& framing, bool may_grow, std::stop_token stop);

    /// Null at the end, which for a stream that may grow is its last line end.
    Record* next();
    const Splitter& splitter() const { return *splitter_; }
    /// Roughly what part of the bytes read so far it has given as records, from 0 to 1. It reads far ahead.
    double share_given() const;

private:
    Unpacked bytes_;
    std::optional<Transcoder> transcoder_;
    std::unique_ptr<Splitter> splitter_;
    bool may_grow_;
    bool ended_ = false;
    std::size_t appended_ = 0;
    std::stop_token stop_;
};

}  // namespace tideline::connectors
