#include "chart/axis.h"

#include <QDateTime>
#include <QLocale>
#include <QTimeZone>
#include <cmath>

#include "theme/wording.h"

namespace tideline::widgets {
namespace {

constexpr double kAxisDay = 86'400'000;

std::pair<double, double> extent_of(const ChartData& data, double Series::Point::* member) {
    std::pair extent(HUGE_VAL, -HUGE_VAL);
    for (const Series& series : data.series) {
        for (const Series::Point& point : series.points)
            extent = {std::min(extent.first, point.*member), std::max(extent.second, point.*member)};
    }
    return extent;
}

/// Rounding noise in a level line is not magnified.
Axis axis_between(double low, double high, double least_margin) {
    if (high - low > std::abs(high) * 1e-13) return {low, high};
    const double margin = std::max(least_margin, std::abs(high) * 1e-12);
    return {low - margin, high + margin};
}

double round_step_from(double rough) {
    const double power = std::pow(10, std::floor(std::log10(rough)));
    for (const double factor : {1, 2, 5}) {
        if (factor * power >= rough) return factor * power;
    }
    return 10 * power;
}

void add_ticks(Axis& axis, double step, const std::function<QString(double)>& label) {
    const double first = std::ceil(axis.low / step - 1e-9);
    for (int count = 0; count < 40 && (first + count) * step <= axis.high + step * 1e-9; ++count)
        axis.ticks.push_back({(first + count) * step + 0.0, label((first + count) * step + 0.0)});
}

QString axis_number(double value) {
    return QLocale(QLocale::English).toString(value, 'g', 12);
}

QString axis_date(double milliseconds, const QString& pattern) {
    return QLocale(QLocale::English)
        .toString(QDateTime::fromMSecsSinceEpoch(qRound64(milliseconds), QTimeZone::utc()), pattern);
}

void add_month_ticks(Axis& axis, int months) {
    const QDate start = QDateTime::fromMSecsSinceEpoch(qRound64(axis.low), QTimeZone::utc()).date();
    for (QDate date(start.year(), 1, 1); date.isValid(); date = date.addMonths(months)) {
        const auto time = static_cast<double>(date.startOfDay(QTimeZone::utc()).toMSecsSinceEpoch());
        if (time > axis.high) return;
        if (time >= axis.low)
            axis.ticks.push_back({time, axis_date(time, months < 12 ? "MMM yyyy" : "yyyy")});
    }
}

void add_date_ticks(Axis& axis, double rough) {
    const auto add = [&](double step, const QString& pattern) {
        add_ticks(axis, step, [&](double time) {
            return axis_date(time, std::fmod(time, kAxisDay) == 0 ? "MMM d" : pattern);
        });
    };
    if (rough < 500) return add(round_step_from(std::max(rough, 1.0)), "mm:ss.zzz");
    for (const double seconds :
         {1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10'800, 21'600, 43'200}) {
        if (seconds * 1000 >= rough) return add(seconds * 1000, seconds < 60 ? "HH:mm:ss" : "HH:mm");
    }
    for (const double days : {1, 2, 3, 7, 14}) {
        if (days * kAxisDay >= rough) return add(days * kAxisDay, {});
    }
    for (const int months : {1, 3, 6}) {
        if (months * 31 * kAxisDay >= rough) return add_month_ticks(axis, months);
    }
    add_month_ticks(axis, 12 * qRound(round_step_from(std::max(rough / 366 / kAxisDay, 1.0))));
}

Axis category_axis(const ChartData& data, int length, const QFontMetrics& metrics) {
    const qsizetype count = data.categories.size();
    Axis axis{-0.5, static_cast<double>(count) - 0.5};
    const auto label = [&](qsizetype place) {
        return metrics.elidedText(data.categories[place], Qt::ElideRight, 150);
    };
    // Bars that lie flat run down the page, and each has room for its name.
    if (data.lies_flat) {
        for (qsizetype place = 0; place < count; ++place)
            axis.ticks.push_back({static_cast<double>(place), label(count - 1 - place)});
        return axis;
    }
    int widest = 0;
    for (qsizetype place = 0; place < std::min<qsizetype>(count, 60); ++place)
        widest = std::max(widest, metrics.horizontalAdvance(label(place)));
    const qsizetype stride = count * (widest + 12) / std::max(length, 1) + 1;
    for (qsizetype place = stride / 2; place < count; place += stride)
        axis.ticks.push_back({static_cast<double>(place), label(place)});
    return axis;
}

}  // namespace

int Axis::widest_label(const QFontMetrics& metrics) const {
    int widest = 0;
    for (const Tick& tick : ticks) widest = std::max(widest, metrics.horizontalAdvance(tick.label));
    return widest;
}

Axis value_axis(const ChartData& data, int length) {
    auto [low, high] = extent_of(data, &Series::Point::y);
    if (data.spec.kind == ChartSpec::Kind::Bar || data.spec.kind == ChartSpec::Kind::Area) {
        low = std::min(low, 0.0);
        high = std::max(high, 0.0);
    }
    Axis axis = axis_between(low, high, high == 0 ? 1 : std::abs(high) / 100);
    if (data.lies_flat || !std::isfinite(axis.high - axis.low)) return axis;
    const double step = round_step_from((axis.high - axis.low) / std::clamp(length / 28, 2, 7));
    axis.low = std::floor(axis.low / step) * step;
    axis.high = std::ceil(axis.high / step) * step;
    add_ticks(axis, step, axis_number);
    return axis;
}

Axis place_axis(const ChartData& data, int length, const QFontMetrics& metrics) {
    if (data.scale == ChartData::Scale::Categories) return category_axis(data, length, metrics);

    const auto [low, high] = extent_of(data, &Series::Point::x);
    const bool has_dates = data.scale == ChartData::Scale::Dates && std::max(-low, high) < 1e15;
    Axis axis = axis_between(low, high, has_dates ? 1000 : 1);
    if (!std::isfinite(axis.high - axis.low)) return axis;
    // Marks at either end are not cut in half.
    const double margin = (axis.high - axis.low) * 5 / std::max(length, 10);
    axis = {axis.low - margin, axis.high + margin};
    const int label_width =
        metrics.horizontalAdvance(has_dates ? "00:00:00" : axis_number(std::round(high))) + 36;
    const double rough = (axis.high - axis.low) / std::max(length / label_width, 2);
    has_dates ? add_date_ticks(axis, rough) : add_ticks(axis, round_step_from(rough), axis_number);
    return axis;
}

}  // namespace tideline::widgets
