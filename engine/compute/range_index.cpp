#include "compute/range_index.h"

#include <bit>

#include "core/values/times/datetime.h"

namespace tideline::compute {

const RangeIndex::Ranges& RangeIndex::ranges_of(Chunk chunk) {
    ranges_.assign(chunk.size(), Range{});
    const auto fill = [&](expr::Evaluator& evaluator, Word Range::* end, Word open) {
        expr::RowErrors errors;
        const Column& values = evaluator.evaluate({chunk.columns, chunk.size()}, errors);
        std::vector<bool> has_failed(errors.empty() ? 0 : chunk.size());
        for (const expr::RowError& error : errors) has_failed[error.row] = true;
        for (std::size_t row = 0; row < chunk.size(); ++row) {
            const bool is_open = !errors.empty() && has_failed[row];
            if (values.is_null(row) && !is_open) ranges_[row].reset();
            if (ranges_[row]) (*ranges_[row]).*end = is_open ? open : values.word(row);
        }
    };
    fill(lower_, &Range::lower, kInfinitePast);
    fill(upper_, &Range::upper, kInfiniteFuture);
    return ranges_;
}

std::span<const Slot> RangeIndex::update(Arrangement& rows, Chunk chunk) {
    const std::span<const Slot> slots = rows.place(chunk);
    placed_keys_.clear();
    for (const Slot slot : slots) placed_keys_.push_back(rows.key_of(slot));
    rows.add_to_placed(chunk.diffs);
    const Ranges& ranges = ranges_of(chunk);
    stored_.resize(rows.rows().slot_limit());
    for (std::size_t i = 0; i < slots.size(); ++i) {
        if (placed_keys_[i] >= is_sorted_.size()) is_sorted_.resize(placed_keys_[i] + 1, false);
        stored_[slots[i]] = ranges[i];
        if (is_sorted_[placed_keys_[i]]) file(rows, placed_keys_[i], slots[i]);
    }
    for (const Slot key : placed_keys_) {
        if (rows.holds_key(key)) {
            sort_if_over(rows, key, kMostUnsorted);
        } else {
            is_sorted_[key] = false;
        }
    }
    return slots;
}

void RangeIndex::file(const Arrangement& rows, Slot key, Slot row) {
    if (!stored_[row]) return;
    const auto [lower, upper] = stored_[row].value();
    const auto length = static_cast<std::uint64_t>(std::max<Int128>(Int128{upper} - lower, 0));
    const Entry entry{key, static_cast<std::uint32_t>(std::bit_width(length)), lower, row, upper};
    if (rows.rows().is_live(row)) {
        class_sizes_[entry.length_class] += entries_.insert(entry).second ? 1 : 0;
    } else {
        class_sizes_[entry.length_class] -= entries_.erase(entry);
    }
}

void RangeIndex::sort_if_over(const Arrangement& rows, Slot key, std::size_t most) {
    if (is_sorted_[key] || rows.rows_under(key) <= most) return;
    is_sorted_[key] = true;
    rows.read_key(key, kEndOfTime, under_key_);
    for (const Match& match : under_key_) file(rows, key, match.row);
}

void RangeIndex::start_search(const Arrangement& rows, std::span<const Slot> keys, const Ranges& ranges) {
    for (const Slot key : keys) {
        if (key != kNoSlot) sort_if_over(rows, key, kMostScanned);
    }
    next_scan_ = 0;
    keys_ = keys;
    sought_ = &ranges;
    classes_in_use_.clear();
    for (std::uint32_t each = 0; each < kClasses; ++each) {
        if (class_sizes_[each] > 0) classes_in_use_.push_back(each);
    }
    next_run_ = 0;
    at_ = entries_.end();
}

void RangeIndex::search(const Arrangement& rows, Buffer<std::uint32_t>& places, Buffer<Match>& out) {
    while (next_scan_ < keys_.size() && out.size() < kBlockRows) scan(rows, next_scan_++, places, out);
    while (out.size() < kBlockRows) {
        if (at_ == entries_.end() || *at_ > last_) {
            if (!start_next_run()) return;
            continue;
        }
        if (at_->upper >= (*sought_)[place_].value().lower) {
            places.push_back(place_);
            out.push_back({at_->row, rows.count(at_->row)});
        }
        ++at_;
    }
}

void RangeIndex::scan(const Arrangement& rows, std::uint32_t place, Buffer<std::uint32_t>& places,
                      Buffer<Match>& out) {
    const std::optional<Range>& sought = (*sought_)[place];
    if (!sought || keys_[place] == kNoSlot || is_sorted_[keys_[place]]) return;
    rows.read_key(keys_[place], kEndOfTime, under_key_);
    for (const Match& match : under_key_) {
        const std::optional<Range>& range = stored_[match.row];
        if (!range || range->upper < sought->lower || range->lower > sought->upper) continue;
        places.push_back(place);
        out.push_back(match);
    }
}

bool RangeIndex::start_next_run() {
    at_ = entries_.end();
    if (next_run_ == keys_.size() * classes_in_use_.size()) return false;
    place_ = static_cast<std::uint32_t>(next_run_ / classes_in_use_.size());
    const std::uint32_t length_class = classes_in_use_[next_run_++ % classes_in_use_.size()];
    const std::optional<Range>& range = (*sought_)[place_];
    if (!range || keys_[place_] == kNoSlot || !is_sorted_[keys_[place_]]) return true;
    const Int128 earliest = range->lower - ((Int128{1} << length_class) - 1);
    at_ = entries_.lower_bound({keys_[place_], length_class,
                                static_cast<Word>(std::max<Int128>(earliest, kInfinitePast)), 0,
                                kInfinitePast});
    last_ = {keys_[place_], length_class, range->upper, kNoSlot, kInfiniteFuture};
    return true;
}

}  // namespace tideline::compute
