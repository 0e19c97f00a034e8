// A relation's watermark, and what it says of each new row. Tables and sources share this.
#pragma once

#include "catalog/event_time.h"
#include "connectors/position.h"
#include "connectors/source.h"
#include "core/values/times/datetime.h"
#include "expr/evaluator.h"

namespace tideline::connectors {

/// The one row of `NAME_watermark`. That relation is empty while this is as it starts.
struct Watermark {
    bool operator==(const Watermark&) const = default;

    /// The row that these updates add. Nothing if they come to no change.
    static std::optional<Watermark> added_by(const Blocks& updates, const Type& time);
    /// The updates that put this in the place of `earlier`.
    Blocks replacing(const Watermark& earlier, const Type& time) const;

    Word value = kInfinitePast;
    Word forgotten_through = kInfinitePast;  ///< The latest time of any row that RETAIN ROWS has retracted.
    std::string held_by{};
};

/// An expression's value for each row of a block, where one that is NULL or fails is infinitely early.
class RowTimes {
public:
    explicit RowTimes(expr::ExprPtr time) : evaluator_(std::move(time)) {}

    /// They are valid until the next call.
    std::span<Word> of(const Block& rows);

private:
    expr::Evaluator evaluator_;
    std::vector<Word> times_;
};

struct JudgedRows {
    Blocks on_time, late;
    std::vector<Word> lateness_marks;  ///< For each late row, the watermark that it was behind.
};

/// For a transaction's rows, which are all judged against the watermark as it was before them.
JudgedRows judge_together(const Blocks& rows, const catalog::EventTime& terms, const Schema& columns,
                          Word& watermark);

/// Judges a source's rows one by one. Its watermark is the least of its partitions', and never falls.
class Judge {
public:
    Judge(const catalog::EventTime& terms, const Schema& columns);

    JudgedRows judge(const Blocks& rows, const Provenance& provenance, Time now);
    /// Stops waiting for the partitions that have been quiet for the idle timeout.
    void note_idleness(Time now);
    /// Leaves the time since `from` out of each partition's quiet, because the source was not reading.
    void excuse(Time from, Time now);
    /// When another partition will have been; kEndOfTime for never.
    Time next_idleness() const;

    Word watermark() const { return watermark_; }
    /// The partition that keeps it from rising. Empty unless there are several.
    std::string held_by() const;

    void save(PositionWriter& position) const;
    void restore(PositionReader& position, Time now);

private:
    struct Partition {
        Word watermark = kInfinitePast;
        Time last_heard = 0;
        bool is_idle = false;
    };

    /// The least watermark of the others that are not idle.
    Word least_but(const Partition* own) const;

    Time idle_timeout_;
    std::vector<Type> types_;
    RowTimes times_, raises_;
    std::map<std::string, Partition> partitions_;
    Word watermark_ = kInfinitePast;
};

}  // namespace tideline::connectors
