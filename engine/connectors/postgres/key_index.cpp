#include "connectors/postgres/key_index.h"

#include <absl/container/flat_hash_map.h>
#include <absl/hash/hash.h>

namespace tideline::connectors::postgres {
namespace {

constexpr std::size_t kSpareRuns = 20'000;
constexpr std::uint32_t kLastRowNumber = UINT32_MAX - (1U << 24);

std::uint64_t mix_in(std::uint64_t hash, Datum value) {
    return absl::HashOf(hash, value.null, value.word, value.bytes);
}

std::uint64_t whole_row_hash(const Block& block, std::size_t row) {
    std::uint64_t hash = 0;
    for (std::size_t column = 0; column < block.width(); ++column)
        hash = mix_in(hash, block.column(column).datum(row));
    return hash;
}

}  // namespace

template <class ValueAt>
std::uint32_t KeyIndex::hash_of(const ValueAt& value_at) const {
    std::uint64_t hash = 0;
    for (const std::uint32_t column : key_) hash = mix_in(hash, value_at(column));
    return static_cast<std::uint32_t>(hash >> 32);
}

KeyIndex::KeyIndex(std::vector<std::uint32_t> key, const Blocks& contents) : key_(std::move(key)) {
    absl::flat_hash_map<std::uint64_t, Diff> retracted;
    Diff rows = 0;
    for (const BlockPtr& block : contents) {
        for (std::size_t row = 0; row < block->size(); ++row) {
            rows += block->diffs()[row];
            if (block->diffs()[row] < 0) retracted[whole_row_hash(*block, row)] -= block->diffs()[row];
        }
    }
    resize(static_cast<std::size_t>(std::max<Diff>(rows, 0)));
    for (const BlockPtr& block : contents) {
        for (std::size_t row = 0; row < block->size(); ++row) {
            Diff copies = block->diffs()[row];
            const auto owed = copies > 0 && !retracted.empty() ? retracted.find(whole_row_hash(*block, row))
                                                               : retracted.end();
            if (owed != retracted.end()) {
                const Diff cancelled = std::min(copies, owed->second);
                owed->second -= cancelled;
                copies -= cancelled;
            }
            for (; copies > 0; --copies) add(block, row);
        }
    }
    most_runs_ = runs_.size() + kSpareRuns + size_ / 64;
}

void KeyIndex::resize(std::size_t rows) {
    const std::vector<Bucket> old = std::exchange(buckets_, std::vector<Bucket>(rows + rows * 2 / 5 + 16));
    for (const Bucket bucket : old) {
        if (bucket.number != 0) place(bucket);
    }
}

void KeyIndex::place(Bucket bucket) {
    std::size_t at = home_of(bucket.hash);
    while (buckets_[at].number != 0) at = after(at);
    buckets_[at] = bucket;
}

void KeyIndex::add(const BlockPtr& block, std::size_t row) {
    if (runs_.empty() || runs_.back().block.owner_before(block) || block.owner_before(runs_.back().block))
        runs_.push_back({next_number_, block});
    const auto number = static_cast<std::uint32_t>(runs_.back().first_number + row);
    next_number_ = number + 1;
    is_outdated_ |= runs_.size() > most_runs_ || number > kLastRowNumber;
    if (++size_ * 8 > buckets_.size() * 7) resize(size_ + size_ / 8);
    place({hash_of([&](std::uint32_t column) { return block->column(column).datum(row); }), number});
}

template <class Visit>
void KeyIndex::visit_matches(const Row& probe, const Visit& visit) {
    const std::uint32_t hash = hash_of([&](std::uint32_t column) { return Datum(probe[column]); });
    for (std::size_t at = home_of(hash); !is_outdated_ && buckets_[at].number != 0; at = after(at)) {
        if (buckets_[at].hash != hash) continue;
        const Run& run = std::ranges::upper_bound(runs_, buckets_[at].number, {}, &Run::first_number)[-1];
        const BlockPtr block = run.block.lock();
        is_outdated_ = !block;
        if (!block) return;
        Row row = block->row(buckets_[at].number - run.first_number);
        const bool has_key =
            std::ranges::all_of(key_, [&](std::uint32_t column) { return row[column] == probe[column]; });
        if (has_key && visit(at, row)) return;
    }
}

std::optional<Row> KeyIndex::find(const Row& probe) {
    std::optional<Row> found;
    std::size_t matches = 0;
    visit_matches(probe, [&](std::size_t, Row& row) {
        found = std::move(row);
        return ++matches > 1;
    });
    if (matches != 1 || is_outdated_) found.reset();
    return found;
}

void KeyIndex::erase(const Row& row) {
    visit_matches(row, [&](std::size_t bucket, const Row& match) {
        if (match == row) vacate(bucket);
        return match == row;
    });
}

/// Moves later entries back, so that no search stops short at the gap.
void KeyIndex::vacate(std::size_t bucket) {
    const auto distance = [&](std::size_t from, std::size_t to) {
        return to >= from ? to - from : to + buckets_.size() - from;
    };
    for (std::size_t at = after(bucket); buckets_[at].number != 0; at = after(at)) {
        if (distance(home_of(buckets_[at].hash), at) < distance(bucket, at)) continue;
        buckets_[bucket] = buckets_[at];
        bucket = at;
    }
    buckets_[bucket] = {};
    --size_;
}

}  // namespace tideline::connectors::postgres
