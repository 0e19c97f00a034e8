#include "compute/operators/join_side.h"

#include <numeric>

namespace tideline::compute {

JoinSide::JoinSide(const plan::JoinSide& side, std::size_t first_column, const SharedArrangements& indexes,
                   JoinKeys& join_keys, bool only_probes)
    : plan(side),
      first_column(first_column),
      types_(types_of(side.columns)),
      join_keys_(join_keys),
      keys_(choose_types(types_, side.key)) {
    if (side.index) {
        plan::Columns all(types_.size());
        std::iota(all.begin(), all.end(), 0);
        shared.emplace(indexes.at(*side.index), types_, std::move(all));
    } else if (!is_factored(side)) {
        own_.emplace(types_, side.key);
        if (side.lower) ranges_.emplace(side);
    } else if (!only_probes) {
        for (std::uint32_t column = 0; column < types_.size(); ++column) {
            if (std::ranges::count(side.key, column) == 0) rest_.push_back(column);
        }
        factored_.emplace(join_keys, choose_types(types_, rest_), side.summed.size());
        if (!side.summed.empty()) sums_.emplace(side.summed, types_);
    }
}

void JoinSide::unpack(std::span<const PackedRow> packed, std::size_t column, Column& out) const {
    rows().layout().unpack(packed, factored_ ? std::ranges::find(rest_, column) - rest_.begin() : column,
                           out);
    if (sums_) sums_->fill(column, out);
}

void JoinSide::take_keys(Chunk chunk) {
    keys_.pack(chunk, plan.key);
    own_key_slots_.clear();
}

void JoinSide::search(JoinSide& other, Chunk chunk, const std::vector<bool>& nulls_match, Time visible) {
    if (!factored_ && !own_ && !shared) return;
    const plan::Columns& key = other.plan.key;
    if (factored_) {
        join_keys_.find(other.keys_, key_slots_);
        other.own_key_slots_.append(key_slots_);
    } else {
        arrangement().find_keys(other.keys_, key_slots_);
    }
    for (std::size_t part = 0; part < key.size(); ++part) {
        const Column& column = *chunk.columns[key[part]];
        if (nulls_match[part] || !column.may_have_nulls()) continue;
        for (std::size_t row = 0; row < chunk.size(); ++row) {
            if (column.is_null(row)) key_slots_[row] = kNoSlot;
        }
    }
    if (factored_) return factored_->start_reading(key_slots_);
    if (ranges_) return ranges_->start_search(*own_, key_slots_, other.ranges_.value().ranges_of(chunk));
    if (own_) return own_->start_walk(key_slots_, walkers_);
    visible_ = visible;
    next_key_ = 0;
}

bool JoinSide::next_pairs(CandidatePairs& pairs) {
    pairs.probing.clear();
    pairs.stored.clear();
    totals_.clear();
    if (factored_) factored_->read(pairs.probing, pairs.stored, totals_);
    if (shared) read_index(pairs);
    if (ranges_) ranges_->search(*own_, pairs.probing, pairs.stored);
    while (!walkers_.empty() && (pairs.stored.empty() || pairs.stored.size() + walkers_.size() <= kBlockRows))
        own_->walk(walkers_, pairs.probing, pairs.stored);
    if (sums_) sums_->spell_out(pairs.probing, pairs.stored, totals_);
    return !pairs.stored.empty();
}

/// An index may change between calls, so each key's rows are read at once. It may also be compacted, and lose
/// a key that has no rows at this time.
void JoinSide::read_index(CandidatePairs& pairs) {
    while (pairs.stored.size() < kBlockRows) {
        if (!unpaired_.empty()) {
            const std::size_t count = std::min(unpaired_.size(), kBlockRows - pairs.stored.size());
            pairs.stored.append(unpaired_.first(count));
            pairs.probing.resize(pairs.stored.size(), next_key_ - 1);
            unpaired_ = unpaired_.subspan(count);
        } else if (next_key_ == key_slots_.size()) {
            return;
        } else if (const Slot key = key_slots_[next_key_++]; key != kNoSlot && arrangement().holds_key(key)) {
            arrangement().read_key(key, visible_, found_);
            unpaired_ = found_;
        }
    }
}

void JoinSide::store(Chunk chunk, std::span<const Diff> matched) {
    if (factored_) {
        const ColumnRefs columns = sums_ ? sums_->take_amounts(chunk.columns) : chunk.columns;
        rest_columns_.clear();
        for (const std::uint32_t column : rest_) rest_columns_.push_back(columns[column]);
        if (own_key_slots_.empty() || std::ranges::count(own_key_slots_, kNoSlot) > 0)
            join_keys_.intern(keys_, own_key_slots_);
        return factored_->update(own_key_slots_, rest_columns_, chunk.diffs,
                                 sums_ ? sums_->amounts() : std::span<const Buffer<Word>>());
    }
    const std::span<const Slot> slots = ranges_ ? ranges_->update(*own_, chunk) : own_->update(chunk);
    if (!plan.preserved) return;
    matches.resize(rows().slot_limit());
    for (std::size_t row = 0; row < slots.size(); ++row) matches[slots[row]] = matched[row];
}

void JoinSide::put_off(Chunk chunk, std::span<const Diff> matched) {
    if (backlog_.empty() || backlog_.back().rows.size() + chunk.size() > kBlockRows) {
        backlog_.push_back({Block(types_)});
    } else {
        backlog_bytes_ -= backlog_.back().rows.memory();
    }
    backlog_.back().rows.append(chunk);
    if (plan.preserved) backlog_.back().matched.append(matched);
    backlog_bytes_ += backlog_.back().rows.memory();
}

void JoinSide::store_backlog() {
    const auto& [block, matched] = backlog_.front();
    take_keys(block.chunk());
    store(block.chunk(), matched);
    backlog_bytes_ -= block.memory();
    backlog_.pop_front();
}

std::size_t JoinSide::memory() const {
    return (own_ ? own_->memory() : 0) + (factored_ ? factored_->memory() : 0) +
           (ranges_ ? ranges_->memory() : 0) + matches.memory() + backlog_bytes_;
}

}  // namespace tideline::compute
