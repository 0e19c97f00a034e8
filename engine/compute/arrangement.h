// A collection held by key: its current rows and, if it is shared, its recent changes chained by key.
//
// An update costs O(1), however many rows share its key. A read at an earlier time undoes only that
// key's chain, which is how dataflows at different times share one arrangement.
#pragma once

#include <deque>

#include "core/rows/batch.h"
#include "core/rows/row_table.h"
#include "plan/plan.h"

namespace tideline::compute {

/// So many copies of a stored row.
struct Match {
    Slot row;
    Diff count;
};

/// Sums the counts of each row, and drops those that come to nothing.
void consolidate_matches(Buffer<Match>& matches);

class Arrangement {
public:
    Arrangement(const std::vector<Type>& types, plan::Columns key);

    /// Changes the current rows, and gives the slot of each. With a `time` it also records the change, so
    /// that earlier times can still be read.
    std::span<const Slot> update(Chunk chunk, std::optional<Time> time = {});
    /// The two halves of an update, for a caller whose diffs depend on the rows' slots.
    std::span<const Slot> place(Chunk chunk);
    void add_to_placed(std::span<const Diff> diffs, std::optional<Time> time = {});
    void add_errors(const ErrorCounts& errors, Time time);
    /// Forgets what is needed only to read before `since`.
    void compact(Time since);

    /// Gives the slot of each key, or kNoSlot.
    void find_keys(const PackedRows& keys, Buffer<Slot>& slots) const;
    bool holds_key(Slot key) const { return keys_.is_live(key); }
    std::size_t rows_under(Slot key) const { return keys_[key].stored_rows; }
    /// These replace `out`. Its slots stay valid while `time` is readable.
    void read_key(Slot key, Time time, Buffer<Match>& out) const;
    void read_all(Time time, Buffer<Match>& out) const;
    void read_changes(Time time, Buffer<Match>& out) const;

    /// The next row of one of several keys whose current rows are being read side by side, so that their
    /// cache misses overlap. Any update spoils it.
    struct Walker {
        std::uint32_t key;  ///< Its place among those keys.
        Slot row;
    };
    void start_walk(std::span<const Slot> keys, Buffer<Walker>& walkers) const;
    /// Appends a row for each walker, with its key's place, and drops the walkers that have finished.
    void walk(Buffer<Walker>& walkers, Buffer<std::uint32_t>& places, Buffer<Match>& out) const;

    /// The first time after `time` at which rows or errors changed; kEndOfTime if there is none yet.
    Time next_change_after(Time time) const;
    /// The change in errors over `[from, through]`.
    ErrorCounts errors_between(Time from, Time through) const;

    Slot key_of(Slot row) const { return rows_[row].key; }
    Diff count(Slot row) const { return rows_[row].count; }
    const RowSet& rows() const { return rows_; }
    std::size_t memory() const { return rows_.memory() + keys_.memory() + log_.size() * sizeof(Change); }

private:
    /// Numbers the changes from one, for ever.
    using Sequence = std::uint64_t;

    struct Key {
        Slot first_row;  ///< Starts a list of the rows that have a count.
        std::uint32_t stored_rows;
        Sequence newest_change;
    };
    struct Entry {
        Diff count;
        Slot key, previous, next;
        /// One for being stored, and one for each change in the log that names it.
        std::uint32_t references;
    };
    struct Change {
        Time time;
        Diff diff;
        Slot row;
        Sequence older;  ///< The one before it with the same key.
    };

    void adopt_new_rows(Chunk chunk);
    void add_copies(Slot row, Diff diff);
    void erase_if_unused(Slot row);
    std::deque<Change>::const_iterator first_change_after(Time time) const;

    plan::Columns key_;
    RowTable<Entry> rows_;
    RowTable<Key> keys_;
    std::deque<Change> log_;
    Sequence log_start_ = 1;
    std::map<Time, ErrorCounts> errors_;

    PackedRows packed_rows_, packed_keys_;
    Buffer<Slot> row_slots_, key_slots_;
    Buffer<std::uint32_t> new_rows_;
    std::vector<Column> new_keys_;
    std::vector<const Column*> new_key_refs_;
};

/// The arrangements that a replica's indexes maintain.
using SharedArrangements = std::unordered_map<ObjectId, std::shared_ptr<Arrangement>>;

/// Appends the matches to `out`, whose columns are the rows' `columns`, or else their first.
void unpack_matches(const RowSet& rows, std::span<const Match> matches, Block& out, Selection columns = {});

}  // namespace tideline::compute
