// TIMESTAMP BY. Rows wait until the watermark has passed their times, and are then committed at those times.
//
// The rows that wait are saved in the position, which is a series of parts. Each has the source's state, of
// which the last counts, and the rows that its commit added. Once most of those have been released, one part
// takes the place of them all.

#include "connectors/event_time/event_source.h"
#include "connectors/event_time/forgetter.h"
#include "core/rows/row_encoding.h"

namespace tideline::connectors {
namespace {

/// What a part costs beyond its rows, in rows.
constexpr std::size_t kPartWeight = 8;
constexpr std::size_t kEvents = 0, kLateEvents = 1;

class TimelineSource final : public EventSource {
public:
    TimelineSource(std::unique_ptr<Source> inner, std::vector<SourceRelation> relations)
        : EventSource(std::move(inner), std::move(relations)),
          types_(types_of(this->relations().front().columns)),
          times_(terms().time),
          waiting_(terms().watermark ? 2 : 1, RowSchedule(types_)) {}

private:
    /// A row from before 1970 is there from the start.
    Word to_time(Word ticks) const {
        return std::max(floor_divide(std::max<Word>(ticks, 0), catalog::ticks_per_ms(terms().time->type)),
                        static_cast<Word>(upper_));
    }

    void restore(const std::optional<Resumption>& resumption) override {
        if (!resumption) return;
        upper_ = resumption->upper;
        for (PositionReader position(resumption->position); !position.at_end();) {
            restore_state(position);
            latest_ = static_cast<Word>(position.number());
            restore_rows(position);
        }
        if (!terms().forgets() || upper_ == kEndOfTime) return;
        for_each_kept(
            resumption->histories.front(), relations().front().columns, [this](const BlockPtr& rows, Time) {
                const std::span<Word> times = times_.of(*rows);
                for (Word& time : times)
                    time = floor_divide(std::max<Word>(time, 0), catalog::ticks_per_ms(terms().time->type));
                schedule_forgetting(rows, times);
            });
    }

    void restore_rows(PositionReader& position) {
        for (std::size_t relation = 0; relation < waiting_.size(); ++relation) {
            const auto rows = std::make_shared<Block>(types_);
            std::vector<Word> times;
            for (std::string row; !(row = position.text()).empty();) {
                const Time time = position.number();
                if (time < upper_) continue;
                rows->push(decode_row(row), 1);
                times.push_back(static_cast<Word>(time));
            }
            hold(relation, rows, times);
        }
    }

    void hold(std::size_t relation, const BlockPtr& rows, std::span<Word> times) {
        waiting_[relation].add(rows, times);
        if (relation == kEvents && terms().forgets()) schedule_forgetting(rows, times);
    }

    /// The extra millisecond lets a window that is as long as the retention close with all its rows.
    void schedule_forgetting(const BlockPtr& rows, std::span<const Word> times) {
        std::vector<Word> ends;
        ends.reserve(times.size());
        const auto retention = static_cast<Word>(terms().retention) + 1;
        for (const Word time : times)
            ends.push_back(
                std::max(std::min(time, kInfiniteFuture - retention) + retention, static_cast<Word>(upper_)));
        waiting_[kEvents].add(rows, ends, -1);
    }

    void pass_on(SourceUpdates updates, const Provenance& provenance, Task accepted) override {
        if (upper_ == kEndOfTime) return feed().post(std::move(accepted));
        const JudgedRows judged = judge(updates.front(), provenance);
        const ErrorCounts& errors = updates.front().errors;

        std::vector<RowSchedule> added(waiting_.size(), RowSchedule(types_));
        const auto admit = [&](std::size_t relation, const BlockPtr& rows, std::span<Word> times) {
            hold(relation, rows, times);
            if (!has_ended()) added[relation].add(rows, times);
        };
        for (const BlockPtr& rows : judged.on_time) {
            const std::span<Word> times = times_.of(*rows);
            for (Word& time : times) latest_ = std::max(latest_, time = to_time(time));
            admit(kEvents, rows, times);
        }
        std::vector<Word> marks = judged.lateness_marks;
        for (Word& mark : marks) mark = std::max(std::min(to_time(mark), latest_), static_cast<Word>(upper_));
        for (std::size_t first = 0; const BlockPtr& rows : judged.late)
            admit(kLateEvents, rows,
                  std::span(marks).subspan(std::exchange(first, first + rows->size()), rows->size()));

        // An error must be seen at once, so it gets a time of its own if the watermark gives it none.
        const Time reached =
            std::max<Time>(std::min(to_time(watermark()), latest_), upper_ + (errors.empty() ? 0 : 1));
        std::vector<Batch> batches = take_complete(has_ended() ? kEndOfTime : reached, errors);
        const bool is_addendum =
            saved_weight_ <= 2 * waiting_.front().size() + 64 * kPartWeight && !has_ended();
        feed().commit_batches(std::move(batches), saved_part(is_addendum ? added : waiting_, is_addendum),
                              is_addendum, std::move(accepted));
    }

    /// A source that ends forgets nothing after its last row, and closes all windows at that row's time.
    std::vector<Batch> take_complete(Time upper, const ErrorCounts& errors) {
        const Time last = upper == kEndOfTime ? std::max<Time>(latest_, upper_) : upper - 1;
        std::vector batches(relations().size(), Batch{upper_, upper});
        if (!errors.empty()) batches.front().deltas.push_back({upper_, {}, errors});
        for (std::size_t relation = 0; relation < waiting_.size() && upper > 0; ++relation) {
            std::vector<Delta>& deltas = batches[relation].deltas;
            for (std::optional<Word> time;
                 (time = waiting_[relation].next()) && static_cast<Time>(*time) <= last;) {
                if (deltas.empty() || deltas.back().time != static_cast<Time>(*time))
                    deltas.push_back({static_cast<Time>(*time)});
                deltas.back().blocks = waiting_[relation].take_through(*time, *time);
            }
        }
        if (upper == kEndOfTime && terms().column)
            batches.back().deltas.push_back(
                {last, Watermark{kInfiniteFuture}.replacing({}, terms().time->type)});
        if (upper == kEndOfTime) waiting_.assign(waiting_.size(), RowSchedule(types_));
        upper_ = upper;
        return batches;
    }

    std::string saved_part(const std::vector<RowSchedule>& schedules, bool is_addendum) {
        saved_weight_ = (is_addendum ? saved_weight_ : 0) + kPartWeight;
        PositionWriter part;
        save_state(part);
        part.number(latest_);
        for (const RowSchedule& schedule : schedules) {
            schedule.for_each([&](const Block& rows, std::size_t row, Word time) {
                if (static_cast<Time>(time) < upper_) return;
                part.text(encode_row(rows.row(row))).number(time);
                ++saved_weight_;
            });
            part.text("");
        }
        return part.finish();
    }

    std::vector<Type> types_;
    RowTimes times_;
    std::vector<RowSchedule> waiting_;  ///< By relation.
    Time upper_ = 0;
    Word latest_ = 0;  ///< The time of the latest row so far.
    /// How many rows the saved position has. A run's first commit always replaces it.
    std::size_t saved_weight_ = std::numeric_limits<std::size_t>::max();
};

}  // namespace

std::unique_ptr<Source> make_timeline_source(std::unique_ptr<Source> inner,
                                             std::vector<SourceRelation> relations) {
    return std::make_unique<TimelineSource>(std::move(inner), std::move(relations));
}

}  // namespace tideline::connectors
