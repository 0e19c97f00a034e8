#include "chart/plot.h"

#include <QMouseEvent>
#include <QPainter>

#include <cmath>

#include "theme/theme.h"

namespace tideline::widgets {
namespace {

QFont axis_font() {
    return ui_font(12);
}

QString plotted_number(double value) {
    return QLocale(QLocale::English).toString(value, 'g', 12);
}

}  // namespace

Plot::Plot() : Canvas(tr("Chart")) {
    setMouseTracking(true);
}

void Plot::show_series(Series series, ChartChoice::Kind kind, const QString& placeholder) {
    series_ = std::move(series);
    kind_ = kind;
    placeholder_ = placeholder;
    if (!series_.points.empty()) choose_range();
    lay_out();
    viewport()->update();
}

void Plot::paint(QPainter& painter) const {
    if (!can_plot()) return;
    painter.setFont(axis_font());
    paint_axes(painter);
    painter.setRenderHint(QPainter::Antialiasing);
    if (kind_ == ChartChoice::Kind::Bar)
        paint_bars(painter);
    else
        paint_line(painter);
    paint_readout(painter);
}

QString Plot::placeholder() const {
    if (can_plot()) return {};
    return series_.points.empty() ? placeholder_ : tr("The numbers are too large to plot.");
}

void Plot::lay_out() {
    if (!can_plot()) return;
    const QFontMetrics metrics(axis_font());
    int widest = 0;
    for (const double value : ticks())
        widest = std::max(widest, metrics.horizontalAdvance(plotted_number(value)));
    frame_ = QRectF(area()).adjusted(widest + 22, 28, -18, -26);
}

void Plot::mouseMoveEvent(QMouseEvent* event) {
    pointer_x_ = event->position().x();
    viewport()->update();
}

void Plot::leaveEvent(QEvent* /*event*/) {
    pointer_x_.reset();
    viewport()->update();
}

bool Plot::can_plot() const {
    return !series_.points.empty() && std::isfinite(high_ - low_);
}

/// Round numbers, with zero among them for bars. Rounding noise in a level line is not magnified.
void Plot::choose_range() {
    const auto [least, most] = std::ranges::minmax(series_.points, {}, &Series::Point::y);
    low_ = kind_ == ChartChoice::Kind::Bar ? std::min(least.y, 0.0) : least.y;
    high_ = kind_ == ChartChoice::Kind::Bar ? std::max(most.y, 0.0) : most.y;
    if (high_ - low_ <= std::abs(high_) * 1e-10) {
        const double margin = high_ == 0 ? 1 : std::abs(high_) / 100;
        low_ -= margin;
        high_ += margin;
    }
    const double rough = (high_ - low_) / 5;
    const double power = std::pow(10, std::floor(std::log10(rough)));
    for (const double factor : {10, 5, 2, 1}) {
        if (factor * power >= rough) step_ = factor * power;
    }
    low_ = std::floor(low_ / step_) * step_;
    high_ = std::ceil(high_ / step_) * step_;
}

std::vector<double> Plot::ticks() const {
    const int steps = std::clamp(qRound((high_ - low_) / step_), 1, 12);
    std::vector<double> values;
    for (int step = 0; step <= steps; ++step) values.push_back((std::round(low_ / step_) + step) * step_);
    return values;
}

double Plot::y_of(double value) const {
    return frame_.bottom() - (value - low_) / (high_ - low_) * frame_.height();
}

QPointF Plot::position_of(std::size_t point) const {
    const auto& points = series_.points;
    const double width = points.back().x - points.front().x;
    const double share = kind_ == ChartChoice::Kind::Bar || width == 0 || !std::isfinite(width)
                             ? (static_cast<double>(point) + 0.5) / static_cast<double>(points.size())
                             : (points[point].x - points.front().x) / width;
    return {frame_.left() + share * frame_.width(), y_of(points[point].y)};
}

void Plot::paint_axes(QPainter& painter) const {
    const QFontMetrics metrics(axis_font());
    for (const double value : ticks()) {
        const double y = std::round(y_of(value));
        painter.fillRect(QRectF(frame_.left(), y, frame_.width(), 1),
                         value == 0 ? theme().outline : theme().rule);
        painter.drawText(QRectF(0, y - 10, frame_.left() - 8, 20), Qt::AlignRight | Qt::AlignVCenter,
                         plotted_number(value));
    }
    double taken = -20;
    for (std::size_t point = 0; point < series_.points.size(); ++point) {
        const double x = position_of(point).x();
        if (x < taken + 8) continue;
        const QString label = metrics.elidedText(series_.points[point].label, Qt::ElideRight, 150);
        const double length = metrics.horizontalAdvance(label);
        const double left = std::max(std::min(x - length / 2, area().width() - length - 4), 2.0);
        if (left < taken + 8) continue;
        painter.drawText(QPointF(left, frame_.bottom() + 18), label);
        taken = left + length + (series_.holds_values ? 24 : 0);
    }
}

void Plot::paint_line(QPainter& painter) const {
    // Qt strokes a long, wide polyline far more slowly than its segments.
    QList<QLineF> segments;
    QPointF last = position_of(0);
    for (std::size_t point = 1; point < series_.points.size(); ++point) {
        const QPointF next = position_of(point);
        const QPointF corner = series_.holds_values ? QPointF(next.x(), last.y()) : last;
        if (corner != last) segments << QLineF(last, corner);
        if (corner != next) segments << QLineF(corner, next);
        last = next;
    }
    painter.setPen(QPen(theme().accent.ink, segments.size() > 600 ? 0 : 2, Qt::SolidLine, Qt::RoundCap));
    painter.drawLines(segments);
    painter.setBrush(theme().accent.ink);
    painter.drawEllipse(last, 2.5, 2.5);
}

void Plot::paint_bars(QPainter& painter) const {
    const double half = std::min(frame_.width() / static_cast<double>(series_.points.size()) * 0.38, 36.0);
    for (std::size_t point = 0; point < series_.points.size(); ++point) {
        const QPointF top = position_of(point);
        painter.fillRect(QRectF(top - QPointF(half, 0), QPointF(top.x() + half, y_of(0))).normalized(),
                         theme().accent.ink);
    }
}

/// The point under the pointer; or else, over time, the last.
void Plot::paint_readout(QPainter& painter) const {
    const QRectF strip(frame_.left(), 2, frame_.width(), 20);
    painter.setPen(theme().muted);
    painter.drawText(strip, Qt::AlignRight | Qt::AlignVCenter, series_.note);
    if (!pointer_x_ && !series_.holds_values) return;

    std::size_t nearest = series_.points.size() - 1;
    for (std::size_t point = 0; pointer_x_ && point < series_.points.size(); ++point) {
        if (std::abs(position_of(point).x() - *pointer_x_) < std::abs(position_of(nearest).x() - *pointer_x_))
            nearest = point;
    }
    painter.setPen(QPen(theme().text, 1.5));
    painter.setBrush(theme().surface);
    painter.drawEllipse(position_of(nearest), 3.5, 3.5);
    painter.setFont(ui_font(12, QFont::DemiBold));
    painter.drawText(strip, Qt::AlignVCenter,
                     series_.points[nearest].label + ":  " + plotted_number(series_.points[nearest].y));
}

}  // namespace tideline::widgets
