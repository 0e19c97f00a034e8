#include "compute/ordered_groups.h"

#include <numeric>

namespace tideline::compute {
namespace {

std::vector<Type> with_group_column(std::vector<Type> types) {
    types.emplace_back(TypeId::BigInt);
    return types;
}

}  // namespace

OrderedGroups::OrderedGroups(const std::vector<Type>& types, std::vector<SortKey> order)
    : width_(types.size()),
      order_(with_group_column(types), std::move(order)),
      rows_(with_group_column(types)),
      all_columns_(width_),
      packed_(with_group_column(types)) {
    std::iota(all_columns_.begin(), all_columns_.end(), 0);
}

void OrderedGroups::absorb(std::span<const GroupId> groups, Chunk chunk) {
    group_column_.clear();
    std::ranges::copy(groups, group_column_.extend_words(groups.size()));
    columns_.assign(chunk.columns.begin(), chunk.columns.end());
    columns_.push_back(&group_column_);
    packed_.pack(columns_, chunk.size());
    rows_.intern(packed_, slots_);
    for (std::size_t i = 0; i < chunk.size(); ++i) {
        Entry& entry = rows_[slots_[i]];
        entry.change += chunk.diffs[i];
        if (!std::exchange(entry.touched, true)) touched_.push_back(slots_[i]);
    }
}

void OrderedGroups::place(Slot row) {
    rows_[row].touched = false;
    if (std::exchange(rows_[row].placed, true)) return;
    while (groups_.size() <= group_of(row)) groups_.emplace_back(Less{this});
    Members& members = groups_[group_of(row)];
    members.insert(members.end(), row);
}

/// Placing rows in order makes a large load a run of appends.
Buffer<Slot> OrderedGroups::take_touched(std::size_t most_per_group) {
    std::vector<std::pair<GroupId, Slot>> rows;
    rows.reserve(touched_.size());
    for (const Slot row : touched_) rows.emplace_back(group_of(row), row);
    if (most_per_group != kAll) std::erase_if(rows, [&](auto entry) { return change(entry.second) == 0; });
    std::ranges::sort(rows, {}, [](auto entry) { return std::uint64_t{entry.first} << 32 | entry.second; });

    touched_.clear();
    const auto in_order = [&](auto a, auto b) { return less(a.second, b.second); };
    for (auto first = rows.begin(); first != rows.end();) {
        const auto end =
            std::find_if(first, rows.end(), [&](auto entry) { return entry.first != first->first; });
        const auto cut =
            first + static_cast<std::ptrdiff_t>(std::min<std::size_t>(most_per_group, end - first));
        if (cut != end) std::nth_element(first, cut, end, in_order);
        std::sort(first, cut, in_order);
        for (; first != cut; ++first) {
            place(first->second);
            touched_.push_back(first->second);
        }
        first = end;
    }
    return std::exchange(touched_, {});
}

bool OrderedGroups::prune(Slot row) {
    if (count(row) != 0) return false;
    Members& members = groups_[group_of(row)];
    members.erase(row);
    rows_.erase(row);
    return members.empty();
}

void OrderedGroups::settle() {
    for (const Slot row : touched_) {
        place(row);
        commit(row);
        prune(row);
    }
    touched_.clear();
}

std::span<const Slot> OrderedGroups::first_group(std::span<const Slot> touched) const {
    const auto other =
        std::ranges::find_if(touched, [&](Slot row) { return group_of(row) != group_of(touched[0]); });
    return {touched.begin(), other};
}

void OrderedGroups::unpack(std::span<const Match> matches, Block& out) const {
    unpack_matches(rows_, matches, Selection(all_columns_).first(out.width()), out);
}

std::size_t OrderedGroups::memory() const {
    return rows_.memory() + groups_.size() * sizeof(Members) + rows_.size() * 2 * sizeof(Slot);
}

Partitions::Partitions(const std::vector<Type>& types, plan::Columns key, std::vector<SortKey> order)
    : OrderedGroups(types, std::move(order)),
      key_(std::move(key)),
      keys_(choose_types(types, key_), 0),
      packed_keys_(choose_types(types, key_)) {}

void Partitions::absorb(Chunk chunk) {
    packed_keys_.pack(chunk, key_);
    keys_.intern(packed_keys_, key_slots_);
    OrderedGroups::absorb(key_slots_, chunk);
}

void Partitions::prune(std::span<const Slot> rows) {
    for (const Slot row : rows) {
        const GroupId group = group_of(row);
        if (OrderedGroups::prune(row)) keys_.erase(group);
    }
}

}  // namespace tideline::compute
