// Rows packed into words, so that hashing or comparing one is a short loop whatever its types.
//
// A packed row is a null mask, then a word for each column, then, if any column holds bytes, a
// pointer to a tail. Such a column's word gives the offset and length of its bytes in the tail.
#pragma once

#include <bit>

#include "core/rows/block.h"

namespace tideline {

using PackedRow = const Word*;

class RowLayout {
public:
    explicit RowLayout(std::span<const Type> types);

    std::size_t width() const { return physical_.size(); }
    Physical physical(std::size_t column) const { return physical_[column]; }
    std::size_t words() const { return compared_words_ + (has_tail() ? 1 : 0); }
    bool has_tail() const { return last_in_tail_ != 0; }

    static bool is_null(PackedRow row, std::size_t column) {
        return (row[column / 64] >> (column % 64) & 1) != 0;
    }
    Word word(PackedRow row, std::size_t column) const { return row[mask_words_ + column]; }
    std::string_view bytes(PackedRow row, std::size_t column) const {
        const auto extent = static_cast<std::uint64_t>(word(row, column));
        return {tail_start(row) + (extent >> 32), static_cast<std::uint32_t>(extent)};
    }
    Datum datum(PackedRow row, std::size_t column) const {
        if (is_null(row, column)) return {};
        return physical_[column] == Physical::Word ? Datum::of(word(row, column))
                                                   : Datum::of(bytes(row, column));
    }

    std::string_view tail(PackedRow row) const {
        const auto extent = static_cast<std::uint64_t>(row[last_in_tail_]);
        return {tail_start(row), (extent >> 32) + static_cast<std::uint32_t>(extent)};
    }
    void set_tail(Word* row, const char* tail) const { row[compared_words_] = std::bit_cast<Word>(tail); }

    std::uint32_t hash(PackedRow row) const;
    bool equal(PackedRow a, PackedRow b) const {
        for (std::size_t i = 0; i < compared_words_; ++i) {
            if (a[i] != b[i]) return false;
        }
        return !has_tail() || equal_bytes(tail(a), tail(b));
    }

    /// Calls `work` with a function that compares two rows. For narrow rows it has no loop.
    template <class Work>
    void with_equality(Work work) const {
        const auto fixed = [&]<std::size_t... Places>(std::index_sequence<Places...>) {
            work([](PackedRow a, PackedRow b) { return ((a[Places] ^ b[Places]) | ...) == 0; });
        };
        if (has_tail() && compared_words_ == 2) {
            return work([](PackedRow a, PackedRow b) {
                const auto bytes = [](PackedRow row) {
                    return std::string_view(std::bit_cast<const char*>(row[2]), row[1]);
                };
                return a[0] == b[0] && equal_bytes(bytes(a), bytes(b));
            });
        }
        switch (has_tail() ? 0 : compared_words_) {
            case 2: return fixed(std::make_index_sequence<2>());
            case 3: return fixed(std::make_index_sequence<3>());
            case 4: return fixed(std::make_index_sequence<4>());
            default: return work([this](PackedRow a, PackedRow b) { return equal(a, b); });
        }
    }

    /// Appends one column of the rows to `out`.
    void unpack(std::span<const PackedRow> rows, std::size_t column, Column& out) const;

private:
    friend class PackedRows;

    const char* tail_start(PackedRow row) const { return std::bit_cast<const char*>(row[compared_words_]); }

    std::vector<Physical> physical_;
    std::size_t mask_words_;
    std::size_t compared_words_;
    std::size_t last_in_tail_ = 0;  ///< The word of the last column of bytes; zero if there is none.
};

/// A chunk's rows, packed and hashed for probing. They may point into the chunk.
class PackedRows {
public:
    explicit PackedRows(std::span<const Type> types) : layout_(types) {}

    void pack(ColumnRefs columns, std::size_t size);
    /// Packs just the `chosen` columns.
    void pack(Chunk chunk, Selection chosen);

    std::size_t size() const { return hashes_.size(); }
    PackedRow row(std::size_t index) const { return words_.data() + index * layout_.words(); }
    std::uint32_t hash(std::size_t index) const { return hashes_[index]; }

private:
    template <std::size_t Width>
    void pack_words(ColumnRefs columns);
    void pack_lone_bytes(const Column& column);
    void pack_tails(ColumnRefs columns);

    RowLayout layout_;
    Buffer<Word> words_;
    Buffer<char> tails_;
    Buffer<std::uint32_t> hashes_;
    Buffer<const Column*> chosen_;
    Buffer<std::size_t> tailed_;  ///< The columns of bytes.
};

/// A hash of each row that packs none. It is not that of a packed row.
void hash_rows(ColumnRefs columns, std::span<std::uint32_t> hashes);

/// The types at the `chosen` positions.
std::vector<Type> choose_types(std::span<const Type> types, Selection chosen);

}  // namespace tideline
