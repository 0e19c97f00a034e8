// Updates that carry their own times, held until those times are complete.
#pragma once

#include "connectors/encoded_rows.h"
#include "connectors/position.h"
#include "connectors/source.h"

namespace tideline::connectors {

/// So that no sum over a collection's rows can overflow in practice.
inline constexpr Diff kMaxTimedDiff = std::numeric_limits<std::int32_t>::max();

struct TimedUpdate {
    auto operator<=>(const TimedUpdate&) const = default;
    void save(PositionWriter& position) const;

    std::string row;  ///< Encoded.
    Diff diff = 0;
};

/// Throws if `diff` is out of range.
TimedUpdate make_timed_update(const Row& row, Diff diff);

class TimedUpdates {
public:
    /// A time whose updates would retract a row that is not there.
    struct Shortfall {
        Time time;
        Error error;
    };

    explicit TimedUpdates(Schema schema) : schema_(std::move(schema)) {}

    /// Every earlier time has been released.
    Time upper() const { return upper_; }
    const std::map<Time, std::vector<TimedUpdate>>& held() const { return held_; }
    std::size_t held_count() const { return held_count_; }
    void hold(Time time, TimedUpdate update) {
        held_[time].push_back(std::move(update));
        ++held_count_;
    }

    /// The first below `upper`.
    std::optional<Shortfall> find_shortfall(Time upper) const;
    /// There must be no shortfall below `upper`.
    Batch release(Time upper);
    /// Drops what is held, and leaves no time open.
    void abandon() {
        held_.clear();
        held_count_ = 0;
        upper_ = kEndOfTime;
    }

    void save(PositionWriter& position) const;
    void restore(PositionReader& position, const Resumption& resumption);
    /// Holds what `TimedUpdate::save` wrote, unless its time has been released since.
    void restore_update(PositionReader& position, Time time);

private:
    Schema schema_;
    Time upper_ = 0;
    std::map<Time, std::vector<TimedUpdate>> held_;
    std::size_t held_count_ = 0;
    RowCounts released_;
};

}  // namespace tideline::connectors
