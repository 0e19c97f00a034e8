#include "storage/clock.h"

#include <cmath>
#include <utility>

namespace tideline::storage {
namespace {

/// Wall time and uptime may differ by this much between readings, without that being a jump.
constexpr std::int64_t kJumpMs = 1000;
/// How long a jump forward must last to be believed.
constexpr Time kJumpProbationMs = 10'000;

}  // namespace

void Clock::restore(const ClockState& state) {
    const std::lock_guard lock(mutex_);
    wall_ = runtime_.now();
    uptime_ = runtime_.uptime();
    rate_ = state.rate;
    frozen_ = state.frozen;
    horizon_ = state.horizon;
    const auto shifted =
        static_cast<Time>(std::max<std::int64_t>(static_cast<std::int64_t>(wall_) + state.offset, 0));
    time_ = frozen_ ? horizon_ - 1 : std::max(shifted, horizon_ - std::min(horizon_, kGreatestLead));
    skew_ = frozen_ ? 0 : static_cast<std::int64_t>(time_ - shifted);
}

/// Since the last reading. Whatever else the computer's clock has done goes into the skew.
Time Clock::measure_elapsed() const {
    const Time wall_before = std::exchange(wall_, runtime_.now());
    const Time uptime_before = std::exchange(uptime_, runtime_.uptime());
    if (frozen_) return 0;
    const auto by_wall = static_cast<std::int64_t>(wall_ - wall_before);
    const auto by_uptime = static_cast<std::int64_t>(uptime_ - uptime_before);
    const bool has_jumped = std::abs(by_wall - by_uptime) > kJumpMs;
    const std::int64_t elapsed = has_jumped ? by_uptime : std::max<std::int64_t>(by_wall, 0);
    if (has_jumped) last_jump_ = uptime_;
    skew_ += elapsed - by_wall;
    return elapsed;
}

Time Clock::read() const {
    double whole = 0;
    fraction_ = std::modf(fraction_ + static_cast<double>(measure_elapsed()) * rate_, &whole);
    auto step = static_cast<std::int64_t>(whole);
    if (skew_ > 0) {
        // Readings may be a millisecond apart, so the odd one is given up every other time.
        const std::int64_t given_up =
            std::min(skew_, (step + (skew_ + static_cast<std::int64_t>(time_)) % 2) / 2);
        skew_ -= given_up;
        step -= given_up;
    } else if (uptime_ - last_jump_ >= kJumpProbationMs) {
        step -= std::exchange(skew_, 0);
    }
    return time_ += step;
}

Time Clock::now() const {
    const std::lock_guard lock(mutex_);
    return read();
}

std::optional<std::chrono::milliseconds> Clock::wait_for(Time time) const {
    constexpr double kLongest = 1e12;
    const std::lock_guard lock(mutex_);
    const auto remaining = static_cast<double>(time - std::min(time, read()));
    if (frozen_ && remaining > 0) return {};
    return std::chrono::milliseconds(std::llround(std::min(std::ceil(remaining / rate_), kLongest)));
}

ClockState Clock::state() const {
    const std::lock_guard lock(mutex_);
    const Time time = read();
    return {static_cast<std::int64_t>(time - wall_), rate_, frozen_, horizon_, skew_};
}

void Clock::set_frozen(bool frozen) {
    const std::lock_guard lock(mutex_);
    read();
    frozen_ = frozen;
    if (frozen) skew_ = 0;
}

void Clock::set_rate(double rate) {
    const std::lock_guard lock(mutex_);
    read();
    rate_ = rate;
}

void Clock::advance_to(Time time) {
    const std::lock_guard lock(mutex_);
    time_ = std::max(read(), time);
}

void Clock::catch_up() {
    const std::lock_guard lock(mutex_);
    read();
    time_ = std::max(time_, wall_);
    skew_ = std::clamp<std::int64_t>(skew_, 0, static_cast<std::int64_t>(time_ - wall_));
}

}  // namespace tideline::storage
