#include "core/rows/row_sort.h"

#include <array>

#include "core/values/numbers/floating.h"
#include "core/values/numbers/short_numeric.h"

namespace tideline {
namespace {

using Digit = std::uint64_t;

/// Fewer rows than this are quicker to compare.
constexpr std::size_t kFewRows = 6;
/// A digit of text has this many bytes, and then how many of them there were.
constexpr std::size_t kBytesPerDigit = 7;
/// Rows that agree for longer are compared, which also bounds the recursion.
constexpr std::size_t kLongestPrefix = 32 * kBytesPerDigit;

struct Ranked {
    Digit digit;
    Slot slot;
};

Digit digit_of_word(Word word) {
    return static_cast<Digit>(word) ^ (Digit{1} << 63);
}

Digit digit_of_bytes(std::string_view bytes, std::size_t offset) {
    const std::string_view part = bytes.substr(offset, kBytesPerDigit);
    Digit digit = 0;
    if (bytes.size() >= offset + sizeof digit) {
        digit = __builtin_bswap64(load_bytes<Digit>(bytes, offset)) & ~Digit{0xff};
    } else {
        for (std::size_t i = 0; i < part.size(); ++i)
            digit |= Digit{static_cast<unsigned char>(part[i])} << (56 - 8 * i);
    }
    return digit | part.size();
}

/// In-place radix sort, on the eight highest bits in which the digits differ, and so on down.
void sort_digits(std::span<Ranked> ranked) {
    constexpr std::size_t kBuckets = 256;
    if (ranked.size() < kBuckets) return static_cast<void>(std::ranges::sort(ranked, {}, &Ranked::digit));
    Digit differing = 0;
    for (const Ranked& each : ranked) differing |= each.digit ^ ranked.front().digit;
    if (differing == 0) return;
    const int shift = std::max(static_cast<int>(std::bit_width(differing)), 8) - 8;
    const auto bucket_of = [shift](const Ranked& each) { return (each.digit >> shift) % kBuckets; };

    std::array<std::size_t, kBuckets> next{};
    std::array<std::size_t, kBuckets> ends{};
    for (const Ranked& each : ranked) ++ends[bucket_of(each)];
    for (std::size_t bucket = 1; bucket < kBuckets; ++bucket) ends[bucket] += next[bucket] = ends[bucket - 1];
    for (std::size_t bucket = 0, start = 0; bucket < kBuckets; start = ends[bucket++]) {
        while (next[bucket] < ends[bucket]) {
            // Each swap puts one in its bucket. None waits for the one before, so their cache misses overlap.
            for (std::size_t place = next[bucket]; place < ends[bucket]; ++place)
                std::swap(ranked[place], ranked[next[bucket_of(ranked[place])]++]);
        }
        if (shift > 0) sort_digits(ranked.subspan(start, ends[bucket] - start));
    }
}

class RowSorter {
public:
    RowSorter(const RowSet& rows, const RowOrder& order) : rows_(rows), order_(order) {}

    /// The rows agree in the keys before `key`, and in the first `offset` bytes of that one.
    void sort(std::span<Ranked> ranked, std::size_t key, std::size_t offset) const {
        if (ranked.size() < kFewRows || key == order_.keys().size() || offset > kLongestPrefix)
            return compare(ranked);
        const SortKey& by = order_.keys()[key];
        if (offset == 0) {
            const std::span<Ranked> others = std::ranges::partition(ranked, [&](const Ranked& each) {
                return RowLayout::is_null(rows_.row(each.slot), by.column) == by.nulls_first;
            });
            const std::span<Ranked> first(ranked.begin(), others.begin());
            sort(by.nulls_first ? first : others, key + 1, 0);
            ranked = by.nulls_first ? others : first;
        }
        if (!normalise(ranked, by, offset)) return compare(ranked);
        sort_digits(ranked);
        const bool is_text = is_bytewise(order_.types()[by.column]);
        for (auto run = ranked.begin(); run != ranked.end();) {
            const Digit digit = run->digit;
            const auto end =
                std::find_if(run, ranked.end(), [digit](const Ranked& each) { return each.digit != digit; });
            const bool goes_on = is_text && ((by.descending ? ~digit : digit) & 0xff) == kBytesPerDigit;
            if (end - run > 1)
                sort({run, end}, goes_on ? key : key + 1, goes_on ? offset + kBytesPerDigit : 0);
            run = end;
        }
    }

private:
    static bool is_bytewise(const Type& type) {
        return (type.is(TypeId::Text) || type.is(TypeId::Varchar)) && type.collation == nullptr;
    }

    void compare(std::span<Ranked> ranked) const {
        std::ranges::sort(
            ranked, [&](Slot a, Slot b) { return order_.less(rows_.row(a), rows_.row(b)); }, &Ranked::slot);
    }

    template <class DigitOf>
    void fill(std::span<Ranked> ranked, const SortKey& by, DigitOf digit_of) const {
        const Digit flip = by.descending ? ~Digit{0} : 0;
        for (Ranked& each : ranked) each.digit = digit_of(rows_.datum(each.slot, by.column)) ^ flip;
    }

    /// False if these values have no digits that are equal just when they are.
    bool normalise(std::span<Ranked> ranked, const SortKey& by, std::size_t offset) const {
        const Type& type = order_.types()[by.column];
        if (type.is_integer() || type.has_date() || type.is(TypeId::Boolean)) {
            fill(ranked, by, [](Datum value) { return digit_of_word(value.word); });
        } else if (type.is_float()) {
            fill(ranked, by, [](Datum value) { return digit_of_word(float_rank(value.word)); });
        } else if (is_bytewise(type)) {
            fill(ranked, by, [offset](Datum value) { return digit_of_bytes(value.bytes, offset); });
        } else {
            return type.is(TypeId::Numeric) && normalise_numerics(ranked, by);
        }
        return true;
    }

    /// Short ones of one scale, as a column with a declared scale has, are in the order of their
    /// coefficients.
    bool normalise_numerics(std::span<Ranked> ranked, const SortKey& by) const {
        std::optional<std::uint16_t> scale;
        bool are_alike = true;
        fill(ranked, by, [&](Datum value) {
            are_alike = are_alike && ShortNumeric::is_encoded_by(value.bytes);
            if (!are_alike) return Digit{0};
            const ShortNumeric number(value.bytes);
            are_alike = number.scale == scale.value_or(number.scale);
            scale = number.scale;
            return digit_of_word(number.coefficient);
        });
        return are_alike;
    }

    const RowSet& rows_;
    const RowOrder& order_;
};

}  // namespace

void sort_rows(std::span<Slot> slots, const RowSet& rows, const RowOrder& order) {
    if (slots.size() < kFewRows) {
        std::ranges::sort(slots, [&](Slot a, Slot b) { return order.less(rows.row(a), rows.row(b)); });
        return;
    }
    Buffer<Ranked> ranked;
    Ranked* next = ranked.extend(slots.size());
    for (const Slot slot : slots) *next++ = {0, slot};
    RowSorter(rows, order).sort(ranked, 0, 0);
    std::ranges::transform(ranked, slots.begin(), &Ranked::slot);
}

}  // namespace tideline
