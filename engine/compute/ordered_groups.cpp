#include "compute/ordered_groups.h"

#include "core/rows/row_sort.h"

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
      packed_(with_group_column(types)) {}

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

/// A counting sort, which takes no step for a group that was not touched.
std::vector<Slot> OrderedGroups::gather_by_group(std::span<const Slot> rows) {
    std::vector<GroupId> groups;
    for (const Slot row : rows) {
        if (group_of(row) >= places_.size()) places_.resize(group_of(row) + 1, 0);
        if (places_[group_of(row)]++ == 0) groups.push_back(group_of(row));
    }
    for (std::uint32_t start = 0; const GroupId group : groups) start += std::exchange(places_[group], start);
    std::vector<Slot> gathered(rows.size());
    for (const Slot row : rows) gathered[places_[group_of(row)]++] = row;
    for (const GroupId group : groups) places_[group] = 0;
    return gathered;
}

/// Placing rows in order makes a large load a run of appends.
Buffer<Slot> OrderedGroups::take_touched(std::size_t most_per_group) {
    const auto is_unchanged = [&](Slot row) {
        rows_[row].touched = false;
        return change(row) == 0 && (count(row) != 0 || most_per_group != kAll);
    };
    std::vector<Slot> rows =
        gather_by_group({touched_.begin(), std::ranges::remove_if(touched_, is_unchanged).begin()});

    touched_.clear();
    for (std::span<Slot> rest = rows; !rest.empty();) {
        const std::span<Slot> group = rest.first(first_group(rest).size());
        const std::span<Slot> kept = group.first(std::min(most_per_group, group.size()));
        rest = rest.subspan(group.size());
        if (kept.size() < group.size()) std::nth_element(group.begin(), kept.end(), group.end(), Less{this});
        sort_rows(kept, rows_, order_);
        for (const Slot row : kept) place(row);
        touched_.append(kept);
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
    // Many rows are quicker to sort and append than to insert one by one.
    if (touched_.size() > 4 * kBlockRows) touched_ = take_touched();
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
    unpack_matches(rows_, matches, out);
}

std::size_t OrderedGroups::memory() const {
    return rows_.memory() + places_.memory() + groups_.size() * sizeof(Members) +
           rows_.size() * 2 * sizeof(Slot);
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
