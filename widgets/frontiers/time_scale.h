#pragma once

#include <optional>
#include <vector>

#include "tideline/overview.h"

namespace tideline::widgets {

/// Maps a span of virtual time onto a range of pixels. Times are taken relative to an anchor before they
/// become floating point, so that the mapping is as exact near 2^64 as near zero.
class TimeScale {
public:
    /// Shows `span` units across `[left, right]`, with `anchor` a little short of the right edge, and
    /// then moved on by `shift` units.
    TimeScale(api::Time anchor, double span, double left, double right, double shift = 0);

    double left() const { return left_; }
    double right() const { return right_; }

    /// May lie outside the range.
    double x(api::Time time) const;
    double clamped_x(api::Time time) const;
    /// How far from the anchor `x` is.
    double units_at(double x) const { return (x - anchor_x_) / pixels_per_unit_; }
    /// The nearest time, or nothing where the scale reaches past either end of time.
    std::optional<api::Time> time_at(double x) const;

    /// The shortest round number of units that covers `pixels`.
    api::Time round_step(double pixels, bool clock) const;
    /// The multiples of `step` that are in range.
    std::vector<api::Time> ticks(api::Time step) const;
    /// Likewise for dates, where a step of weeks or more goes by the calendar's months.
    std::vector<api::Time> date_ticks(api::Time step) const;

private:
    api::Time anchor_;
    double left_;
    double right_;
    double pixels_per_unit_;
    double anchor_x_;
};

/// The shortest round number that is at least `units`. With a clock, 15 s is round and 50 s is not.
api::Time round_up(double units, bool clock);
/// A span that shows `history` with room to spare. It grows in steps, so that an axis seldom rescales.
double span_to_fit(api::Time history, bool clock);

}  // namespace tideline::widgets
