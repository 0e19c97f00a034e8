#include "frontiers/axis_view.h"

#include <algorithm>

namespace tideline::widgets {

TimeScale AxisView::scale(const Frame& frame) const {
    return {anchor_.value_or(frame.now), span(frame), frame.left, frame.right, shift_};
}

void AxisView::zoom(const Frame& frame, double factor, double x) {
    constexpr double kNearThePresent = 24;
    const TimeScale before = scale(frame);
    const bool keeps_following = is_following() && x >= before.x(frame.now) - kNearThePresent;
    if (!keeps_following) stand_still(frame);
    // A clock's labels name no day, so its axis stays within one.
    span_ = std::clamp(span(frame) / factor, frame.follows_clock ? 20.0 : 5.0,
                       frame.follows_clock ? 86'400'000.0 : 1e20);
    if (!keeps_following) shift_ += before.units_at(x) - scale(frame).units_at(x);
}

void AxisView::pan(const Frame& frame, double pixels) {
    stand_still(frame);
    shift_ -= pixels * span(frame) / (frame.right - frame.left);
}

void AxisView::stand_still(const Frame& frame) {
    span_ = span(frame);
    anchor_ = anchor_.value_or(frame.now);
}

void AxisView::follow() {
    anchor_.reset();
    shift_ = 0;
}

double AxisView::span(const Frame& frame) const {
    return span_.value_or(span_to_fit(frame.history, frame.follows_clock));
}

}  // namespace tideline::widgets
