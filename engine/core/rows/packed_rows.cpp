#include "core/rows/packed_rows.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "core/error.h"

namespace tideline {
namespace {

/// Folding the halves of a wide product spreads every input bit over the whole result.
std::uint64_t mix_word(std::uint64_t state, std::uint64_t word) {
    const auto product = static_cast<unsigned __int128>(state ^ word) * 0x9e3779b97f4a7c15ULL;
    return static_cast<std::uint64_t>(product >> 64) ^ static_cast<std::uint64_t>(product);
}

constexpr std::uint64_t kHashSeed = 0x2545f4914f6cdd1dULL;

/// Most strings in keys are so short that two pieces, which may overlap, cover them.
[[gnu::always_inline]] inline std::uint64_t hash_bytes(std::string_view bytes) {
    const auto hash_ends = [&]<class Piece>(Piece) {
        return mix_word(kHashSeed, load_bytes<Piece>(bytes, 0)) ^
               load_bytes<Piece>(bytes, bytes.size() - sizeof(Piece));
    };
    if (bytes.size() > 16 || bytes.size() < 4) return XXH3_64bits(bytes.data(), bytes.size());
    return mix_word(bytes.size() >= 8 ? hash_ends(std::uint64_t{}) : hash_ends(std::uint32_t{}), 0);
}

std::uint32_t fold_hash(std::uint64_t state) {
    return static_cast<std::uint32_t>(state ^ state >> 32);
}

}  // namespace

RowLayout::RowLayout(std::span<const Type> types)
    : mask_words_(types.size() / 64 + 1), compared_words_(mask_words_ + types.size()) {
    for (const Type& type : types) {
        if (type.physical() == Physical::Bytes) last_in_tail_ = mask_words_ + physical_.size();
        physical_.push_back(type.physical());
    }
}

std::uint32_t RowLayout::hash(PackedRow row) const {
    std::uint64_t state = has_tail() ? hash_bytes(tail(row)) : kHashSeed;
    for (std::size_t i = 0; i < compared_words_; ++i) state = mix_word(state, row[i]);
    return fold_hash(state);
}

void RowLayout::unpack(std::span<const PackedRow> rows, std::size_t column, Column& out) const {
    const std::size_t start = out.size();
    Word masks = 0;
    if (physical_[column] == Physical::Word) {
        Word* words = out.extend_words(rows.size());
        const std::size_t place = mask_words_ + column;
        for (const PackedRow row : rows) {
            masks |= row[column / 64];
            *words++ = row[place];
        }
    } else {
        // The tails are anywhere, so all are sent for before any is copied.
        for (const PackedRow row : rows) {
            masks |= row[column / 64];
            __builtin_prefetch(bytes(row, column).data());
        }
        for (const PackedRow row : rows) out.push_bytes(bytes(row, column));
    }
    if ((masks >> (column % 64) & 1) == 0) return;
    for (std::size_t i = 0; i < rows.size(); ++i) {
        if (is_null(rows[i], column)) out.set_null(start + i);
    }
}

void PackedRows::pack(Chunk chunk, Selection chosen) {
    chosen_.clear();
    for (const auto column : chosen) chosen_.push_back(chunk.columns[column]);
    pack(chosen_, chunk.size());
}

/// Packs and hashes in one pass, for rows of words with no NULLs.
template <std::size_t Width>
void PackedRows::pack_words(ColumnRefs columns) {
    std::array<const Word*, Width> values{};
    for (std::size_t c = 0; c < Width; ++c) values[c] = columns[c]->words();
    Word* out = words_.data();
    std::uint32_t* hashes = hashes_.data();
    for (std::size_t i = 0, end = size(); i < end; ++i) {
        std::uint64_t state = mix_word(kHashSeed, *out++ = 0);
        for (std::size_t c = 0; c < Width; ++c) state = mix_word(state, *out++ = values[c][i]);
        hashes[i] = fold_hash(state);
    }
}

/// The same for a lone column of bytes with no NULLs, whose values are tails already.
void PackedRows::pack_lone_bytes(const Column& column) {
    Word* row = words_.data();
    std::uint32_t* hashes = hashes_.data();
    const char* const first = column.all_bytes().begin();
    const Word* ends = column.words();
    Word start = 0;
    for (std::size_t i = 0, end = size(); i < end; ++i, row += 3) {
        const std::string_view bytes(first + start, ends[i] - start);
        row[0] = 0;
        row[1] = ends[i] - start;
        row[2] = std::bit_cast<Word>(first + start);
        start += std::ssize(bytes);
        hashes[i] = fold_hash(mix_word(mix_word(hash_bytes(bytes), 0), bytes.size()));
    }
}

[[gnu::flatten]] void PackedRows::pack(ColumnRefs columns, std::size_t size) {
    const std::size_t stride = layout_.words();
    words_.resize(size * stride);
    hashes_.resize(size);
    const bool has_nulls = std::ranges::any_of(columns, &Column::may_have_nulls);
    if (layout_.has_tail() && !has_nulls && columns.size() == 1) return pack_lone_bytes(*columns.front());
    if (!layout_.has_tail() && !has_nulls) {
        switch (columns.size()) {
            case 1: return pack_words<1>(columns);
            case 2: return pack_words<2>(columns);
            case 3: return pack_words<3>(columns);
            case 4: return pack_words<4>(columns);
            default: break;
        }
    }
    std::ranges::fill(words_, 0);
    for (std::size_t c = 0; c < columns.size(); ++c) {
        const Column& column = *columns[c];
        if (column.physical() == Physical::Word) {
            Word* field = words_.data() + layout_.mask_words_ + c;
            const Word* values = column.words();
            for (std::size_t i = 0; i < size; ++i) field[i * stride] = values[i];
        }
        if (!column.may_have_nulls()) continue;
        for (std::size_t i = 0; i < size; ++i)
            words_[i * stride + c / 64] |= Word{column.is_null(i)} << (c % 64);
    }
    if (layout_.has_tail()) pack_tails(columns);
    for (std::size_t i = 0; i < size; ++i) hashes_[i] = layout_.hash(row(i));
}

void PackedRows::pack_tails(ColumnRefs columns) {
    std::size_t total = 0;
    tailed_.clear();
    for (std::size_t c = 0; c < columns.size() && size() > 0; ++c) {
        if (columns[c]->physical() == Physical::Word) continue;
        tailed_.push_back(c);
        total += columns[c]->word(size() - 1);
    }
    // The values of a lone column of bytes are tails already.
    if (tailed_.size() == 1 && total >> 31 == 0) {
        const Column& column = *columns[tailed_[0]];
        for (std::size_t i = 0, stride = layout_.words(); i < size(); ++i) {
            Word* row = words_.data() + i * stride;
            const std::string_view bytes = column.bytes(i);
            // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): The row holds the size.
            layout_.set_tail(row, bytes.data());
            row[layout_.last_in_tail_] = static_cast<Word>(bytes.size());
        }
        return;
    }
    tails_.resize(total);
    char* end = tails_.data();
    for (std::size_t i = 0, stride = layout_.words(); i < size(); ++i) {
        Word* row = words_.data() + i * stride;
        const char* start = end;
        layout_.set_tail(row, start);
        for (const std::size_t c : tailed_) {
            const std::string_view bytes = columns[c]->bytes(i);
            row[layout_.mask_words_ + c] = (end - start) << 32 | static_cast<Word>(bytes.size());
            end = copy_bytes(bytes, end);
        }
        if ((end - start) >> 31 != 0) throw Error(sqlstate::kProgramLimitExceeded, "a row exceeds 2 GiB");
    }
}

void hash_rows(ColumnRefs columns, std::span<std::uint32_t> hashes) {
    for (std::size_t row = 0; row < hashes.size(); ++row) {
        std::uint64_t state = ~kHashSeed;
        for (const Column* column : columns) {
            const bool is_word = column->physical() == Physical::Word;
            const std::string_view bytes = is_word ? std::string_view() : column->bytes(row);
            state = mix_word(state, is_word ? column->word(row) : XXH3_64bits(bytes.data(), bytes.size()));
        }
        hashes[row] = fold_hash(mix_word(state, 0));
    }
}

std::vector<Type> choose_types(std::span<const Type> types, Selection chosen) {
    std::vector<Type> result;
    result.reserve(chosen.size());
    for (const auto index : chosen) result.push_back(types[index]);
    return result;
}

}  // namespace tideline
