// Rows kept in order within groups: the state behind min, max, top-k, windows and recursion.
#pragma once

#include <absl/container/btree_set.h>

#include "compute/arrangement.h"
#include "core/rows/row_order.h"

namespace tideline::compute {

using expr::GroupId;

/// Updates gather as each row's `change` until they are committed, so that the owner sees their net
/// effect beside the counts that it replaces.
class OrderedGroups {
    /// A value stands for all rows that have it as their first sort key.
    struct Less {
        using is_transparent = void;  // NOLINT(readability-identifier-naming): the library requires this name

        bool operator()(Slot a, Slot b) const { return owner->less(a, b); }
        bool operator()(Slot row, Datum value) const { return owner->compare_to(row, value) < 0; }
        bool operator()(Datum value, Slot row) const { return owner->compare_to(row, value) > 0; }
        const OrderedGroups* owner;
    };

public:
    using Members = absl::btree_set<Slot, Less>;
    static constexpr std::size_t kAll = std::numeric_limits<std::size_t>::max();

    OrderedGroups(const std::vector<Type>& types, std::vector<SortKey> order);
    OrderedGroups(const OrderedGroups&) = delete;
    OrderedGroups& operator=(const OrderedGroups&) = delete;

    void absorb(std::span<const GroupId> groups, Chunk chunk);
    bool has_changes() const { return !touched_.empty(); }
    /// The rows that may have changed, by group and then in order. Each must be committed, and later pruned.
    /// Those past `most_per_group` are abandoned, which suits only rows that will never be updated again.
    Buffer<Slot> take_touched(std::size_t most_per_group = kAll);
    void commit(Slot row) { rows_[row].count += std::exchange(rows_[row].change, 0); }
    /// Erases the row if no copy is left. True if that empties its group.
    bool prune(Slot row);
    /// Takes a row with no copies out of its group's members. It can still be read until it is pruned.
    void unlist(Slot row) { groups_[group_of(row)].erase(row); }
    /// Commits and prunes everything.
    void settle();

    /// It may list rows with no copies, between an update and their pruning.
    const Members& members(GroupId group) const { return group < groups_.size() ? groups_[group] : nobody_; }
    GroupId group_of(Slot row) const {
        return static_cast<GroupId>(rows_.layout().word(rows_.row(row), width_));
    }
    Slot slot_limit() const { return rows_.slot_limit(); }
    const RowSet& rows() const { return rows_; }
    Diff count(Slot row) const { return rows_[row].count; }
    Diff change(Slot row) const { return rows_[row].change; }
    bool less(Slot a, Slot b) const { return a != b && order_.less(rows_.row(a), rows_.row(b)); }
    bool are_peers(Slot a, Slot b) const { return order_.compare_keys(rows_.row(a), rows_.row(b)) == 0; }
    Datum datum(Slot row, std::size_t column) const { return rows_.datum(row, column); }

    /// Appends the rows to `out`, which may be narrower than they are.
    void unpack(std::span<const Match> matches, Block& out) const;
    std::size_t memory() const;

    /// The leading rows of `touched` that share a group.
    std::span<const Slot> first_group(std::span<const Slot> touched) const;

private:
    struct Entry {
        Diff count, change;
        bool placed, touched;
    };

    void place(Slot row);
    std::vector<Slot> gather_by_group(std::span<const Slot> rows);
    int compare_to(Slot row, Datum value) const { return order_.compare_first_key(rows_.row(row), value); }

    std::size_t width_;
    RowOrder order_;
    RowTable<Entry> rows_;  ///< With the group as a last column.
    std::vector<Members> groups_;
    Members nobody_{Less{this}};
    Buffer<Slot> touched_;
    Buffer<std::uint32_t> places_;  ///< By group. All are zero, except while rows are gathered.

    PackedRows packed_;
    Column group_column_;
    std::vector<const Column*> columns_;
    Buffer<Slot> slots_;
};

/// Ordered groups whose group is given by some of each row's own columns.
class Partitions : public OrderedGroups {
public:
    Partitions(const std::vector<Type>& types, plan::Columns key, std::vector<SortKey> order);

    void absorb(Chunk chunk);
    /// Erases the rows that have no copies left, and the keys that have no rows.
    void prune(std::span<const Slot> rows);
    /// Every group is below this.
    std::size_t group_limit() const { return keys_.slot_limit(); }
    std::size_t memory() const { return OrderedGroups::memory() + keys_.memory(); }

private:
    plan::Columns key_;
    RowSet keys_;
    PackedRows packed_keys_;
    Buffer<Slot> key_slots_;
};

}  // namespace tideline::compute
