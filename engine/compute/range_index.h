// The rows of one side of a range join, by key and then by the range that each covers.
//
// Ranges are sorted by their lower ends, within classes of about equal length. So those that overlap a given
// range are a short run in each class.
//
// Sorting costs more than it saves for a key that has few rows, or that is only written. So a key's rows are
// just read one by one, until a search finds it with more than a few, or it has very many.
#pragma once

#include <absl/container/btree_set.h>

#include "compute/arrangement.h"
#include "expr/evaluator.h"
#include "plan/plan.h"

namespace tideline::compute {

class RangeIndex {
public:
    /// Both ends are in it.
    struct Range {
        Word lower, upper;
    };
    /// Nothing for a row that can match no other.
    using Ranges = std::vector<std::optional<Range>>;

    explicit RangeIndex(const plan::JoinSide& side) : lower_(side.lower), upper_(side.upper) {}

    /// An end that cannot be worked out is open, so that the join's filters meet the error.
    const Ranges& ranges_of(Chunk chunk);
    /// Updates the arrangement, and keeps the index in step with it. Gives the rows' slots.
    std::span<const Slot> update(Arrangement& rows, Chunk chunk);

    /// Both must last until the search is over.
    void start_search(const Arrangement& rows, std::span<const Slot> keys, const Ranges& ranges);
    /// Appends about a block of the rows that overlap, each with the place of the range that it does.
    void search(const Arrangement& rows, Buffer<std::uint32_t>& places, Buffer<Match>& out);

    std::size_t memory() const {
        return entries_.size() * sizeof(Entry) * 5 / 4 + stored_.memory() + is_sorted_.memory();
    }

private:
    static constexpr std::uint32_t kClasses = 65;
    static constexpr std::size_t kMostScanned = 16;
    /// It bounds the sorting that one search may have to do first.
    static constexpr std::size_t kMostUnsorted = 1024;

    struct Entry {
        auto operator<=>(const Entry&) const = default;

        Slot key;
        std::uint32_t length_class;  ///< How many bits its length takes.
        Word lower;
        Slot row;
        Word upper;
    };

    /// Adds or removes the row's entry, by whether the arrangement still has the row.
    void file(const Arrangement& rows, Slot key, Slot row);
    void sort_if_over(const Arrangement& rows, Slot key, std::size_t most);
    void scan(const Arrangement& rows, std::uint32_t place, Buffer<std::uint32_t>& places,
              Buffer<Match>& out);
    bool start_next_run();

    expr::Evaluator lower_, upper_;
    Buffer<std::optional<Range>> stored_;  ///< By row.
    Buffer<bool> is_sorted_;               ///< By key: whether its rows are among the entries.
    absl::btree_set<Entry> entries_;
    std::array<std::size_t, kClasses> class_sizes_{};
    Ranges ranges_;
    std::vector<Slot> placed_keys_;
    Buffer<Match> under_key_;

    // The search in progress
    std::span<const Slot> keys_;
    const Ranges* sought_ = nullptr;
    std::vector<std::uint32_t> classes_in_use_;
    std::uint32_t next_scan_ = 0;
    std::size_t next_run_ = 0;  ///< There is a run for each class, for each range that is sought.
    std::uint32_t place_ = 0;
    Entry last_{};  ///< The run ends after this.
    absl::btree_set<Entry>::const_iterator at_;
};

}  // namespace tideline::compute
