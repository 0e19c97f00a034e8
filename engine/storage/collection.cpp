#include "storage/collection.h"

#include <numeric>

#include "core/rows/consolidator.h"

namespace tideline::storage {
namespace {

/// A view's rows may have more copies in all than a Diff can count.
Diff add_wrapping(Diff a, Diff b) {
    return static_cast<Diff>(static_cast<std::uint64_t>(a) + static_cast<std::uint64_t>(b));
}

std::size_t retractions_in(const Block& block) {
    return std::ranges::count_if(block.diffs(), [](Diff diff) { return diff < 0; });
}

/// Cancels retractions and fills small blocks. Large blocks that lose nothing stay shared.
Blocks merge_blocks(const std::vector<Type>& types, const Blocks& blocks) {
    RetractionFilter retractions(types);
    for (const BlockPtr& block : blocks) retractions.note(block->chunk());
    Blocks merged;
    BlockWriter writer(types);
    const auto flush = [&] { std::ranges::move(writer.take(), std::back_inserter(merged)); };
    for (const BlockPtr& block : blocks) {
        const Chunk left = retractions.filter(block->chunk());
        if (left.diffs.data() == block->diffs().data() && left.size() >= kBlockRows / 2) {
            flush();
            merged.push_back(block);
        } else if (!left.empty()) {
            writer.next().append(left);
        }
    }
    flush();
    return merged;
}

}  // namespace

void pad(Blocks& blocks, std::span<const Type> types) {
    for (BlockPtr& block : blocks) {
        if (block->width() == types.size()) continue;
        auto padded = std::make_shared<Block>(types);
        for (std::size_t i = 0; i < types.size(); ++i)
            i < block->width() ? padded->column(i).append(block->column(i))
                               : padded->column(i).push_nulls(block->size());
        padded->diffs() = block->diffs();
        block = std::move(padded);
    }
}

void Collection::widen(std::vector<Type> types) {
    types_ = std::move(types);
    pad(base_.blocks, types_);
    memory_ = base_.memory();
    for (Delta& delta : log_) {
        pad(delta.blocks, types_);
        memory_ += delta.memory();
    }
}

void Collection::append(Delta delta) {
    if (delta.empty()) return;
    pad(delta.blocks, types_);
    const std::size_t bytes = delta.memory();
    record({delta.time, delta.rows(), bytes});
    memory_ += bytes;
    latest_errors_.add(delta.errors);
    for (const BlockPtr& block : delta.blocks)
        latest_count_ =
            std::reduce(block->diffs().begin(), block->diffs().end(), latest_count_, add_wrapping);
    log_rows_ += delta.rows();
    log_blocks_ += delta.blocks.size();
    if (!log_.empty() && log_.back().time == delta.time) {
        log_.back().add(delta);
    } else {
        log_.push_back(std::move(delta));
    }
}

Delta Collection::snapshot(Time time) const {
    ensure(since() <= time && time < upper(), "a snapshot is taken between the frontiers");
    return contents_through(time);
}

Delta Collection::contents_through(Time time) const {
    Delta contents = base_;
    contents.time = time;
    for (const Delta& delta : log_) {
        if (delta.time > time) break;
        contents.add(delta);
    }
    return contents;
}

Batch Collection::read(Time lower, Time upper) const {
    ensure(since() < lower && upper <= this->upper(), "updates are read between the frontiers");
    const auto from = [&](Time time) { return std::ranges::lower_bound(log_, time, {}, &Delta::time); };
    return {lower, upper, {from(lower), from(std::max(lower, upper))}};
}

std::vector<Delta> Collection::updates_from(Time time) const {
    return {std::ranges::lower_bound(log_, time, {}, &Delta::time), log_.end()};
}

std::vector<Delta> Collection::history() const {
    std::vector<Delta> deltas{{since(), base_.blocks, base_.errors}};
    deltas.insert(deltas.end(), log_.begin(), log_.end());
    return deltas;
}

void Collection::forget(std::size_t count) {
    for (; count > 0; --count) {
        base_.add(log_.front());
        base_rows_ += log_.front().rows();
        log_rows_ -= log_.front().rows();
        log_blocks_ -= log_.front().blocks.size();
        std::size_t retractions = 0;
        for (const BlockPtr& block : log_.front().blocks) {
            retractions += retractions_in(*block);
            if (block->size() < kBlockRows / 2) base_clutter_ += kBlockOverhead;
        }
        base_clutter_ += 2 * retractions;
        if (retractions > 0) ++removals_compacted_;
        log_.pop_front();
    }
    merge_if_worthwhile();
}

/// Merging only when a fixed share of the base would go keeps its cost constant for each update.
void Collection::merge_if_worthwhile() {
    if (base_.blocks.size() > 1 && base_clutter_ * 4 > base_rows_) merge();
}

void Collection::merge() {
    if (std::exchange(merging_, true)) return;
    base_clutter_ = 0;
    executors_.background.post([self = weak_from_this(), &owner = executors_.owner, types = types_,
                                blocks = base_.blocks, removals = removals_compacted_] {
        owner.post(
            [self, removals, replaced = blocks.size(), merged = merge_blocks(types, blocks)]() mutable {
                const auto collection = self.lock();
                if (!collection) return;
                pad(merged, collection->types_);
                Blocks& base = collection->base_.blocks;
                merged.insert(merged.end(), base.begin() + static_cast<std::ptrdiff_t>(replaced), base.end());
                collection->memory_ -= collection->base_.memory();
                base = std::move(merged);
                collection->memory_ += collection->base_.memory();
                collection->base_rows_ = collection->base_.rows();
                collection->removals_cancelled_ = removals;
                collection->merging_ = false;
                collection->merge_if_worthwhile();
            });
    });
}

}  // namespace tideline::storage
