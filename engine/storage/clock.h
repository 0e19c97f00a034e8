// The time that writes are stamped with: wall time plus an offset. It can be frozen and slowed, and it never
// goes back.
//
// So it cannot simply follow a computer's clock that jumps. A jump forward is followed only once it has
// lasted, since a mistake could not be undone. After a jump back, it runs at half speed until they meet.
#pragma once

#include <atomic>
#include <mutex>
#include <optional>

#include "core/system/runtime.h"

namespace tideline::storage {

/// How far ahead of a running clock its horizon is saved, and writes may push a timeline.
inline constexpr Time kGreatestLead = 1000;

struct ClockState {
    bool operator==(const ClockState&) const = default;

    std::int64_t offset = 0;
    double rate = 1;
    bool frozen = false;
    Time horizon = 0;
    /// The part of `offset` that comes from jumps of the computer's clock, and will go.
    std::int64_t skew = 0;
};

/// Any thread may read the time. The rest is for the executor that owns the timelines.
class Clock {
public:
    explicit Clock(const Runtime& runtime)
        : runtime_(runtime), wall_(runtime.now()), uptime_(runtime.uptime()) {}
    /// Carries on from an earlier run, before anyone has read it.
    void restore(const ClockState& state);

    Time now() const;
    /// How long until it reads `time`, in real time; nothing if it is frozen short of that.
    std::optional<std::chrono::milliseconds> wait_for(Time time) const;

    ClockState state() const;
    bool is_frozen() const { return frozen_; }
    void set_frozen(bool frozen);
    void set_rate(double rate);
    void advance_to(Time time);
    /// Jumps to wall time, if that is later.
    void catch_up();

    /// No write frontier passes this. It is saved ahead of the clock, and a restart carries on from it, so
    /// a read can complete a time without touching the disk.
    Time horizon() const { return horizon_; }
    void set_horizon(Time time) { horizon_ = time; }

private:
    Time read() const;
    Time measure_elapsed() const;

    const Runtime& runtime_;
    mutable std::mutex mutex_;
    mutable Time wall_;            ///< At the last reading…
    mutable Time time_ = wall_;    ///< …and what it gave,
    mutable double fraction_ = 0;  ///< with the part of a millisecond that it left over.
    mutable Time uptime_;
    mutable std::int64_t skew_ = 0;
    mutable Time last_jump_ = 0;  ///< As an uptime.
    double rate_ = 1;
    std::atomic<bool> frozen_ = false;
    Time horizon_ = kEndOfTime;
};

}  // namespace tideline::storage
