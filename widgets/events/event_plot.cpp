#include "events/event_plot.h"

#include <QMouseEvent>
#include <QPainter>

#include <cmath>

#include "bridge/event_times.h"
#include "frontiers/lane_text.h"
#include "frontiers/time_scale.h"
#include "theme/glyphs.h"
#include "theme/wording.h"

namespace tideline::widgets {
namespace {

/// Around the frame: for the event times, the key, the windows' labels and the arrival times.
constexpr QMarginsF kPlotMargins(122, 26, 186, 20);
/// Between the frame's sides and its first and last times.
constexpr double kPlotInset = 10;
/// With more marks than this, smooth ones would take too long to draw.
constexpr std::size_t kMostSmoothMarks = 1500;

QColor faded(QColor color, int alpha) {
    color.setAlpha(alpha);
    return color;
}

}  // namespace

EventPlot::EventPlot() : Canvas(tr("Event time against arrival")) {
    viewport()->setCursor(Qt::SplitHCursor);
}

void EventPlot::set_subject(Subject subject) {
    subject_ = std::move(subject);
    lay_out();
}

void EventPlot::show_scene(EventScene scene, const QString& message) {
    scene_ = std::move(scene);
    message_ = message;
    setAccessibleDescription(scene_.empty()
                                 ? message
                                 : tr("%1 on time, %2 late, watermark %3")
                                       .arg(format_count(scene_.on_time_rows), format_count(scene_.late_rows),
                                            event_text(scene_.watermark)));
    viewport()->update();
}

QPointF EventPlot::position_of(api::Time time, double event) const {
    const auto [from, to] = scene_.span;
    const double along = static_cast<double>(std::clamp(time, from, to) - from) /
                         static_cast<double>(std::max<api::Time>(to - from, 1));
    const double up = std::clamp((event - scene_.low) / (scene_.high - scene_.low), 0.0, 1.0);
    return {frame_.left() + kPlotInset + along * (frame_.width() - 2 * kPlotInset),
            frame_.bottom() - up * frame_.height()};
}

QString EventPlot::describe(const QPoint& point) const {
    const Arrival* nearest = nullptr;
    double least = 8;
    for (const std::vector<Arrival>* rows : {&scene_.late, &scene_.on_time}) {
        for (const Arrival& row : *rows) {
            const double distance = QLineF(point, position_of(row.time, row.event)).length();
            if (distance >= least) continue;
            least = distance;
            nearest = &row;
        }
    }
    if (nearest != nullptr)
        return (nearest->is_late ? tr("Late\n%1: %2\nArrived at %3") : tr("On time\n%1: %2\nArrived at %3"))
            .arg(subject_.column, event_text(nearest->event), arrival_text(nearest->time));
    for (const EventScene::Band& band : scene_.bands) {
        if (point.y() < box_of(band).top() || point.y() > box_of(band).bottom()) continue;
        const QString windows = band.windows == 1 ? tr("A window") : tr("%1 windows").arg(band.windows);
        return tr("%1 of %2, from %3 to %4\n")
                   .arg(windows, subject_.view, event_text(band.start), event_text(band.end)) +
               (band.closed_at
                    ? tr("Closed at %1").arg(arrival_text(*band.closed_at))
                    : tr("Open, since the watermark is only %1").arg(event_text(scene_.watermark)));
    }
    return {};
}

void EventPlot::paint(QPainter& painter) const {
    if (scene_.empty()) return;
    painter.setFont(ui_font(12));
    paint_key(painter);
    paint_bands(painter);
    paint_axes(painter);
    paint_watermark(painter);
    paint_rows(painter);
    paint_cursor(painter);
    paint_band_labels(painter);
}

void EventPlot::lay_out() {
    frame_ = QRectF(area()).marginsRemoved(kPlotMargins);
    if (subject_.view.isEmpty()) frame_.setRight(area().width() - 76);
    frame_.setSize(frame_.size().expandedTo({2 * kPlotInset + 1, 1}));
    emit resized();
}

void EventPlot::mousePressEvent(QMouseEvent* event) {
    mouseMoveEvent(event);
}

void EventPlot::mouseMoveEvent(QMouseEvent* event) {
    if (scene_.empty() || !event->buttons().testFlag(Qt::LeftButton)) return;
    const double along =
        (event->position().x() - frame_.left() - kPlotInset) / (frame_.width() - 2 * kPlotInset);
    const auto [from, to] = scene_.span;
    emit time_chosen(from + std::llround(std::clamp(along, 0.0, 1.0) * static_cast<double>(to - from)));
}

void EventPlot::wheelEvent(QWheelEvent* event) {
    emit zoomed(std::pow(1.25, event->angleDelta().y() / 120.0));
}

void EventPlot::keyPressEvent(QKeyEvent* event) {
    switch (event->key()) {
        case Qt::Key_Plus:
        case Qt::Key_Equal: emit zoomed(2); break;
        case Qt::Key_Minus: emit zoomed(0.5); break;
        case Qt::Key_End:
        case Qt::Key_Escape: emit live_chosen(); break;
        default: Canvas::keyPressEvent(event);
    }
}

QString EventPlot::event_text(double event) const {
    return format_event_time(event, subject_.is_integer);
}

QString EventPlot::arrival_text(api::Time time) const {
    return format_time(time, subject_.timeline.unix_milliseconds);
}

QString EventPlot::band_label(const EventScene::Band& band) const {
    QStringList parts{band.closed_at ? tr("closed") : tr("open")};
    if (band.rows) parts << format_row_count(band.rows->first);
    if (band.rows && band.rows->second > 0) parts << tr("%1 late").arg(format_count(band.rows->second));
    return parts.join(" · ");
}

QRectF EventPlot::box_of(const EventScene::Band& band) const {
    return {QPointF(frame_.left(), std::round(position_of(0, band.end).y())),
            QPointF(frame_.right(), std::round(position_of(0, band.start).y()))};
}

void EventPlot::paint_key(QPainter& painter) const {
    const double middle = kPlotMargins.top() / 2;
    double x = frame_.left();
    const auto write = [&](const QString& text, const QColor& ink) {
        const double room = area().width() - x - 8;
        const QString shown = painter.fontMetrics().elidedText(text, Qt::ElideRight, static_cast<int>(room));
        painter.setPen(ink);
        painter.drawText(QRectF(x, 0, std::max(room, 0.0), 2 * middle), Qt::AlignVCenter | Qt::TextSingleLine,
                         shown);
        x += painter.fontMetrics().horizontalAdvance(shown) + 16;
    };
    const auto mark = [&](Glyph glyph, const QColor& ink) {
        paint_glyph(painter, glyph, {x + 4, middle}, ink);
        x += 14;
    };
    painter.setPen(theme().muted);
    painter.drawText(
        QRectF(0, 0, x - 8, 2 * middle), Qt::AlignRight | Qt::AlignVCenter | Qt::TextSingleLine,
        painter.fontMetrics().elidedText(subject_.column + " ↑", Qt::ElideMiddle, static_cast<int>(x) - 16));
    mark(Glyph::Dot, theme().accent.ink);
    write(tr("%1 on time").arg(format_count(scene_.on_time_rows)), theme().text);
    mark(Glyph::Cross, theme().bad.ink);
    write(tr("%1 late").arg(format_count(scene_.late_rows)), theme().text);
    painter.fillRect(QRectF(x, middle - 1, 14, 2), theme().good.ink);
    x += 20;
    write(tr("watermark %1").arg(event_text(scene_.watermark)), theme().text);
    if (!subject_.view.isEmpty()) {
        painter.fillRect(QRectF(x, middle - 5, 14, 10), theme().readable);
        x += 20;
        write(tr("windows of %1").arg(subject_.view), theme().text);
    }
    if (!scene_.is_whole) write(tr("Some rows are left out."), theme().muted);
    if (scene_.came_at_once) write(tr("These all came at one time."), theme().muted);
}

void EventPlot::paint_axes(QPainter& painter) const {
    constexpr double kLinePitch = 30;
    painter.setPen(theme().muted);
    const bool has_dates = !subject_.is_integer || is_plausible_date(scene_.high);
    const api::Time rise = round_up((scene_.high - scene_.low) * kLinePitch / frame_.height(), has_dates);
    const double first = std::ceil(scene_.low / static_cast<double>(rise));
    for (int line = 0; line <= frame_.height() / kLinePitch; ++line) {
        const double event = (first + line) * static_cast<double>(rise);
        if (event > scene_.high) break;
        const double y = std::round(position_of(0, event).y());
        painter.fillRect(QRectF(frame_.left(), y, frame_.width(), 1), faded(theme().outline, 70));
        if (y < frame_.top() + 4) continue;
        painter.drawText(QRectF(0, y - 10, frame_.left() - 8, 20), Qt::AlignRight | Qt::AlignVCenter,
                         has_dates ? date_tick_label(event, rise) : event_text(event));
    }

    constexpr double kLabelPitch = 130;
    const auto [from, to] = scene_.span;
    const api::Time step = round_up(static_cast<double>(to - from) * kLabelPitch / frame_.width(),
                                    subject_.timeline.unix_milliseconds);
    for (api::Time time = (from + step - 1) / step * step; time <= to; time += step) {
        const double x = std::round(position_of(time, 0).x());
        painter.fillRect(QRectF(x, frame_.bottom(), 1, 4), theme().faint);
        const bool is_under_cursor = scene_.marks_cursor && scene_.cursor &&
                                     scene_.span.contains(*scene_.cursor) &&
                                     std::abs(position_of(*scene_.cursor, 0).x() - x) < 110;
        if (x < frame_.right() - 30 && !is_under_cursor)
            painter.drawText(QRectF(x - 70, frame_.bottom() + 3, 140, 17), Qt::AlignCenter,
                             tick_label(time, step, subject_.timeline));
    }
    painter.fillRect(QRectF(frame_.left(), frame_.bottom(), frame_.width(), 1), theme().outline);
    painter.drawText(QRectF(frame_.right() + 8, frame_.bottom() + 3, 100, 17), Qt::AlignVCenter,
                     tr("arrival →"));
}

/// A window is tinted from the time when it closed.
void EventPlot::paint_bands(QPainter& painter) const {
    for (const EventScene::Band& band : scene_.bands) {
        QRectF box = box_of(band);
        box.setTop(std::min(box.top() + 1, box.bottom() - 1));
        painter.fillRect(
            box, faded(band.closed_at ? theme().readable : theme().caution.wash, band.closed_at ? 60 : 170));
        if (!band.closed_at) continue;
        box.setLeft(position_of(*band.closed_at, 0).x());
        painter.fillRect(box, faded(theme().readable, 170));
    }
}

void EventPlot::paint_band_labels(QPainter& painter) const {
    painter.setFont(ui_font(11));
    double taken = HUGE_VAL;
    for (const EventScene::Band& band : scene_.bands) {
        const QRectF box = box_of(band);
        if (box.height() < kLabelledBandHeight - 1 || box.center().y() > taken - kLabelledBandHeight + 1)
            continue;
        taken = box.center().y();
        painter.setPen(band.closed_at ? theme().muted : theme().caution.ink);
        painter.drawText(QRectF(box.right() + 8, taken - 10, kPlotMargins.right() - 8, 20), Qt::AlignVCenter,
                         band_label(band));
    }
}

void EventPlot::paint_watermark(QPainter& painter) const {
    if (scene_.watermarks.empty()) return;
    QList<QLineF> segments;
    QPointF last = position_of(scene_.watermarks.front().time, scene_.watermarks.front().value);
    for (const WatermarkStep& step : scene_.watermarks) {
        const QPointF next = position_of(step.time, step.value);
        // On a log's own timeline the watermark is virtual time, and so a straight line.
        const QPointF corner = subject_.timeline.follows_clock ? QPointF(next.x(), last.y()) : last;
        segments << QLineF(last, corner) << QLineF(corner, next);
        last = next;
    }
    segments << QLineF(last, QPointF(frame_.right(), last.y()));
    painter.setPen(QPen(theme().good.ink, 2));
    painter.drawLines(segments);
}

void EventPlot::paint_rows(QPainter& painter) const {
    const bool is_smooth = scene_.on_time.size() + scene_.late.size() <= kMostSmoothMarks;
    painter.setRenderHint(QPainter::Antialiasing, is_smooth);
    painter.setPen(Qt::NoPen);
    painter.setBrush(faded(theme().accent.ink, 200));
    for (const Arrival& row : scene_.on_time) {
        const QPointF place = position_of(row.time, row.event);
        if (is_smooth)
            painter.drawEllipse(place, 2.6, 2.6);
        else
            painter.fillRect(QRect(place.toPoint() - QPoint(1, 1), QSize(2, 2)), theme().accent.ink);
    }
    QList<QLineF> crosses;
    for (const Arrival& row : scene_.late) {
        const QPointF place = position_of(row.time, row.event);
        crosses << QLineF(-3, -3, 3, 3).translated(place) << QLineF(-3, 3, 3, -3).translated(place);
    }
    painter.setPen(QPen(theme().bad.ink, is_smooth ? 1.5 : 0));
    painter.drawLines(crosses);
    painter.setRenderHint(QPainter::Antialiasing, false);
}

/// What had not come by then is veiled.
void EventPlot::paint_cursor(QPainter& painter) const {
    if (!scene_.marks_cursor) return;
    if (!scene_.cursor || *scene_.cursor > scene_.span.to) return;
    const double x =
        *scene_.cursor < scene_.span.from ? frame_.left() : std::round(position_of(*scene_.cursor, 0).x());
    painter.fillRect(QRectF(QPointF(x + 2, frame_.top() - 2), frame_.bottomRight()),
                     faded(theme().surface, 175));
    painter.fillRect(QRectF(x, frame_.top(), 2, frame_.height() + 2), theme().accent.ink);

    const QString label = arrival_text(*scene_.cursor);
    painter.setFont(ui_font(12, QFont::DemiBold));
    const double length = painter.fontMetrics().horizontalAdvance(label) + 16;
    const QRectF pill(x + 1 - length / 2, frame_.bottom() + 2, length, 18);
    paint_cursor_pill(painter, pill, label);
}

}  // namespace tideline::widgets
