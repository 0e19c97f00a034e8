// A join's own rows, by key, with nothing stored twice.
//
// A row is its key and its rest, and each distinct one of those is stored once. So a string with few values
// takes four bytes a row. Each key has a group, which is a small hash table of entries in one piece of
// memory. An entry names a rest and counts its copies.
#pragma once

#include "compute/arrangement.h"
#include "core/values/numbers/integer.h"

namespace tideline::compute {

/// The keys of both sides of a join, so that one probe finds a key's group on either. A record has the groups
/// side by side, and a key leaves once they are all zeros.
class JoinKeys : public RowTable<char> {
public:
    JoinKeys(std::span<const Type> types, std::size_t bytes) : RowTable(types, bytes), bytes_(bytes) {}

    /// Gives the place of so many more of each record's bytes.
    std::size_t allot(std::size_t bytes) { return std::exchange(allotted_, allotted_ + bytes); }
    void erase_if_unused(Slot key);

private:
    std::size_t bytes_;
    std::size_t allotted_ = 0;
};

class FactoredRows {
public:
    /// What it needs in each key's record.
    static std::size_t group_bytes(std::size_t totals);

    /// Each entry also keeps so many totals, of amounts that come with its rows.
    FactoredRows(JoinKeys& keys, std::span<const Type> rest, std::size_t totals);
    FactoredRows(const FactoredRows&) = delete;
    FactoredRows& operator=(const FactoredRows&) = delete;
    ~FactoredRows();

    /// The `keys` are each row's slot. There is a run of `amounts` for each total.
    void update(std::span<const Slot> keys, ColumnRefs rests, std::span<const Diff> diffs,
                std::span<const Buffer<Word>> amounts);

    /// These slots, or kNoSlot, must last with no update until `read` has given all their entries.
    void start_reading(std::span<const Slot> keys);
    /// Appends about a block of entries: each one's key's place, its rest and its count, and its totals.
    void read(Buffer<std::uint32_t>& places, Buffer<Match>& matches, Buffer<Int128>& totals);

    const RowSet& rests() const { return rests_; }
    std::size_t memory() const { return rests_.memory() + spilled_bytes_; }

private:
    class Entry;
    /// Its first entry lies over `spilled` and beyond, while it has room for just one.
    struct Group {
        std::uint32_t capacity() const { return std::uint32_t{1} << bits; }

        std::uint32_t size;
        std::uint32_t bits;
        char* spilled;
    };

    Group& group_of(Slot key) const { return *reinterpret_cast<Group*>(&keys_[key] + offset_); }
    Entry entry(Group& group, std::uint32_t position) const;
    std::uint32_t probe(Group& group, Slot rest) const;
    Entry find_or_add(Group& group, Slot rest);
    void erase(Group& group, Entry erased);
    void resize(Group& group, std::uint32_t bits);

    JoinKeys& keys_;
    std::size_t offset_;
    std::size_t totals_;
    std::size_t entry_bytes_;
    RowTable<std::uint32_t> rests_;  ///< With the number of entries that name each.
    std::size_t spilled_bytes_ = 0;

    PackedRows packed_rests_;
    Buffer<Slot> rest_slots_;
    Buffer<std::uint32_t> emptied_;  ///< The rows of an update that left no entry.

    // The reading in progress
    std::span<const Slot> reading_;
    std::uint32_t next_key_ = 0;
    std::uint32_t next_position_ = 0;
};

}  // namespace tideline::compute
