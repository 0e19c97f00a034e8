#include "compute/arrangement.h"

namespace tideline::compute {

void consolidate_matches(Buffer<Match>& matches) {
    std::ranges::sort(matches, {}, &Match::row);
    std::size_t kept = 0;
    for (const Match match : matches) {
        if (kept == 0 || matches[kept - 1].row != match.row) {
            matches[kept++] = match;
        } else {
            matches[kept - 1].count += match.count;
        }
        if (matches[kept - 1].count == 0) --kept;
    }
    matches.resize(kept);
}

void unpack_matches(const RowSet& rows, std::span<const Match> matches, Block& out, Selection columns) {
    static thread_local Buffer<PackedRow> packed;
    packed.clear();
    for (const auto& [row, count] : matches) {
        packed.push_back(rows.row(row));
        out.diffs().push_back(count);
    }
    for (std::uint32_t i = 0; i < out.width(); ++i)
        rows.layout().unpack(packed, columns.empty() ? i : columns[i], out.column(i));
}

Arrangement::Arrangement(const std::vector<Type>& types, plan::Columns key)
    : key_(std::move(key)),
      rows_(types),
      keys_(choose_types(types, key_)),
      packed_rows_(types),
      packed_keys_(choose_types(types, key_)),
      new_keys_(make_columns(choose_types(types, key_))) {
    for (const Column& column : new_keys_) new_key_refs_.push_back(&column);
}

std::span<const Slot> Arrangement::update(Chunk chunk, std::optional<Time> time) {
    place(chunk);
    add_to_placed(chunk.diffs, time);
    return row_slots_;
}

std::span<const Slot> Arrangement::place(Chunk chunk) {
    packed_rows_.pack(chunk.columns, chunk.size());
    rows_.intern(packed_rows_, row_slots_);
    new_rows_.resize(chunk.size());
    std::size_t count = 0;
    for (std::uint32_t i = 0; i < chunk.size(); ++i) {
        std::uint32_t& references = rows_[row_slots_[i]].references;
        new_rows_[count] = i;
        count += references == 0 ? 1 : 0;
        references = std::max(references, 1U);
    }
    new_rows_.resize(count);
    if (count > 0) adopt_new_rows(chunk);
    return row_slots_;
}

/// A row that was stored already knows its key.
void Arrangement::adopt_new_rows(Chunk chunk) {
    if (new_rows_.size() == chunk.size()) {
        packed_keys_.pack(chunk, key_);
    } else {
        for (std::size_t part = 0; part < key_.size(); ++part) {
            new_keys_[part].clear();
            new_keys_[part].append(*chunk.columns[key_[part]], new_rows_);
        }
        packed_keys_.pack(new_key_refs_, new_rows_.size());
    }
    keys_.intern(packed_keys_, key_slots_);
    for (std::size_t i = 0; i < new_rows_.size(); ++i) {
        rows_[row_slots_[new_rows_[i]]].key = key_slots_[i];
        Key& key = keys_[key_slots_[i]];
        if (key.stored_rows++ == 0) key.first_row = kNoSlot;
        if (key.first_row != kNoSlot) __builtin_prefetch(&rows_[key.first_row], 1);
    }
}

void Arrangement::add_to_placed(std::span<const Diff> diffs, std::optional<Time> time) {
    // Unlinking a row writes to its key and its neighbours, which are anywhere.
    for (std::size_t i = 0; i < diffs.size(); ++i) {
        if (diffs[i] >= 0) continue;
        const Entry& entry = rows_[row_slots_[i]];
        __builtin_prefetch(&keys_[entry.key], 1);
        for (const Slot neighbour : {entry.previous, entry.next}) {
            if (entry.count != 0 && neighbour != kNoSlot) __builtin_prefetch(&rows_[neighbour], 1);
        }
    }
    for (std::size_t i = 0; i < diffs.size(); ++i) {
        if (diffs[i] == 0) continue;
        const Slot row = row_slots_[i];
        add_copies(row, diffs[i]);
        if (!time) continue;
        ++rows_[row].references;
        log_.push_back({*time, diffs[i], row,
                        std::exchange(keys_[rows_[row].key].newest_change, log_start_ + log_.size())});
    }
    for (const Slot row : row_slots_) erase_if_unused(row);
}

inline void Arrangement::add_copies(Slot row, Diff diff) {
    Entry& entry = rows_[row];
    Slot& first = keys_[entry.key].first_row;
    const bool was_listed = entry.count != 0;
    entry.count += diff;
    if (was_listed == (entry.count != 0)) return;
    if (was_listed) {
        (entry.previous == kNoSlot ? first : rows_[entry.previous].next) = entry.next;
        if (entry.next != kNoSlot) rows_[entry.next].previous = entry.previous;
    } else {
        entry.previous = kNoSlot;
        entry.next = std::exchange(first, row);
        if (entry.next != kNoSlot) rows_[entry.next].previous = row;
    }
}

inline void Arrangement::erase_if_unused(Slot row) {
    Entry& entry = rows_[row];
    if (entry.count != 0 || entry.references != 1) return;
    entry.references = 0;
    if (--keys_[entry.key].stored_rows == 0) keys_.erase(entry.key);
    rows_.erase(row);
}

void Arrangement::add_errors(const ErrorCounts& errors, Time time) {
    if (!errors.empty()) errors_[time].add(errors);
}

void Arrangement::compact(Time since) {
    for (; !log_.empty() && log_.front().time <= since; log_.pop_front(), ++log_start_) {
        --rows_[log_.front().row].references;
        erase_if_unused(log_.front().row);
    }
    const ErrorCounts standing = errors_between(0, since);
    errors_.erase(errors_.begin(), errors_.upper_bound(since));
    add_errors(standing, 0);
}

void Arrangement::find_keys(const PackedRows& keys, Buffer<Slot>& slots) const {
    keys_.find(keys, slots);
    for (const Slot key : slots) {
        if (key == kNoSlot || keys_[key].first_row == kNoSlot) continue;
        __builtin_prefetch(rows_.row(keys_[key].first_row));
        __builtin_prefetch(&rows_[keys_[key].first_row].next);
    }
}

void Arrangement::read_key(Slot key, Time time, Buffer<Match>& out) const {
    out.clear();
    for (Slot row = keys_[key].first_row; row != kNoSlot; row = rows_[row].next) {
        out.push_back({row, rows_[row].count});
    }
    const std::size_t current = out.size();
    for (Sequence at = keys_[key].newest_change; at >= log_start_;) {
        const Change& change = log_[at - log_start_];
        if (change.time <= time) break;
        out.push_back({change.row, -change.diff});
        at = change.older;
    }
    if (out.size() > current) consolidate_matches(out);
}

void Arrangement::start_walk(std::span<const Slot> keys, Buffer<Walker>& walkers) const {
    walkers.resize(keys.size());
    std::size_t count = 0;
    for (std::uint32_t i = 0; i < keys.size(); ++i) {
        if (keys[i] == kNoSlot) continue;
        walkers[count] = {i, keys_[keys[i]].first_row};
        count += walkers[count].row == kNoSlot ? 0 : 1;
    }
    walkers.resize(count);
}

void Arrangement::walk(Buffer<Walker>& walkers, Buffer<std::uint32_t>& places, Buffer<Match>& out) const {
    std::uint32_t* place = places.extend(walkers.size());
    Match* match = out.extend(walkers.size());
    std::size_t count = 0;
    for (const auto [key, row] : walkers) {
        const Entry& entry = rows_[row];
        *place++ = key;
        *match++ = {row, entry.count};
        walkers[count] = {key, entry.next};
        count += entry.next == kNoSlot ? 0 : 1;
    }
    walkers.resize(count);
}

void Arrangement::read_all(Time time, Buffer<Match>& out) const {
    out.resize(rows_.slot_limit());
    for (Slot row = 0; row < out.size(); ++row) out[row] = {row, rows_[row].count};
    for (auto change = first_change_after(time); change != log_.end(); ++change) {
        out[change->row].count -= change->diff;
    }
    out.resize(std::ranges::remove(out, 0, &Match::count).begin() - out.begin());
}

void Arrangement::read_changes(Time time, Buffer<Match>& out) const {
    out.clear();
    for (auto change = first_change_after(time - 1); change != log_.end() && change->time == time; ++change) {
        out.push_back({change->row, change->diff});
    }
}

std::deque<Arrangement::Change>::const_iterator Arrangement::first_change_after(Time time) const {
    return std::ranges::upper_bound(log_, time, {}, &Change::time);
}

Time Arrangement::next_change_after(Time time) const {
    const auto change = first_change_after(time);
    const auto errors = errors_.upper_bound(time);
    return std::min(change == log_.end() ? kEndOfTime : change->time,
                    errors == errors_.end() ? kEndOfTime : errors->first);
}

ErrorCounts Arrangement::errors_between(Time from, Time through) const {
    ErrorCounts sum;
    for (auto at = errors_.lower_bound(from); at != errors_.upper_bound(through); ++at) sum.add(at->second);
    return sum;
}

}  // namespace tideline::compute
