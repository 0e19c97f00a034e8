// Unpacks gzip or zstd a piece at a time, including several members or frames one after another.
#pragma once

#include <memory>
#include <string>

#include "core/value.h"

namespace tideline::connectors {

/// Deflate is gzip's data without its header, in one member; whatever follows that is ignored.
enum class Codec : std::uint8_t { None, Gzip, Zstd, Deflate };

/// By its first bytes.
Codec codec_of(std::string_view start);

class Decompressor {
public:
    /// Past its first 64 MiB, the output may be `max_expansion` times the size of the input.
    static std::unique_ptr<Decompressor> make(Codec codec, Word max_expansion);
    Decompressor(const Decompressor&) = delete;
    virtual ~Decompressor() = default;

    /// Only once `take` has come back empty. `packed` must last until it next does.
    void give(std::string_view packed) { packed_ = packed; }
    /// Empty when it needs more. Throws if the data is damaged.
    std::string_view take();
    /// Throws if the input stopped in the middle of a member or a frame.
    void finish() const;
    /// The part of its input that it has unpacked, from 0 to 1.
    double share_unpacked() const {
        return packed_.empty() ? 1 : static_cast<double>(read_) / static_cast<double>(read_ + packed_.size());
    }

protected:
    Decompressor(std::string_view name, Word max_expansion);

    struct Step {
        std::size_t read = 0;
        std::size_t written = 0;
        bool is_at_boundary = false;
        const char* damage = nullptr;
    };
    virtual Step step(std::string_view packed, std::string& unpacked) = 0;

private:
    std::string_view name_;
    std::size_t max_expansion_;
    std::string_view packed_;
    std::string unpacked_;
    std::size_t read_ = 0;
    std::size_t written_ = 0;
    bool is_at_boundary_ = true;
    bool may_hold_more_ = false;
};

}  // namespace tideline::connectors
