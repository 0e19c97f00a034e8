#include "compute/factored_rows.h"

namespace tideline::compute {
namespace {

/// Up to this many entries, a group is searched so quickly that it may be full.
constexpr std::uint32_t kSmallGroup = 8;
/// What the heap keeps beside each piece, on average.
constexpr std::size_t kHeapOverhead = 16;

std::uint32_t home_of(Slot rest, std::uint32_t bits) {
    return static_cast<std::uint32_t>(std::uint64_t{rest * 0x9e3779b1U} << bits >> 32);
}

bool repeats_one_value(const Column* column) {
    if (column->may_have_nulls()) return false;
    const std::span words(column->words(), column->size());
    if (column->physical() == Physical::Word)
        return std::ranges::equal(words.subspan(1), words.first(words.size() - 1));
    for (std::size_t row = 1; row < column->size(); ++row) {
        if (!equal_bytes(column->bytes(row), column->bytes(0))) return false;
    }
    return true;
}

}  // namespace

/// Its fields have no padding between them, and a vacant one is all zeros.
class FactoredRows::Entry {
public:
    static constexpr std::size_t bytes_with(std::size_t totals) { return kTotals + totals * sizeof(Int128); }

    explicit Entry(char* bytes) : bytes_(bytes) {}

    char* bytes() const { return bytes_; }
    bool is_vacant() const { return rest() == kNoSlot; }
    Slot rest() const { return ~load<Slot>(0); }
    Diff count() const { return load<Diff>(kCount); }
    Int128 total(std::size_t index) const { return load<Int128>(bytes_with(index)); }

    void set_rest(Slot rest) { store(0, ~rest); }
    Diff add_to_count(Diff diff) { return store(kCount, count() + diff); }
    Int128 add_to_total(std::size_t index, Int128 amount) {
        return store(bytes_with(index), total(index) + amount);
    }

private:
    static constexpr std::size_t kCount = sizeof(Slot);
    static constexpr std::size_t kTotals = kCount + sizeof(Diff);

    template <class Field>
    Field load(std::size_t offset) const {
        Field value;
        std::memcpy(&value, bytes_ + offset, sizeof value);
        return value;
    }

    template <class Field>
    Field store(std::size_t offset, Field value) {
        std::memcpy(bytes_ + offset, &value, sizeof value);
        return value;
    }

