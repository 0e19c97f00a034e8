#pragma once

#include "frontiers/time_scale.h"

namespace tideline::widgets {

/// Which part of a timeline is on screen. At first it follows the present, and fits the history.
class AxisView {
public:
    /// What it is drawn against, which changes with each overview and each resize.
    struct Frame {
        api::Time now = 0;
        api::Time history = 0;  ///< How far back there is something to see.
        bool follows_clock = true;
        double left = 0, right = 1;
    };

    TimeScale scale(const Frame& frame) const;
    bool is_following() const { return !anchor_; }

    /// The time at `x` stays there. About the present, it goes on following.
    void zoom(const Frame& frame, double factor, double x);
    /// Moves the picture to the right by that many pixels.
    void pan(const Frame& frame, double pixels);
    void stand_still(const Frame& frame);
    /// Keeps the zoom.
    void follow();

private:
    double span(const Frame& frame) const;

    std::optional<double> span_;
    std::optional<api::Time> anchor_;
    double shift_ = 0;
};

}  // namespace tideline::widgets
