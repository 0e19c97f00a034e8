// A run of values of one type, with a null mask.
#pragma once

#include <span>
#include <string_view>

#include "core/buffer.h"
#include "core/short_bytes.h"
#include "core/type.h"
#include "core/value.h"

namespace tideline {

/// Positions of rows within a column.
using Selection = std::span<const std::uint32_t>;

/// A NULL's word is zero and its bytes are empty, so equal rows pack to equal bits.
class Column {
public:
    explicit Column(Physical physical = Physical::Word) : physical_(physical) {}

    Physical physical() const { return physical_; }
    std::size_t size() const { return words_.size(); }
    std::size_t memory() const { return words_.memory() + bytes_.memory() + nulls_.memory(); }

    /// False promises that there are none, so that loops can skip the mask.
    bool may_have_nulls() const { return !nulls_.empty(); }
    bool is_null(std::size_t row) const { return row < nulls_.size() && nulls_[row] != 0; }

    const Word* words() const { return words_.data(); }
    Word* words() { return words_.data(); }
    Word word(std::size_t row) const { return words_[row]; }
    std::string_view bytes(std::size_t row) const {
        const Word start = row == 0 ? 0 : words_[row - 1];
        return {bytes_.data() + start, static_cast<std::size_t>(words_[row] - start)};
    }
    Datum datum(std::size_t row) const {
        if (is_null(row)) return {};
        return physical_ == Physical::Word ? Datum::of(word(row)) : Datum::of(bytes(row));
    }

    void push_word(Word word) { words_.push_back(word); }
    void push_bytes(std::string_view bytes) { copy_bytes(bytes, extend_bytes(bytes.size())); }
    void push_nulls(std::size_t count);
    void push_null() { push_nulls(1); }
    void push(Datum datum);

    /// Adds `count` words for the caller to fill.
    Word* extend_words(std::size_t count) { return words_.extend(count); }
    /// Adds one value of `size` bytes for the caller to fill.
    char* extend_bytes(std::size_t size) {
        words_.push_back(static_cast<Word>(bytes_.size() + size));
        return bytes_.extend(size);
    }
    /// Adds values of these sizes for the caller to fill, end to end.
    char* extend_bytes(std::span<const Word> sizes);
    /// All its values, end to end.
    std::string_view all_bytes() const { return {bytes_.data(), bytes_.size()}; }
    /// Makes a value NULL after the fact. In a column of bytes it must be empty already.
    void set_null(std::size_t row);

    void append(const Column& source);
    void append(const Column& source, Selection rows);

    /// Sets `differs[i]` where this column's `rows[i]` is not the other's `other_rows[i]`, bit for bit.
    void mark_differences(Selection rows, const Column& other, Selection other_rows, bool* differs) const;

    void truncate(std::size_t size);
    /// Makes room for about as much as the other holds.
    void reserve_like(const Column& other) {
        words_.reserve(other.size());
        bytes_.reserve(other.bytes_.size() + other.bytes_.size() / 16);
    }
    /// Gives back the memory that it does not need. Nothing may change it afterwards.
    void seal();
    /// Keeps the memory, for reuse.
    void clear() {
        words_.clear();
        bytes_.clear();
        nulls_.clear();
    }

private:
    void append_run(const Column& source, std::size_t first, std::size_t count);
    void append_bytes(const Column& source, Selection rows);

    Physical physical_;
    Buffer<Word> words_;  ///< The values; or, in a column of bytes, where each one ends.
    Buffer<char> bytes_;
    Buffer<std::uint8_t> nulls_;  ///< Stops at the last NULL.
};

std::vector<Column> make_columns(std::span<const Type> types);

}  // namespace tideline
