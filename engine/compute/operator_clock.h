// The present reading of a `plan::Clock`, for the operator that tells the time by it.
#pragma once

#include "compute/operator.h"
#include "core/values/times/datetime.h"

namespace tideline::compute {

class OperatorClock {
public:
    OperatorClock(plan::Clock clock, std::size_t watermarks)
        : ticks_per_ms_(clock.ticks_per_ms), watermarks_(watermarks, kInfinitePast) {}

    /// Takes the updates of the watermark on an input after the first. It only rises, so its retractions say
    /// nothing.
    void absorb(std::size_t port, Chunk chunk) {
        for (std::size_t row = 0; row < chunk.size(); ++row)
            watermarks_[port - 1] = std::max(watermarks_[port - 1], chunk.columns[0]->word(row));
    }

    Word read(Time time) const {
        const Word least = watermarks_.empty() ? kInfinitePast : std::ranges::min(watermarks_);
        return std::max(least, ticks_at(time));
    }
    /// What the virtual time alone comes to.
    Word ticks_at(Time time) const {
        if (!follows_time()) return kInfinitePast;
        return static_cast<Word>(std::min<Int128>(Int128{time} * ticks_per_ms_, kInfiniteFuture));
    }

    bool follows_time() const { return ticks_per_ms_ > 0; }
    /// The first virtual time that is at or after a reading which is yet to come.
    Time time_of(Word reading) const {
        if (!follows_time()) return kEndOfTime;
        return static_cast<Time>((Int128{reading} + ticks_per_ms_ - 1) / ticks_per_ms_);
    }

private:
    Word ticks_per_ms_;
    std::vector<Word> watermarks_;
};

}  // namespace tideline::compute
