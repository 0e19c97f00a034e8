// The hash table that all keyed state lives in: packed rows, each with a little state beside it.
#pragma once

#include "core/rows/packed_rows.h"
#include "core/rows/tail_pool.h"

namespace tideline {

/// Names a stored row until it is erased. Slots are dense, and erased ones are used again.
using Slot = std::uint32_t;
inline constexpr Slot kNoSlot = ~Slot{0};

/// Rows are probed a chunk at a time, so that their cache misses overlap.
class RowSet {
public:
    RowSet(std::span<const Type> types, std::size_t state_bytes);

    const RowLayout& layout() const { return layout_; }
    std::size_t size() const { return live_.size() - vacant_.size(); }
    /// Every slot in use is below this.
    Slot slot_limit() const { return static_cast<Slot>(live_.size()); }
    bool is_live(Slot slot) const { return live_[slot]; }
    std::size_t memory() const;

    /// Valid until the next row is added.
    PackedRow row(Slot slot) const { return records_.data() + slot * stride_; }
    Datum datum(Slot slot, std::size_t column) const { return layout_.datum(row(slot), column); }

    /// Gives each row's slot, or kNoSlot.
    void find(const PackedRows& rows, Buffer<Slot>& slots) const;
    /// Gives each row's slot, first adding those that are missing, with their state zeroed.
    void intern(const PackedRows& rows, Buffer<Slot>& slots);
    void erase(Slot slot);
    void clear();

    /// Appends the leading columns of the rows to `out`.
    void unpack(std::span<const Slot> slots, std::span<Column> out) const;

protected:
    void* state(Slot slot) { return records_.data() + slot * stride_ + layout_.words(); }
    const void* state(Slot slot) const { return row(slot) + layout_.words(); }

private:
    struct Bucket {
        std::uint32_t hash;
        Slot slot;
    };

    std::size_t wrap(std::size_t position) const { return position & (buckets_.size() - 1); }
    void guess_slots(const PackedRows& rows, Buffer<Slot>& slots) const;
    template <class Equal>
    std::size_t probe(PackedRow wanted, std::uint32_t hash, Equal equal) const;
    Slot store(PackedRow added);
    void reserve(std::size_t rows);

    RowLayout layout_;
    std::size_t stride_;
    Buffer<Bucket> buckets_;  ///< Linear probing, in a power of two of them.
    Buffer<Word> records_;
    Buffer<bool> live_;
    Buffer<Slot> vacant_;
    TailPool tails_;
    mutable Buffer<PackedRow> unpacking_;
};

/// `State` is plain data, whose initial value is all zeros.
template <class State>
class RowTable : public RowSet {
    static_assert(std::is_trivially_copyable_v<State> && alignof(State) <= alignof(Word));

public:
    /// With more `state_bytes` than it has, each state can run on past its end.
    explicit RowTable(std::span<const Type> types, std::size_t state_bytes = sizeof(State))
        : RowSet(types, state_bytes) {}

    State& operator[](Slot slot) { return *static_cast<State*>(state(slot)); }
    const State& operator[](Slot slot) const { return *static_cast<const State*>(state(slot)); }
};

}  // namespace tideline
