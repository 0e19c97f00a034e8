#include "connectors/framing/decompressor.h"

#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

#include "core/error.h"

namespace tideline::connectors {

namespace {

constexpr std::size_t kUnpackedPieceBytes = std::size_t{256} << 10;
constexpr std::size_t kUnquestionedBytes = std::size_t{64} << 20;
constexpr int kGzipOnly = 16;

class Inflater final : public Decompressor {
public:
    Inflater(bool is_gzip, Word max_expansion)
        : Decompressor(is_gzip ? "gzip" : "deflate", max_expansion), is_gzip_(is_gzip) {
        if (inflateInit2(&stream_, is_gzip ? MAX_WBITS + kGzipOnly : -MAX_WBITS) != Z_OK)
            throw std::bad_alloc();
    }
    ~Inflater() override { inflateEnd(&stream_); }

private:
    Step step(std::string_view packed, std::string& unpacked) override {
        stream_.next_in = reinterpret_cast<const Bytef*>(packed.data());
        stream_.avail_in = packed.size();
        stream_.next_out = reinterpret_cast<Bytef*>(unpacked.data());
        stream_.avail_out = unpacked.size();
        const int outcome = inflate(&stream_, Z_NO_FLUSH);
        Step done{packed.size() - stream_.avail_in, unpacked.size() - stream_.avail_out,
                  outcome == Z_STREAM_END};
        if (done.is_at_boundary) {
            inflateReset(&stream_);
            if (!is_gzip_) done.read = packed.size();
        } else if (outcome != Z_OK && outcome != Z_BUF_ERROR) {
            done.damage = stream_.msg != nullptr ? stream_.msg : zError(outcome);
        }
        return done;
    }

    z_stream stream_{};
    bool is_gzip_;
};

class ZstdDecompressor final : public Decompressor {
public:
    explicit ZstdDecompressor(Word max_expansion) : Decompressor("zstd", max_expansion) {
        if (!context_) throw std::bad_alloc();
    }

private:
    Step step(std::string_view packed, std::string& unpacked) override {
        ZSTD_inBuffer in{packed.data(), packed.size(), 0};
        ZSTD_outBuffer out{unpacked.data(), unpacked.size(), 0};
        const std::size_t outcome = ZSTD_decompressStream(context_.get(), &out, &in);
        return {in.pos, out.pos, outcome == 0, ZSTD_isError(outcome) ? ZSTD_getErrorName(outcome) : nullptr};
    }

    std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context_{ZSTD_createDCtx(), &ZSTD_freeDCtx};
};

}  // namespace

Codec codec_of(std::string_view start) {
    if (start.starts_with("\x1F\x8B")) return Codec::Gzip;
    // The second is a skippable frame, with which pzstd starts.
    return start.starts_with("\x28\xB5\x2F\xFD") || start.starts_with("\x50\x2A\x4D\x18") ? Codec::Zstd
                                                                                          : Codec::None;
}

std::unique_ptr<Decompressor> Decompressor::make(Codec codec, Word max_expansion) {
    if (codec == Codec::Zstd) return std::make_unique<ZstdDecompressor>(max_expansion);
    return std::make_unique<Inflater>(codec == Codec::Gzip, max_expansion);
}

Decompressor::Decompressor(std::string_view name, Word max_expansion)
    : name_(name), max_expansion_(max_expansion), unpacked_(kUnpackedPieceBytes, 0) {}

std::string_view Decompressor::take() {
    if (written_ > kUnquestionedBytes && written_ > read_ * max_expansion_) {
        throw Error(sqlstate::kProgramLimitExceeded,
                    "the first {} bytes of {} data unpack to over {} times their size", read_, name_,
                    max_expansion_)
            .with_hint("If that is to be expected, raise the option max_expansion.");
    }
    // Only output that filled the buffer can have left more behind it.
    while (!packed_.empty() || may_hold_more_) {
        const Step done = step(packed_, unpacked_);
        packed_.remove_prefix(done.read);
        read_ += done.read;
        if (done.damage != nullptr) {
            throw Error(sqlstate::kDataException, "the {} data is damaged near byte {}: {}", name_, read_,
                        done.damage);
        }
        written_ += done.written;
        is_at_boundary_ = done.is_at_boundary;
        may_hold_more_ = !is_at_boundary_ && done.written == unpacked_.size();
        if (done.written > 0) return {unpacked_.data(), done.written};
    }
    return {};
}

void Decompressor::finish() const {
    if (!is_at_boundary_)
        throw Error(sqlstate::kDataException, "the {} data is cut short at byte {}", name_, read_);
}

}  // namespace tideline::connectors
