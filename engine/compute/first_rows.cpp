#include "compute/first_rows.h"

#include <numeric>

#include "core/error.h"

namespace tideline::compute {

std::optional<FirstRows> FirstRows::of(const plan::TopK& top, const OperatorContext& context) {
    constexpr Diff kMostRows = 1'000'000;
    if (!context.gets_only_insertions || !top.key.empty() || context.input.empty() ||
        top.limit.value_or(0) == 0 || *top.limit > kMostRows - top.offset)
        return {};
    return FirstRows(context.input, top.order, top.offset + *top.limit);
}

FirstRows::FirstRows(std::vector<Type> types, std::vector<SortKey> order, std::size_t wanted)
    : types_(std::move(types)),
      order_(std::move(order)),
      wanted_(wanted),
      cutoff_(types_, order_),
      kept_(types_),
      spare_(types_) {}

void FirstRows::add(Chunk chunk) {
    ensure(std::ranges::all_of(chunk.diffs, [](Diff diff) { return diff >= 0; }),
           "the first rows are of insertions alone");
    choose_candidates(chunk);
    kept_.append(chunk, chosen_);
    if (kept_.size() >= (is_trimmed_ ? 2 : 1) * wanted_) trim();
}

Chunk FirstRows::take() {
    spare_.clear();
    std::swap(kept_, spare_);
    is_trimmed_ = false;
    return spare_.chunk();
}

bool FirstRows::less(Chunk a, std::size_t row, Chunk b, std::size_t other_row) const {
    for (const SortKey& key : order_) {
        const int order = compare_for_sort(types_[key.column], key, a.columns[key.column]->datum(row),
                                           b.columns[key.column]->datum(other_row));
        if (order != 0) return order < 0;
    }
    for (std::size_t column = 0; column < types_.size(); ++column) {
        const auto order = a.columns[column]->datum(row) <=> b.columns[column]->datum(other_row);
        if (std::is_neq(order)) return std::is_lt(order);
    }
    return false;
}

/// A row that equals the last one wanted is not needed, since there are enough copies without it.
void FirstRows::choose_candidates(Chunk chunk) {
    cutoff_.choose(*chunk.columns[cutoff_.column()], chosen_);
    const auto is_unwanted = [&](std::uint32_t row) {
        return chunk.diffs[row] == 0 || (is_trimmed_ && !less(chunk, row, rows(), wanted_ - 1));
    };
    chosen_.resize(std::ranges::remove_if(chosen_, is_unwanted).begin() - chosen_.begin());
}

void FirstRows::trim() {
    chosen_.resize(kept_.size());
    std::iota(chosen_.begin(), chosen_.end(), 0);
    std::ranges::nth_element(chosen_, chosen_.begin() + (wanted_ - 1),
                             [this](std::uint32_t a, std::uint32_t b) { return less(rows(), a, rows(), b); });
    chosen_.resize(wanted_);
    spare_.clear();
    spare_.append(rows(), chosen_);
    std::swap(kept_, spare_);
    is_trimmed_ = true;
    cutoff_.move_to(kept_.column(cutoff_.column()).datum(wanted_ - 1));
}

}  // namespace tideline::compute
