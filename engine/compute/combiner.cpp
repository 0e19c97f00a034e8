#include "compute/combiner.h"

#include <numeric>

namespace tideline::compute {

Combiner::Combiner(const plan::Columns& summed, const std::vector<Type>& types)
    : sums_(summed, types), packed_(types), rows_(types, 0), all_columns_(types.size()), out_(types) {
    std::iota(all_columns_.begin(), all_columns_.end(), 0);
}

Chunk Combiner::combine(Chunk chunk) {
    // Each row that stays is spelled out as two.
    constexpr std::size_t kLeastGain = 4;
    constexpr std::size_t kChunksBetweenTrials = 64;
    if (chunk.size() < kLeastGain) return chunk;
    if (chunks_to_pass_ > 0) {
        --chunks_to_pass_;
        return chunk;
    }
    packed_.pack(sums_.take_amounts(chunk.columns), chunk.size());
    rows_.clear();
    rows_.intern(packed_, slots_);
    if (rows_.size() * kLeastGain > chunk.size()) {
        chunks_to_pass_ = kChunksBetweenTrials;
        return chunk;
    }
    add_up(chunk.diffs);
    places_.assign(matches_.size(), 0);
    sums_.spell_out(places_, matches_, totals_);
    out_.clear();
    unpack_matches(rows_, matches_, all_columns_, out_);
    for (const std::uint32_t column : all_columns_) sums_.fill(column, out_.column(column));
    return out_.chunk();
}

void Combiner::add_up(std::span<const Diff> diffs) {
    const std::span<const Buffer<Word>> amounts = sums_.amounts();
    matches_.clear();
    for (Slot row = 0; row < rows_.slot_limit(); ++row) matches_.push_back({row, 0});
    totals_.assign(matches_.size() * amounts.size(), 0);
    for (std::size_t i = 0; i < diffs.size(); ++i) matches_[slots_[i]].count += diffs[i];
    for (std::size_t c = 0; c < amounts.size(); ++c) {
        for (std::size_t i = 0; i < diffs.size(); ++i)
            totals_[slots_[i] * amounts.size() + c] += Int128{amounts[c][i]} * diffs[i];
    }
}

}  // namespace tideline::compute
