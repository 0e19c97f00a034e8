// What the plot of event time shows, worked out from a log with no widget.
#pragma once

#include <QSize>

#include "events/arrival_log.h"

namespace tideline::widgets {

/// A span of virtual time, with both its ends.
struct ArrivalSpan {
    api::Time from = 0;
    api::Time to = 0;

    bool contains(api::Time time) const { return time >= from && time <= to; }
    bool operator==(const ArrivalSpan&) const = default;
};

struct SceneRequest {
    QSize size{1, 1};  ///< Of the plot, in pixels. Marks that would cover one another are drawn once.
    std::optional<api::Time> cursor;
    std::optional<ArrivalSpan> held;  ///< A span to keep, as long as the cursor is in it.
    double zoom = 1;
    bool awaits_cursor = false;  ///< Whether to wait until every row up to the cursor has come.
    bool is_timeline = false;    ///< With TIMESTAMP BY, where the watermark is virtual time itself.
    bool emits_on_close = false;
    bool counts_windows = false;  ///< Whether the rows of a window are all those between its bounds.
};

struct EventScene {
    /// A window, or several that are too thin to tell apart.
    struct Band {
        double start = 0;
        double end = 0;
        std::optional<api::Time> closed_at;  ///< Nothing if it is open at the cursor.
        std::size_t windows = 1;
        /// The rows that had come for it, on time and late. Only a band with room for a label has them.
        std::optional<std::pair<std::int64_t, std::int64_t>> rows;
    };

    bool empty() const { return on_time.empty() && late.empty(); }

    std::optional<api::Time> cursor;
    ArrivalSpan span;
    bool marks_cursor = true;
    double low = 0, high = 1;  ///< The event times in sight. A late row may lie below them.
    std::vector<Arrival> on_time, late;
    std::vector<WatermarkStep> watermarks;
    std::vector<Band> bands;  ///< By their ends.

    // These are as of the cursor, and count all of the log.
    std::int64_t on_time_rows = 0, late_rows = 0;
    double watermark = 0;
    bool is_whole = true;
    bool came_at_once = false;  ///< Whether many rows all have one arrival time.
};

/// How tall a band must be to have a label, in pixels.
inline constexpr double kLabelledBandHeight = 13;

/// By default the span has the latest arrivals, or all of a log's own timeline.
EventScene compose_scene(const ArrivalLog& log, const SceneRequest& request);

}  // namespace tideline::widgets
