#include "adapter/coordinator/timekeeper.h"

namespace tideline::adapter {

Timekeeper::Step::Step(Timekeeper& time, Time span) : time_(time), start_(time.clock_.now()) {
    ++time.steps_;
    time.clock_.advance_to(start_ + span);
    time.note_clock_change();
}

Timekeeper::Step::~Step() {
    if (--time_.steps_ == 0) time_.oracle_.seal_present();
}

void Timekeeper::Step::finish() const {
    if (time_.clock_.is_frozen())
        time_.last_step_ = {start_, std::max(time_.clock_.now(), time_.oracle_.reach() - 1)};
}

Timekeeper::Timekeeper(const Runtime& runtime, Executor& home, Task on_clock_change)
    : home_(home), on_clock_change_(std::move(on_clock_change)), clock_(runtime), wall_clock_(runtime) {}

Timekeeper::Mode Timekeeper::mode() const {
    const storage::ClockState state = clock_.state();
    if (state.frozen) return Mode::Manual;
    return state.offset == state.skew && state.rate == 1 ? Mode::Wall : Mode::Running;
}

void Timekeeper::set_mode(Mode mode) {
    clock_.set_frozen(mode == Mode::Manual);
    if (mode == Mode::Manual) {
        clock_.advance_to(oracle_.reach() - 1);
        oracle_.seal_present();
    } else {
        last_step_.reset();
    }
    if (mode == Mode::Wall) {
        clock_.set_rate(1);
        clock_.catch_up();
    }
    note_clock_change();
}

void Timekeeper::set_rate(double rate) {
    clock_.set_rate(rate);
    note_clock_change();
}

void Timekeeper::note_clock_change() {
    alarms_.front().time = kEndOfTime;
    on_clock_change_();
}

const storage::TimestampOracle& Timekeeper::oracle(std::string_view timeline) const {
    return timeline == catalog::kIntrospectionTimeline ? wall_oracle_ : oracle_;
}

storage::TimestampOracle& Timekeeper::oracle_for(std::string_view timeline) {
    return timeline == catalog::kIntrospectionTimeline ? wall_oracle_ : oracle_;
}

ReadHold Timekeeper::hold(const catalog::Timeline& timeline, Time time, std::string holder) {
    std::shared_ptr<Holders>& holders = holders_[timeline.id];
    if (!holders) holders = std::make_shared<Holders>();
    return {holders, time, std::move(holder)};
}

const Holders& Timekeeper::holders(const catalog::Timeline& timeline) const {
    static const Holders none;
    const auto found = holders_.find(timeline.id);
    return found != holders_.end() ? *found->second : none;
}

void Timekeeper::forget_released_holds() {
    std::erase_if(holders_, [](const auto& entry) { return entry.second->empty(); });
}

void Timekeeper::settle(Time stamp, bool is_stored) {
    oracle_.settle(stamp, is_stored);
    if (clock_.is_frozen()) clock_.advance_to(stamp);
    if (is_standing_still()) oracle_.seal_present();
}

void Timekeeper::tick() {
    if (!clock_.is_frozen()) return;
    clock_.advance_to(oracle_.reach());
    oracle_.seal_present();
}

void Timekeeper::seal_past() {
    oracle_.seal_before(alarms_.front().last_reading = clock_.now());
    wall_oracle_.seal_before(alarms_.back().last_reading = wall_clock_.now());
}

void Timekeeper::set_alarms(const std::function<Time(Time)>& next_work) {
    for (Alarm& alarm : alarms_) {
        // Work at a time that is already sealed waits for an input, and not for the clock.
        const Time due = next_work(alarm.last_reading);
        const auto delay = due < alarm.time ? alarm.clock.wait_for(due + 1) : std::nullopt;
        if (!delay) continue;
        alarm.time = due;
        home_.post_after(*delay, [due, &alarm] {
            if (alarm.time == due) alarm.time = kEndOfTime;
        });
    }
}

}  // namespace tideline::adapter
