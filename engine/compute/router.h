// Decides which worker each row belongs to.
#pragma once

#include "core/rows/packed_rows.h"
#include "plan/plan.h"

namespace tideline::compute {

class Router {
public:
    Router(const std::vector<Type>& types, plan::Columns key, std::size_t workers)
        : key_(std::move(key)), keys_(choose_types(types, key_)), shares_(workers) {}

    /// Each worker's rows, valid until the next call. With no key, all are the first worker's.
    const std::vector<Buffer<std::uint32_t>>& split(Chunk chunk) {
        for (auto& share : shares_) share.clear();
        keys_.pack(chunk, key_);
        for (std::uint32_t row = 0; row < chunk.size(); ++row) {
            // The high bits, since hash tables choose their buckets by the low ones.
            const std::uint64_t hash = key_.empty() ? 0 : keys_.hash(row);
            shares_[hash * shares_.size() >> 32].push_back(row);
        }
        return shares_;
    }

private:
    plan::Columns key_;
    PackedRows keys_;
    std::vector<Buffer<std::uint32_t>> shares_;
};

}  // namespace tideline::compute
