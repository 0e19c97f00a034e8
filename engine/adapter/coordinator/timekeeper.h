// The passing of time: the clock, the times given to reads and writes, and the holds on whole timelines.
#pragma once

#include "catalog/entry.h"
#include "storage/timestamp_oracle.h"

namespace tideline::adapter {

/// How often idle progress is sent, to those who watch for it.
inline constexpr std::chrono::milliseconds kHeartbeat{100};

class Timekeeper {
public:
    enum class Mode : std::uint8_t { Manual, Running, Wall };

    /// While one lives, sources may take records though the clock is frozen.
    class Step {
    public:
        /// Moves the frozen clock on.
        Step(Timekeeper& time, Time span);
        Step(const Step&) = delete;
        Step& operator=(const Step&) = delete;
        ~Step();

        /// Says that the sources have committed all that they have for it.
        void finish() const;

    private:
        Timekeeper& time_;
        Time start_;
    };

    /// `on_clock_change` is for all that waits for the clock to read some time.
    Timekeeper(const Runtime& runtime, Executor& home, Task on_clock_change);

    const storage::Clock& clock() const { return clock_; }
    Mode mode() const;
    void set_mode(Mode mode);
    void set_rate(double rate);
    bool is_stepping() const { return steps_ > 0; }
    /// Whether sources must keep their records back.
    bool is_standing_still() const { return clock_.is_frozen() && !is_stepping(); }
    /// What the clock read before and after its latest step, if it has not run since.
    const std::optional<std::pair<Time, Time>>& last_step() const { return last_step_; }

    /// All timelines that follow the clock share one. Introspection has its own, on the computer's clock.
    const storage::TimestampOracle& oracle(std::string_view timeline = {}) const;
    /// As in `TimestampOracle`.
    Time seal_present(std::string_view timeline) { return oracle_for(timeline).seal_present(); }

    /// Holds everything on the timeline, for a reader that may go on to read any of it.
    ReadHold hold(const catalog::Timeline& timeline, Time time, std::string holder);
    const Holders& holders(const catalog::Timeline& timeline) const;

private:
    friend class Coordinator;

    struct Alarm {
        const storage::Clock& clock;
        Time last_reading = 0;
        Time time = kEndOfTime;
    };

    storage::TimestampOracle& oracle_for(std::string_view timeline);
    /// For a write that was stamped, and has now been stored or has failed.
    void settle(Time stamp, bool is_stored);
    /// Gives an event that is no commit a millisecond of its own, if the clock is frozen.
    void tick();
    /// Closes the times that the clocks have passed, which pushes no write ahead of them.
    void seal_past();
    /// Has the home executor run a task when either clock passes the time that `next_work` gives for it.
    void set_alarms(const std::function<Time(Time now)>& next_work);
    void forget_released_holds();
    void note_clock_change();

    Executor& home_;
    Task on_clock_change_;
    storage::Clock clock_, wall_clock_;
    storage::TimestampOracle oracle_{clock_}, wall_oracle_{wall_clock_};
    std::array<Alarm, 2> alarms_{Alarm{clock_}, Alarm{wall_clock_}};
    std::size_t steps_ = 0;
    std::optional<std::pair<Time, Time>> last_step_;
    std::map<ObjectId, std::shared_ptr<Holders>> holders_;  ///< By timeline.
};

}  // namespace tideline::adapter
