#include "core/rows/consolidator.h"

#include <numeric>

#include "core/error.h"
#include "core/rows/row_sort.h"

namespace tideline {
namespace {

/// As bits, these fit the second-level cache.
constexpr std::size_t kMostSketches = std::size_t{1} << 21;
constexpr std::size_t kSketchesPerRetraction = 64;

}  // namespace

void Consolidator::add(Chunk chunk, Diff sign) {
    packed_.pack(chunk.columns, chunk.size());
    counts_.intern(packed_, slots_);
    for (std::size_t i = 0; i < chunk.size(); ++i) counts_[slots_[i]] += sign * chunk.diffs[i];
}

void Consolidator::sort(const RowOrder& order) {
    sorted_.resize(counts_.slot_limit());
    std::iota(sorted_.begin(), sorted_.end(), 0);
    sort_rows(sorted_, counts_, order);
}

bool Consolidator::drain(Block& out) {
    out.clear();
    slots_.clear();
    for (; drained_ < counts_.slot_limit() && !out.full(); ++drained_) {
        const Slot slot = sorted_.empty() ? drained_ : sorted_[drained_];
        if (counts_[slot] == 0) continue;
        slots_.push_back(slot);
        out.diffs().push_back(counts_[slot]);
    }
    counts_.unpack(slots_, out.columns());
    if (drained_ == counts_.slot_limit()) {
        counts_.clear();
        sorted_ = {};
        drained_ = 0;
    }
    return !out.empty();
}

bool has_retractions(std::span<const Diff> diffs) {
    return std::reduce(diffs.begin(), diffs.end(), Diff{0}, std::bit_or()) < 0;
}

/// A rough hash of each row, made a column at a time. Of a run of bytes it takes in only the ends.
void RetractionFilter::sketch(Chunk chunk) {
    sketches_.assign(chunk.size(), 0);
    const auto mix_in = [&](auto value_at) {
        std::uint32_t* sketches = sketches_.data();
        for (std::size_t i = 0; i < chunk.size(); ++i)
            sketches[i] = static_cast<std::uint32_t>(
                (sketches[i] ^ static_cast<std::uint64_t>(value_at(i))) * 0x9e3779b97f4a7c15ULL >> 32);
    };
    for (const Column* column : chunk.columns) {
        if (column->physical() == Physical::Word) {
            mix_in([words = column->words()](std::size_t row) { return words[row]; });
            continue;
        }
        mix_in([&](std::size_t row) -> std::uint64_t {
            const std::string_view bytes = column->bytes(row);
            if (bytes.size() >= 8)
                return load_bytes<std::uint64_t>(bytes, 0) +
                       3 * load_bytes<std::uint64_t>(bytes, bytes.size() - 8);
            return bytes.empty() ? 0 : bytes.front() + (bytes.back() << 8) + (bytes.size() << 16);
        });
    }
}

void RetractionFilter::note(Chunk chunk) {
    if (!has_retractions(chunk.diffs)) return;
    rows_.clear();
    for (std::uint32_t i = 0; i < chunk.size(); ++i) {
        if (chunk.diffs[i] < 0) rows_.push_back(i);
    }
    scratch_.clear();
    scratch_.append(chunk, rows_);
    packed_.pack(scratch_.chunk().columns, scratch_.size());
    owed_.intern(packed_, slots_);
    for (std::size_t i = 0; i < scratch_.size(); ++i) owed_[slots_[i]] -= scratch_.diffs()[i];
}

void RetractionFilter::sketch_retractions() {
    suspected_.resize(std::min(std::bit_ceil(owed_.size() * kSketchesPerRetraction), kMostSketches));
    for (Slot first = 0; first < owed_.slot_limit(); first += kBlockRows) {
        slots_.resize(std::min<std::size_t>(kBlockRows, owed_.slot_limit() - first));
        std::iota(slots_.begin(), slots_.end(), first);
        scratch_.clear();
        owed_.unpack(slots_, scratch_.columns());
        scratch_.diffs().resize(slots_.size(), 0);
        sketch(scratch_.chunk());
        for (const std::uint32_t each : sketches_) suspected_[each & (suspected_.size() - 1)] = true;
    }
}

/// Leaves their places in `rows_`, and what each matches in `slots_`.
void RetractionFilter::find_suspects(Chunk chunk) {
    sketch(chunk);
    rows_.resize(chunk.size());
    std::size_t count = 0;
    const std::size_t mask = suspected_.size() - 1;
    for (std::uint32_t i = 0; i < chunk.size(); ++i) {
        rows_[count] = i;
        count += suspected_[sketches_[i] & mask] ? 1 : 0;
    }
    rows_.resize(count);
    if (count < chunk.size()) {
        scratch_.clear();
        scratch_.append(chunk, rows_);
        chunk = scratch_.chunk();
    }
    packed_.pack(chunk.columns, count);
    owed_.find(packed_, slots_);
}

Chunk RetractionFilter::filter(Chunk chunk) {
    if (owed_.size() == 0) return chunk;
    if (suspected_.empty()) sketch_retractions();
    find_suspects(chunk);
    diffs_.clear();
    for (std::size_t i = 0; i < rows_.size(); ++i) {
        const Diff copies = chunk.diffs[rows_[i]];
        if (slots_[i] == kNoSlot || (copies > 0 && owed_[slots_[i]] == 0)) continue;
        if (diffs_.empty()) diffs_.append(chunk.diffs);
        const Diff cancelled = std::clamp<Diff>(copies, 0, owed_[slots_[i]]);
        owed_[slots_[i]] -= cancelled;
        diffs_[rows_[i]] -= cancelled;
    }
    if (diffs_.empty()) return chunk;
    rows_.clear();
    for (std::uint32_t i = 0; i < chunk.size(); ++i) {
        if (diffs_[i] <= 0) continue;
        diffs_[rows_.size()] = diffs_[i];
        rows_.push_back(i);
    }
    diffs_.resize(rows_.size());
    scratch_.clear();
    scratch_.append(chunk, rows_);
    scratch_.diffs().swap(diffs_);
    return scratch_.chunk();
}

Blocks consolidate(std::span<const Type> types, const Blocks& added, const Blocks& removed) {
    Consolidator rows(types);
    for (const BlockPtr& block : added) rows.add(block->chunk());
    for (const BlockPtr& block : removed) rows.add(block->chunk(), -1);
    Blocks net;
    for (Block block(types); rows.drain(block);) net.push_back(std::make_shared<Block>(block));
    return net;
}

Diff multiply_diffs(Diff a, Diff b) {
    // Well short of the type's range, so that the sums that operators go on to take fit too.
    constexpr Diff kMostCopies = Diff{1} << 52;
    Diff product = 0;
    if (__builtin_mul_overflow(a, b, &product) || product > kMostCopies || product < -kMostCopies) {
        throw Error(sqlstate::kProgramLimitExceeded, "a row has more than {} copies", kMostCopies);
    }
    return product;
}

}  // namespace tideline
