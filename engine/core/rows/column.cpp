#include "core/rows/column.h"

#include <array>

#include "core/rows/block.h"

namespace tideline {
namespace {

/// Whether each row follows the one before, as they do where nearly all pass.
bool is_run(Selection rows) {
    if (rows.empty() || rows.back() - rows.front() != rows.size() - 1) return false;
    std::uint32_t strays = 0;
    for (std::uint32_t expected = rows.front(); const std::uint32_t row : rows) strays |= row ^ expected++;
    return strays == 0;
}

}  // namespace

void Column::push_nulls(std::size_t count) {
    if (count == 0) return;
    nulls_.resize(size(), 0);
    words_.resize(size() + count, static_cast<Word>(bytes_.size()));
    nulls_.resize(size(), 1);
}

void Column::push(Datum datum) {
    if (datum.null) {
        push_null();
    } else if (physical_ == Physical::Word) {
        push_word(datum.word);
    } else {
        push_bytes(datum.bytes);
    }
}

char* Column::extend_bytes(std::span<const Word> sizes) {
    Word* ends = words_.extend(sizes.size());
    auto end = static_cast<Word>(bytes_.size());
    for (const Word size : sizes) *ends++ = end += size;
    return bytes_.extend(end - bytes_.size());
}

void Column::set_null(std::size_t row) {
    if (row >= nulls_.size()) nulls_.resize(row + 1, 0);
    nulls_[row] = 1;
    if (physical_ == Physical::Word) words_[row] = 0;
}

void Column::append(const Column& source) {
    if (source.may_have_nulls()) {
        nulls_.resize(size(), 0);
        nulls_.append(source.nulls_);
    }
    append_run(source, 0, source.size());
}

/// The caller marks the NULLs among them.
void Column::append_run(const Column& source, std::size_t first, std::size_t count) {
    const std::span words(source.words() + first, count);
    if (physical_ == Physical::Word || count == 0) return words_.append(words);
    const Word start = first == 0 ? 0 : source.word(first - 1);
    std::ranges::transform(words, words_.extend(count),
                           [shift = std::ssize(bytes_) - start](Word end) { return end + shift; });
    bytes_.append({source.bytes_.data() + start, source.bytes_.data() + words.back()});
}

void Column::append(const Column& source, Selection rows) {
    const std::size_t start = size();
    if (is_run(rows)) {
        append_run(source, rows.front(), rows.size());
    } else if (physical_ == Physical::Word) {
        Word* words = words_.extend(rows.size());
        const Word* from = source.words();
        for (std::size_t i = 0; i < rows.size(); ++i) words[i] = from[rows[i]];
    } else {
        append_bytes(source, rows);
    }
    if (!source.may_have_nulls()) return;
    for (std::size_t i = 0; i < rows.size(); ++i) {
        if (source.is_null(rows[i])) set_null(start + i);
    }
}

void Column::append_bytes(const Column& source, Selection rows) {
    Word* ends = words_.extend(rows.size());
    std::size_t end = bytes_.size();
    for (std::size_t i = 0; i < rows.size(); ++i)
        ends[i] = static_cast<Word>(end += source.bytes(rows[i]).size());
    char* out = bytes_.extend(end - bytes_.size());
    for (const auto row : rows) out = copy_bytes(source.bytes(row), out);
}

void Column::mark_differences(Selection rows, const Column& other, Selection other_rows,
                              bool* differs) const {
    const auto mark = [&](auto are_equal) {
        for (std::size_t i = 0; i < rows.size(); ++i)
            differs[i] = differs[i] || !are_equal(rows[i], other_rows[i]);
    };
    if (physical_ == Physical::Word) {
        mark([&](std::uint32_t a, std::uint32_t b) { return word(a) == other.word(b); });
    } else {
        mark([&](std::uint32_t a, std::uint32_t b) { return equal_bytes(bytes(a), other.bytes(b)); });
    }
    if (may_have_nulls() || other.may_have_nulls())
        mark([&](std::uint32_t a, std::uint32_t b) { return is_null(a) == other.is_null(b); });
}

void Column::truncate(std::size_t size) {
    words_.resize(size);
    nulls_.resize(std::min(size, nulls_.size()));
    if (physical_ == Physical::Bytes) bytes_.resize(size == 0 ? 0 : words_.back());
}

/// Numerics, intervals and the like have one size, so their columns share a list of where each ends.
void Column::seal() {
    constexpr std::size_t kWidest = 16;
    static auto even_ends = [] {
        std::array<std::array<Word, kBlockRows>, kWidest + 1> all{};
        for (std::size_t width = 0; width <= kWidest; ++width) {
            for (std::size_t row = 0; row < kBlockRows; ++row)
                all[width][row] = static_cast<Word>((row + 1) * width);
        }
        return all;
    }();
    if (physical_ == Physical::Bytes && size() > 0 && size() <= kBlockRows && bytes(0).size() <= kWidest) {
        const std::span ends = std::span(even_ends[bytes(0).size()]).first(size());
        if (std::ranges::equal(ends, words_)) words_ = Buffer<Word>::borrowing(ends);
    }
    words_.shrink();
    bytes_.shrink();
    nulls_.shrink();
}

std::vector<Column> make_columns(std::span<const Type> types) {
    std::vector<Column> columns;
    columns.reserve(types.size());
    for (const Type& type : types) columns.emplace_back(type.physical());
    return columns;
}

}  // namespace tideline