    char* bytes_;
};

void JoinKeys::erase_if_unused(Slot key) {
    if (is_live(key) && std::ranges::all_of(std::span(&(*this)[key], bytes_), std::logical_not())) erase(key);
}

std::size_t FactoredRows::group_bytes(std::size_t totals) {
    return (offsetof(Group, spilled) + Entry::bytes_with(totals) + sizeof(Word) - 1) / sizeof(Word) *
           sizeof(Word);
}

FactoredRows::FactoredRows(JoinKeys& keys, std::span<const Type> rest, std::size_t totals)
    : keys_(keys),
      offset_(keys.allot(group_bytes(totals))),
      totals_(totals),
      entry_bytes_(Entry::bytes_with(totals)),
      rests_(rest),
      packed_rests_(rest) {}

FactoredRows::~FactoredRows() {
    for (Slot key = 0; spilled_bytes_ > 0 && key < keys_.slot_limit(); ++key) {
        if (group_of(key).bits > 0) std::free(group_of(key).spilled);
    }
}

inline FactoredRows::Entry FactoredRows::entry(Group& group, std::uint32_t position) const {
    return Entry(group.bits == 0 ? reinterpret_cast<char*>(&group.spilled)
                                 : group.spilled + position * entry_bytes_);
}

/// The position of the rest's entry, or the vacant one where it belongs. In a full group it may be neither.
inline std::uint32_t FactoredRows::probe(Group& group, Slot rest) const {
    const std::uint32_t last = group.capacity() - 1;
    std::uint32_t position = home_of(rest, group.bits);
    for (std::uint32_t step = 0; step < last; ++step, position = (position + 1) & last) {
        const Slot found = entry(group, position).rest();
        if (found == rest || found == kNoSlot) break;
    }
    return position;
}

inline FactoredRows::Entry FactoredRows::find_or_add(Group& group, Slot rest) {
    Entry found = entry(group, probe(group, rest));
    if (found.rest() == rest) return found;
    const std::uint32_t capacity = group.capacity();
    if (group.size == (capacity <= kSmallGroup ? capacity : capacity / 8 * 7)) {
        resize(group, group.bits + 1);
        found = entry(group, probe(group, rest));
    }
    found.set_rest(rest);
    ++group.size;
    ++rests_[rest];
    return found;
}

/// Later entries move back, as in a `RowSet`.
void FactoredRows::erase(Group& group, Entry erased) {
    --rests_[erased.rest()];
    --group.size;
    erased.set_rest(kNoSlot);
    if (group.bits == 0) return;
    const std::uint32_t last = group.capacity() - 1;
    auto hole = static_cast<std::uint32_t>((erased.bytes() - group.spilled) / entry_bytes_);
    for (std::uint32_t next = (hole + 1) & last; !entry(group, next).is_vacant(); next = (next + 1) & last) {
        const Entry later = entry(group, next);
        if (((next - home_of(later.rest(), group.bits)) & last) < ((next - hole) & last)) continue;
        std::swap_ranges(later.bytes(), later.bytes() + entry_bytes_, entry(group, hole).bytes());
        hole = next;
    }
    if (group.size <= group.capacity() / 8) resize(group, std::bit_width(group.size));
}

/// Only an empty group goes back into its key's record.
void FactoredRows::resize(Group& group, std::uint32_t bits) {
    const auto heap_bytes = [&](const Group& of) {
        return of.bits == 0 ? 0 : of.capacity() * entry_bytes_ + kHeapOverhead;
    };
    Group resized{group.size, bits, nullptr};
    if (bits > 0) {
        resized.spilled = static_cast<char*>(reallocate(nullptr, resized.capacity() * entry_bytes_));
        std::memset(resized.spilled, 0, resized.capacity() * entry_bytes_);
    }
    for (std::uint32_t position = 0; position < group.capacity(); ++position) {
        const Entry moved = entry(group, position);
        if (!moved.is_vacant())
            std::memcpy(entry(resized, probe(resized, moved.rest())).bytes(), moved.bytes(), entry_bytes_);
    }
    if (group.bits > 0) {
        std::free(group.spilled);
    } else {
        std::memset(entry(group, 0).bytes(), 0, entry_bytes_);
    }
    spilled_bytes_ += heap_bytes(resized) - heap_bytes(group);
    group = resized;
}

void FactoredRows::update(std::span<const Slot> keys, ColumnRefs rests, std::span<const Diff> diffs,
                          std::span<const Buffer<Word>> amounts) {
    // A side that has only its key and what is summed has one rest.
    const bool is_one_rest = !diffs.empty() && std::ranges::all_of(rests, repeats_one_value);
    packed_rests_.pack(rests, is_one_rest ? 1 : diffs.size());
    rests_.intern(packed_rests_, rest_slots_);
    if (is_one_rest) rest_slots_.resize(diffs.size(), rest_slots_[0]);
    for (std::size_t i = 0; spilled_bytes_ > 0 && i < diffs.size(); ++i) {
        Group& group = group_of(keys[i]);
        __builtin_prefetch(entry(group, home_of(rest_slots_[i], group.bits)).bytes(), 1);
    }
    emptied_.clear();
    for (std::uint32_t i = 0; i < diffs.size(); ++i) {
        Group& group = group_of(keys[i]);
        Entry changed = find_or_add(group, rest_slots_[i]);
        // Within a time, a count can pass through zero while its totals do not.
        Int128 left = changed.add_to_count(diffs[i]);
        for (std::size_t c = 0; c < totals_; ++c)
            left |= changed.add_to_total(c, Int128{amounts[c][i]} * diffs[i]);
        if (left != 0) continue;
        erase(group, changed);
        emptied_.push_back(i);
    }
    for (const std::uint32_t i : emptied_) {
        keys_.erase_if_unused(keys[i]);
        if (rests_.is_live(rest_slots_[i]) && rests_[rest_slots_[i]] == 0) rests_.erase(rest_slots_[i]);
    }
}

void FactoredRows::start_reading(std::span<const Slot> keys) {
    reading_ = keys;
    next_key_ = next_position_ = 0;
    for (std::size_t i = 0; spilled_bytes_ > 0 && i < keys.size(); ++i) {
        if (keys[i] != kNoSlot) __builtin_prefetch(entry(group_of(keys[i]), 0).bytes());
    }
}

void FactoredRows::read(Buffer<std::uint32_t>& places, Buffer<Match>& matches, Buffer<Int128>& totals) {
    if (next_key_ == reading_.size()) return;
    std::uint32_t* place = places.extend(kBlockRows);
    Match* match = matches.extend(kBlockRows);
    Int128* total = totals.extend(kBlockRows * totals_);
    const Match* const end = matches.end();
    const auto take = [&, count = totals_](std::uint32_t key, Entry found) {
        if (found.is_vacant()) return;
        __builtin_prefetch(rests_.row(found.rest()));
        *place++ = key;
        *match++ = {found.rest(), found.count()};
        for (std::size_t c = 0; c < count; ++c) *total++ = found.total(c);
    };
    std::uint32_t key = next_key_;
    for (; key < reading_.size() && match != end; ++key) {
        if (reading_[key] == kNoSlot) continue;
        Group& group = group_of(reading_[key]);
        if (group.bits == 0) {
            take(key, entry(group, 0));
            continue;
        }
        std::uint32_t position = std::exchange(next_position_, 0);
        while (position < group.capacity() && match != end) take(key, entry(group, position++));
        if (position == group.capacity()) continue;
        next_position_ = position;
        break;
    }
    next_key_ = key;
    places.resize(place - places.begin());
    matches.resize(match - matches.begin());
    totals.resize(total - totals.begin());
}

}  // namespace tideline::compute
