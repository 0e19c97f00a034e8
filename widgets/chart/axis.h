// The ranges and labels of a chart's axes.
#pragma once

#include <QFontMetrics>

#include "chart/series.h"

namespace tideline::widgets {

struct Axis {
    struct Tick {
        double value = 0;
        QString label;
        bool operator==(const Tick&) const = default;
    };

    /// From 0 at its low end to 1 at its high one.
    double fraction(double value) const { return (value - low) / (high - low); }
    int widest_label(const QFontMetrics& metrics) const;

    double low = 0;
    double high = 1;
    std::vector<Tick> ticks;  ///< In order.
};

/// Round numbers, with zero among them for bars and areas. `length` is in pixels.
Axis value_axis(const ChartData& data, int length);
/// Along the categories, numbers or dates, with as many labels as have room.
Axis place_axis(const ChartData& data, int length, const QFontMetrics& metrics);

}  // namespace tideline::widgets
