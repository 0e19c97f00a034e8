// Rows that wait for their times. It shares their blocks, and copies a row only as that is taken.
#pragma once

#include <functional>

#include "core/rows/block.h"

namespace tideline::connectors {

class RowSchedule {
public:
    explicit RowSchedule(std::vector<Type> types) : types_(std::move(types)) {}

    /// Each row's diff is multiplied by `sign` when it is taken.
    void add(const BlockPtr& rows, std::span<const Word> times, Diff sign = 1);
    /// The earliest time that any row waits for.
    std::optional<Word> next() const {
        return runs_.empty() ? std::nullopt : std::optional(runs_.front().time());
    }
    /// Gives the rows whose times are at or before `time`, and raises `latest` to the last of those times.
    Blocks take_through(Word time, Word& latest);

    std::size_t size() const { return size_; }
    /// Visits the rows that were added with a positive sign.
    void for_each(const std::function<void(const Block& rows, std::size_t row, Word time)>& visit) const;

private:
    /// What is left of one block, in order of time.
    struct Run {
        Word time() const { return times[taken]; }

        BlockPtr rows;
        Diff sign;
        std::vector<std::uint32_t> order;
        std::vector<Word> times;
        std::size_t taken = 0;
    };

    std::vector<Type> types_;
    std::vector<Run> runs_;  ///< A heap, with the earliest first.
    std::size_t size_ = 0;
};

}  // namespace tideline::connectors
