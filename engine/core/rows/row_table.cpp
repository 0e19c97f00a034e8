#include "core/rows/row_table.h"

#include "core/error.h"

namespace tideline {
namespace {

constexpr std::size_t kFewestBuckets = 8;
/// Below this a table stays in cache, and prefetching only costs.
constexpr std::size_t kBucketsWorthPrefetching = 4096;

/// A miss walks to the next empty bucket, so tables are kept sparse, and sparser while that costs little.
std::size_t buckets_for(std::size_t rows) {
    constexpr std::size_t kSmallTable = std::size_t{1} << 16;
    return std::bit_ceil(std::max({kFewestBuckets, std::min(4 * rows, kSmallTable), 2 * rows}));
}

}  // namespace

RowSet::RowSet(std::span<const Type> types, std::size_t state_bytes)
    : layout_(types), stride_(layout_.words() + (state_bytes + sizeof(Word) - 1) / sizeof(Word)) {
    buckets_.assign(kFewestBuckets, {0, kNoSlot});
}

std::size_t RowSet::memory() const {
    return buckets_.memory() + records_.size() * sizeof(Word) + live_.memory() + vacant_.memory() +
           tails_.memory();
}

/// Gives the first slot with each row's hash, which is nearly always the row's, and starts to fetch it.
void RowSet::guess_slots(const PackedRows& rows, Buffer<Slot>& slots) const {
    constexpr std::size_t kLookahead = 64;
    const std::size_t size = rows.size();
    const std::size_t mask = buckets_.size() - 1;
    const Bucket* buckets = buckets_.data();
    const bool is_large = buckets_.size() >= kBucketsWorthPrefetching;
    slots.resize(size);
    for (std::size_t i = 0; is_large && i < std::min(size, kLookahead); ++i)
        __builtin_prefetch(buckets + (rows.hash(i) & mask));
    for (std::size_t i = 0; i < size; ++i) {
        if (is_large && i + kLookahead < size)
            __builtin_prefetch(buckets + (rows.hash(i + kLookahead) & mask));
        const std::uint32_t hash = rows.hash(i);
        const auto is_another = [&](std::size_t at) {
            return std::size_t{buckets[at].hash != hash} & std::size_t{buckets[at].slot != kNoSlot};
        };
        // Most collisions take one step, which costs less to add than to guess at.
        std::size_t position = (hash + is_another(hash & mask)) & mask;
        while (is_another(position) != 0) position = (position + 1) & mask;
        const Slot slot = slots[i] = buckets[position].slot;
        if (!is_large || slot == kNoSlot) continue;
        __builtin_prefetch(row(slot));
        __builtin_prefetch(row(slot) + stride_ - 1);
    }
    for (std::size_t i = 0; is_large && layout_.has_tail() && i < size; ++i) {
        if (slots[i] != kNoSlot) __builtin_prefetch(layout_.tail(row(slots[i])).data());
    }
}

/// The bucket that holds the row, or the empty one where it belongs.
template <class Equal>
std::size_t RowSet::probe(PackedRow wanted, std::uint32_t hash, Equal equal) const {
    for (std::size_t position = wrap(hash);; position = wrap(position + 1)) {
        const Bucket bucket = buckets_[position];
        if (bucket.slot == kNoSlot || (bucket.hash == hash && equal(row(bucket.slot), wanted)))
            return position;
    }
}

void RowSet::find(const PackedRows& rows, Buffer<Slot>& slots) const {
    guess_slots(rows, slots);
    layout_.with_equality([&](auto equal) {
        for (std::size_t i = 0; i < slots.size(); ++i) {
            if (slots[i] != kNoSlot && !equal(row(slots[i]), rows.row(i)))
                slots[i] = buckets_[probe(rows.row(i), rows.hash(i), equal)].slot;
        }
    });
}

void RowSet::intern(const PackedRows& rows, Buffer<Slot>& slots) {
    reserve(size() + rows.size());
    guess_slots(rows, slots);
    layout_.with_equality([&](auto equal) {
        for (std::size_t i = 0; i < slots.size(); ++i) {
            if (slots[i] != kNoSlot && equal(row(slots[i]), rows.row(i))) continue;
            Bucket& bucket = buckets_[probe(rows.row(i), rows.hash(i), equal)];
            if (bucket.slot == kNoSlot) bucket = {rows.hash(i), store(rows.row(i))};
            slots[i] = bucket.slot;
        }
    });
}

Slot RowSet::store(PackedRow added) {
    Slot slot = slot_limit();
    if (vacant_.empty()) {
        records_.extend(stride_);
        live_.push_back(true);
    } else {
        slot = vacant_.back();
        vacant_.pop_back();
        live_[slot] = true;
    }
    Word* record = records_.data() + slot * stride_;
    const std::size_t words = layout_.words();
    for (std::size_t i = 0; i < stride_; ++i) record[i] = i < words ? added[i] : 0;
    if (layout_.has_tail()) layout_.set_tail(record, tails_.copy(layout_.tail(added)));
    return slot;
}

void RowSet::reserve(std::size_t rows) {
    if (buckets_for(rows) <= buckets_.size()) return;
    if (rows >= kNoSlot / 2)
        throw Error(sqlstate::kProgramLimitExceeded, "too many distinct rows in one operator");
    const Buffer<Bucket> old = std::exchange(buckets_, {});
    buckets_.assign(buckets_for(rows), {0, kNoSlot});
    for (const Bucket bucket : old) {
        if (bucket.slot == kNoSlot) continue;
        std::size_t position = wrap(bucket.hash);
        while (buckets_[position].slot != kNoSlot) position = wrap(position + 1);
        buckets_[position] = bucket;
    }
}

void RowSet::erase(Slot slot) {
    std::size_t hole = wrap(layout_.hash(row(slot)));
    while (buckets_[hole].slot != slot) hole = wrap(hole + 1);
    // Moving later entries back, where a tombstone would stay, keeps probes short under endless churn.
    for (std::size_t next = wrap(hole + 1); buckets_[next].slot != kNoSlot; next = wrap(next + 1)) {
        if (wrap(next - buckets_[next].hash) >= wrap(next - hole))
            buckets_[std::exchange(hole, next)] = buckets_[next];
    }
    buckets_[hole].slot = kNoSlot;
    if (layout_.has_tail()) tails_.release(layout_.tail(row(slot)));
    live_[slot] = false;
    vacant_.push_back(slot);
}

void RowSet::clear() {
    if (live_.empty()) return;
    if (buckets_.size() > 4 * buckets_for(live_.size())) {
        // One large use must not tax, or hold memory through, all the small ones after it.
        buckets_ = {};
        records_ = {};
        tails_ = {};
    } else if (layout_.has_tail()) {
        for (Slot slot = 0; slot < slot_limit(); ++slot) {
            if (live_[slot]) tails_.release(layout_.tail(row(slot)));
        }
    }
    buckets_.assign(std::max(buckets_.size(), kFewestBuckets), {0, kNoSlot});
    records_.clear();
    live_.clear();
    vacant_.clear();
}

void RowSet::unpack(std::span<const Slot> slots, std::span<Column> out) const {
    unpacking_.resize(slots.size());
    for (std::size_t i = 0; i < slots.size(); ++i) unpacking_[i] = row(slots[i]);
    for (std::size_t column = 0; column < out.size(); ++column)
        layout_.unpack(unpacking_, column, out[column]);
}

}  // namespace tideline
