// How a collection changes: rows and errors, at one time or over a span of times.
#pragma once

#include <map>

#include "core/error.h"
#include "core/rows/block.h"

namespace tideline {

/// A multiset of errors. The row that caused one retracts it on leaving.
class ErrorCounts {
public:
    void add(const Error& error, Diff diff) {
        const auto entry = counts_.try_emplace(error, 0).first;
        entry->second += diff;
        if (entry->second == 0) counts_.erase(entry);
    }
    void add(const ErrorCounts& other, Diff sign = 1) {
        for (const auto& [error, diff] : other.counts_) add(error, diff * sign);
    }

    /// Those that a reader of these columns meets, which then spoil all that it gives.
    ErrorCounts met_by_reader_of(std::span<const std::uint32_t> columns) const {
        ErrorCounts met;
        for (const auto& [error, diff] : counts_) {
            if (error.column && std::ranges::count(columns, *error.column) == 0) continue;
            Error whole = error;
            whole.column.reset();
            met.add(whole, diff);
        }
        return met;
    }

    bool empty() const { return counts_.empty(); }
    const std::map<Error, Diff>& counts() const { return counts_; }
    /// The one to report. It does not depend on the order of arrival.
    const Error& first() const { return counts_.begin()->first; }

private:
    std::map<Error, Diff> counts_;
};

/// Everything that happens to a collection at one time.
struct Delta {
    bool empty() const { return blocks.empty() && errors.empty(); }
    std::size_t rows() const {
        std::size_t total = 0;
        for (const BlockPtr& block : blocks) total += block->size();
        return total;
    }
    std::size_t memory() const {
        std::size_t total = 0;
        for (const BlockPtr& block : blocks) total += block->memory();
        return total;
    }
    void add(const Delta& other) {
        blocks.insert(blocks.end(), other.blocks.begin(), other.blocks.end());
        errors.add(other.errors);
    }

    Time time = 0;
    Blocks blocks;
    ErrorCounts errors;
};

/// All of a collection's updates in `[lower, upper)`, in time order.
struct Batch {
    Time lower = 0;
    Time upper = 0;
    std::vector<Delta> deltas;
};

}  // namespace tideline
