// Memory for the tails of stored rows, without a trip to the heap for each.
#pragma once

#include <memory>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "core/buffer.h"

namespace tideline {

class TailPool {
public:
    /// The copy stays where it is until released.
    const char* copy(std::string_view bytes);
    void release(std::string_view copied);
    std::size_t memory() const { return memory_; }

private:
    static constexpr std::size_t kGrain = 8;
    static constexpr std::size_t kLargestPooled = 512;
    static constexpr std::size_t kLargestSlab = std::size_t{1} << 20;

    static std::size_t size_class(std::size_t size) { return (size + kGrain - 1) / kGrain; }
    char* allocate(std::size_t size);

    /// For each size class, released pieces, each holding the address of the next.
    std::vector<char*> released_;
    std::vector<Buffer<char>> slabs_;
    std::span<char> unused_;
    std::unordered_map<const char*, Buffer<char>> large_;
    std::size_t memory_ = 0;
};

}  // namespace tideline
