#include "frontiers/time_scale.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>

namespace tideline::widgets {

namespace {

/// The share of the width that lies to the left of the anchor.
constexpr double kPastShare = 0.92;

constexpr api::Time kSecond = 1000;
constexpr api::Time kMinute = 60 * kSecond;
constexpr api::Time kHour = 60 * kMinute;
constexpr api::Time kOneDay = 24 * kHour;
constexpr auto kClockSteps = std::to_array<api::Time>(
    {kSecond,     2 * kSecond, 5 * kSecond,  10 * kSecond, 15 * kSecond, 30 * kSecond, kMinute,
     2 * kMinute, 5 * kMinute, 10 * kMinute, 15 * kMinute, 30 * kMinute, kHour,        2 * kHour,
     3 * kHour,   6 * kHour,   12 * kHour,   kOneDay,      2 * kOneDay,  7 * kOneDay,  14 * kOneDay});

api::Time decimal_step(double units) {
    constexpr api::Time kLargestPower = 1'000'000'000'000'000'000;
    for (api::Time power = 1; power <= kLargestPower; power *= 10) {
        for (const api::Time step : {power, 2 * power, 5 * power}) {
            if (static_cast<double>(step) >= units) return step;
        }
    }
    return 10 * kLargestPower;
}

}  // namespace

TimeScale::TimeScale(api::Time anchor, double span, double left, double right, double shift)
    : anchor_(anchor),
      left_(left),
      right_(std::max(right, left + 1)),
      pixels_per_unit_((right_ - left) / std::max(span, 1.0)),
      anchor_x_(left + (right_ - left) * kPastShare - shift * pixels_per_unit_) {}

double TimeScale::x(api::Time time) const {
    const double units =
        time >= anchor_ ? static_cast<double>(time - anchor_) : -static_cast<double>(anchor_ - time);
    return anchor_x_ + units * pixels_per_unit_;
}

double TimeScale::clamped_x(api::Time time) const {
    return std::clamp(x(time), left_, right_);
}

std::optional<api::Time> TimeScale::time_at(double x) const {
    const double units = std::round(units_at(x));
    if (std::abs(units) >= static_cast<double>(api::kEndOfTime)) return std::nullopt;
    const auto distance = static_cast<api::Time>(std::abs(units));
    if (distance > (units < 0 ? anchor_ : api::kEndOfTime - anchor_)) return std::nullopt;
    return units < 0 ? anchor_ - distance : anchor_ + distance;
}

api::Time TimeScale::round_step(double pixels, bool clock) const {
    return round_up(pixels / pixels_per_unit_, clock);
}

std::vector<api::Time> TimeScale::ticks(api::Time step) const {
    std::vector<api::Time> ticks;
    if (x(api::kEndOfTime) < left_) return ticks;
    for (api::Time time = time_at(left_).value_or(0) / step * step; x(time) <= right_; time += step) {
        if (x(time) >= left_) ticks.push_back(time);
        if (time > api::kEndOfTime - step) break;
    }
    return ticks;
}

std::vector<api::Time> TimeScale::date_ticks(api::Time step) const {
    using namespace std::chrono;
    constexpr api::Time kLastCalendarDay = 2'900'000;  // In the year 9909.
    const api::Time last = time_at(right_).value_or(api::kEndOfTime);
    if (step <= kClockSteps.back() || last / kOneDay > kLastCalendarDay) return ticks(step);
    const auto wanted = static_cast<int>(step / kOneDay + 30) / 31;
    int stride = (wanted + 11) / 12 * 12;
    for (const int round : {6, 3, 2, 1}) {
        if (round >= wanted) stride = round;
    }
    std::vector<api::Time> starts;
    for (year_month month = 1970y / January;; month += months(stride)) {
        const api::Time time = sys_days(month / 1).time_since_epoch().count() * kOneDay;
        if (time > last) return starts;
        if (x(time) >= left_) starts.push_back(time);
    }
}

api::Time round_up(double units, bool clock) {
    constexpr double kBeyondAnyDate = 1e16;
    const api::Time decimal = decimal_step(units);
    if (!clock || decimal <= kSecond || units > kBeyondAnyDate) return decimal;
    for (const api::Time step : kClockSteps) {
        if (static_cast<double>(step) >= units) return step;
    }
    return decimal_step(units / kOneDay) * kOneDay;
}

double span_to_fit(api::Time history, bool clock) {
    const double wanted = static_cast<double>(history) / (kPastShare - 0.05);
    double span = clock ? 10 * kSecond : 10;
    while (span < wanted) span *= clock ? 2 : 1.25;
    return span;
}

}  // namespace tideline::widgets
