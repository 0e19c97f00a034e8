// Memory for the tails of stored rows, without a trip to the heap for each. Rows share a tail that is common.
#pragma once

#include <absl/container/flat_hash_set.h>

#include <memory>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "core/buffer.h"

namespace tideline {

/// The first tails that it meets, each stored once and for good. It stops looking if most others are new.
class CommonTails {
public:
    static constexpr std::size_t kBytes = std::size_t{64} << 10;

    CommonTails() { bytes_.reserve(kBytes); }

    /// Null if the tail is not among them, and there is no room for it.
    const char* share(std::string_view tail);
    bool holds(std::string_view tail) const {
        return std::less_equal()(bytes_.begin(), tail.begin()) && std::less()(tail.begin(), bytes_.end());
    }

private:
    static constexpr int kMostCredit = 4096;

    Buffer<char> bytes_;
    absl::flat_hash_set<std::string_view> tails_;
    int credit_ = kMostCredit;  ///< A tail that is known earns one, and a new one costs one.
};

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
    std::unique_ptr<CommonTails> common_;  ///< Only once the pool is large enough to gain by it.
    std::size_t memory_ = 0;
};

}  // namespace tideline
