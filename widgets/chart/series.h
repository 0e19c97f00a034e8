// What a chart plots, worked out from sheets with no widget.
#pragma once

#include "sheets/sheet.h"

namespace tideline::widgets {

struct ChartChoice {
    enum class Kind : std::uint8_t { Line, Bar };

    Kind kind = Kind::Line;
    std::optional<std::size_t> x;  ///< A column, or else virtual time.
    std::optional<std::size_t> y;  ///< A column of numbers, or else the count of rows.
};

struct Series {
    struct Point {
        double x = 0;
        double y = 0;
        QString label;  ///< Its place along the bottom, in words.
    };

    std::vector<Point> points;  ///< By `x`.
    bool holds_values = false;  ///< Whether each lasts until the next, as over time.
    QString note;               ///< What was left out.
};

/// For each value of the column, the sum of `y` over the rows that have it.
Series series_by_column(const Sheet& sheet, const std::vector<api::ResultColumn>& columns,
                        const ChartChoice& choice);
/// The sum of `y` over all rows of `sheet`, which is as of `time`, and at each earlier time in `history`'s
/// log.
Series series_over_time(const Sheet& sheet, api::Time time, const Sheet& history, api::Time history_time,
                        const ChartChoice& choice, bool unix_milliseconds);

}  // namespace tideline::widgets
