#pragma once

#include <QPainter>

#include "frontiers/lane_layout.h"
#include "time/moment.h"

namespace tideline::widgets {

/// How wide a bar of activity is at least, with its gap.
inline constexpr double kBarPitch = 4;
/// How far from a check's failure a click still counts as on it.
inline constexpr int kFailureReach = 5;

/// Paints one timeline: names to the left of the scale, lanes along it, and statuses to its right.
class LanePainter {
public:
    LanePainter(QPainter& painter, const LaneGroup& group, const TimeScale& scale, int width);

    /// Only what falls in `exposed`, since there may be hundreds of lanes.
    void paint(const QRect& exposed, std::optional<api::Id> selected, const std::optional<Moment>& cursor);

private:
    /// Its labels keep out of `taken`.
    void paint_axis(const QRect& taken);
    QString cursor_label(const Moment& cursor) const;
    QRect cursor_label_box(const Moment& cursor) const;
    void paint_now(const QRect& lanes);
    void paint_cursor(const Moment& cursor, const QRect& lanes);
    void paint_cursor_label(const Moment& cursor);
    void paint_queries(api::Id lane, int top);
    void paint_labels(const api::Object& object, int top, bool selected);
    void paint_status(const api::Object& object, const QRect& row);
    void paint_late_rows(const api::Frontiers& late, int top);
    void paint_failures(const api::CheckRecord& check, api::Time upper, int top);
    void paint_band(const api::Frontiers& frontiers, int top);
    void paint_activity(const api::Frontiers& frontiers, const QRect& readable);
    void paint_frontier(api::Time time, const QRect& band, int thickness, const QColor& color);
    bool in_range(api::Time time) const;
    int pixel(api::Time time) const;

    QPainter& painter_;
    const LaneGroup& group_;
    TimeScale scale_;
    int width_;
    bool clock_;  ///< Whether the times are Unix milliseconds.
    bool follows_clock_;
};

// The key paints these too.
void paint_compacted(QPainter& painter, const QRect& rect);
void paint_unknown(QPainter& painter, const QRect& rect);

}  // namespace tideline::widgets
