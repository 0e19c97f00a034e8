#include "chart/series.h"

#include <QHash>

#include <cmath>

#include "bridge/event_times.h"
#include "theme/wording.h"

namespace tideline::widgets {
namespace {

constexpr std::size_t kMostBars = 60;
constexpr std::size_t kMostPoints = 2000;

/// Nothing for NULL, NaN and the infinities, which have no place on an axis.
std::optional<double> number_in(const Line& line, std::size_t column) {
    bool is_number = false;
    const double number = QByteArray::fromStdString(line.row.text(column).value_or("")).toDouble(&is_number);
    return is_number && std::isfinite(number) ? std::optional(number) : std::nullopt;
}

long double weight_of(const Line& line, const ChartChoice& choice) {
    return static_cast<long double>(line.copies) * (choice.y ? number_in(line, *choice.y).value_or(0) : 1);
}

long double total_of(const Sheet& sheet, const ChartChoice& choice) {
    const Lines& rows = sheet.lines(SheetPart::Rows);
    if (!choice.y) return static_cast<long double>(rows.copies());
    long double total = 0;
    for (std::size_t i = 0; i < rows.size(); ++i) total += weight_of(rows[i], choice);
    return total;
}

/// Numbers, dates and timestamps lie along a line by their values.
std::optional<double> place_of(const Line& line, std::size_t column, const api::ResultColumn& kind) {
    if (kind.category == api::ResultColumn::Category::Number) return number_in(line, column);
    const auto time = parse_event_time(QString::fromStdString(line.row.text(column).value_or("")));
    return time && std::isfinite(*time) ? time : std::nullopt;
}

}  // namespace

Series series_by_column(const Sheet& sheet, const std::vector<api::ResultColumn>& columns,
                        const ChartChoice& choice) {
    const api::ResultColumn& kind = columns.at(*choice.x);
    const bool is_bar = choice.kind == ChartChoice::Kind::Bar;
    const bool is_scaled =
        !is_bar && (kind.category == api::ResultColumn::Category::Number || is_dated_type(kind.type));
    const std::size_t most = is_bar ? kMostBars : kMostPoints;
    const Lines& rows = sheet.lines(SheetPart::Rows);

    Series series;
    QHash<QString, std::size_t> places;
    std::int64_t left_out = 0;
    for (std::size_t i = 0; i < rows.size(); ++i) {
        const Line& line = rows[i];
        if (line.copies == 0) continue;
        const QString label = QString::fromStdString(line.row.text(*choice.x).value_or("NULL"));
        const bool has_value = !choice.y || number_in(line, *choice.y);
        if (has_value && !places.contains(label) && series.points.size() < most) {
            if (const auto x =
                    is_scaled ? place_of(line, *choice.x, kind) : static_cast<double>(series.points.size())) {
                places[label] = series.points.size();
                series.points.push_back({*x, 0, shortened(label, 60).simplified()});
            }
        }
        if (has_value && places.contains(label))
            series.points[places[label]].y += static_cast<double>(weight_of(line, choice));
        else
            left_out += std::abs(line.copies);
    }
    std::ranges::stable_sort(series.points, {}, &Series::Point::x);
    if (left_out > 0) series.note = QObject::tr("%1 not plotted").arg(format_row_count(left_out));
    return series;
}

Series series_over_time(const Sheet& sheet, api::Time time, const Sheet& history, api::Time history_time,
                        const ChartChoice& choice, bool unix_milliseconds) {
    Series series{.holds_values = true};
    const auto add = [&](api::Time at, long double value) {
        series.points.push_back({-static_cast<double>(time - at), static_cast<double>(value),
                                 format_time(at, unix_milliseconds)});
    };
    long double value = total_of(sheet, choice);
    add(time, value);

    // Each earlier value is the next with its changes undone, which needs the log to reach this time.
    const std::size_t most = choice.kind == ChartChoice::Kind::Bar ? kMostBars : kMostPoints;
    const Lines& log = history.lines(SheetPart::Changes);
    if (time > history.log_start() && time <= history_time) {
        api::Time reached = time;
        for (std::size_t i = 0;
             i < log.size() && log[i].time > history.log_start() && series.points.size() <= most; ++i) {
            if (log[i].time > time) continue;
            if (std::exchange(reached, log[i].time) != log[i].time) add(log[i].time, value);
            value -= weight_of(log[i], choice);
        }
        // A log's own timeline starts in 1970, which would leave no room for its dates.
        if (history.log_start() > 0 || !unix_milliseconds) add(history.log_start(), value);
        series.points.resize(std::min(series.points.size(), most));
    }
    std::ranges::reverse(series.points);
    return series;
}

}  // namespace tideline::widgets
