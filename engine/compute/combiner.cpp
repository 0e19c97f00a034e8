#include "compute/combiner.h"

namespace tideline::compute {

Combiner::Combiner(const plan::Columns& summed, const std::vector<Type>& types)
    : sums_(summed, types), packed_(types), rows_(types, 0), out_(types) {}

bool Combiner::absorb(Chunk chunk) {
    if (chunks_to_pass_ > 0) {
        --chunks_to_pass_;
        return false;
    }
    absorbed_ += chunk.size();
    packed_.pack(sums_.take_amounts(chunk.columns), chunk.size());
    rows_.intern(packed_, slots_);
    const std::span<const Buffer<Word>> amounts = sums_.amounts();
    while (counts_.size() < rows_.size()) counts_.push_back({static_cast<Slot>(counts_.size()), 0});
    totals_.resize(rows_.size() * amounts.size(), 0);
    for (std::size_t i = 0; i < chunk.size(); ++i) counts_[slots_[i]].count += chunk.diffs[i];
    for (std::size_t c = 0; c < amounts.size(); ++c) {
        for (std::size_t i = 0; i < chunk.size(); ++i)
            totals_[slots_[i] * amounts.size() + c] += Int128{amounts[c][i]} * chunk.diffs[i];
    }
    return true;
}

Chunk Combiner::drain() {
    // Each row that stays is spelled out as two.
    constexpr std::size_t kLeastGain = 4;
    constexpr std::size_t kChunksBetweenTrials = 256;
    if (std::exchange(absorbed_, 0) < rows_.size() * kLeastGain) chunks_to_pass_ = kChunksBetweenTrials;
    places_.assign(counts_.size(), 0);
    sums_.spell_out(places_, counts_, totals_);
    out_.clear();
    unpack_matches(rows_, counts_, out_);
    for (std::uint32_t column = 0; column < out_.width(); ++column) sums_.fill(column, out_.column(column));
    rows_.clear();
    counts_.clear();
    totals_.clear();
    return out_.chunk();
}

}  // namespace tideline::compute
