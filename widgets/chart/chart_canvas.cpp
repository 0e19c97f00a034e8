#include "chart/chart_canvas.h"

#include <QMouseEvent>
#include <QPainter>
#include <cmath>

#include "theme/wording.h"

namespace tideline::widgets {

ChartCanvas::ChartCanvas() : Canvas(tr("Chart")) {
    viewport()->setMouseTracking(true);
    connect(&ThemeWatch::instance(), &ThemeWatch::changed, this, &ChartCanvas::lay_out);
}

void ChartCanvas::stage(ChartDataPtr data, const QString& message) {
    if (*data == *staged_.data && message == staged_.message) return;
    staged_ = {std::move(data), message};
    draw(staged_);
}

void ChartCanvas::show_staged() {
    if (shown_.data == staged_.data) return;
    if (!is_current(staged_)) draw(staged_);
    shown_ = staged_;
    setAccessibleDescription(data().caption);
    viewport()->update();
}

QPoint ChartCanvas::position_of(std::size_t series, std::size_t point) const {
    const auto mark = std::ranges::find_if(shown_.marks, [&](const ChartDrawing::Mark& each) {
        return each.series == series && each.point == point;
    });
    return mark == shown_.marks.end() ? QPoint() : (mark->box.center() * magnification()).toPoint();
}

QString ChartCanvas::describe(const QPoint& point) const {
    const ChartDrawing::Mark* mark = mark_at(point);
    if (mark == nullptr) return {};
    const Series& series = data().series[mark->series];
    const Series::Point& own = series.points[mark->point];
    return QString("%1\n%2: %3\n")
               .arg(own.label, series.name, QLocale(QLocale::English).toString(own.y, 'g', 15)) +
           tr("Click to see its %1").arg(own.rows == 1 ? tr("row") : format_row_count(own.rows));
}

Picture ChartCanvas::picture() const {
    return {data().caption, area().size(), [data = shown_.data, size = area().size()](QPainter& painter) {
                if (ChartDrawing drawing; drawing.update(data, size)) drawing.paint(painter);
            }};
}

void ChartCanvas::paint(QPainter& painter) const {
    if (shown_.image.isNull()) return;
    painter.drawImage(QRect({}, shown_.size), shown_.image);
    const ChartDrawing::Mark* mark = pointer_ ? mark_at(*pointer_) : nullptr;
    if (mark == nullptr) return;
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(QPen(theme().text, 1.5));
    if (data().spec.kind == ChartSpec::Kind::Bar)
        painter.drawRect(mark->box);
    else
        painter.drawEllipse(mark->box.center(), 4, 4);
}

QString ChartCanvas::placeholder() const {
    if (!shown_.image.isNull()) return {};
    if (!data().empty()) return tr("The numbers are too large to plot.");
    return data().note.isEmpty() ? shown_.message : data().note;
}

void ChartCanvas::lay_out() {
    if (!is_current(shown_)) draw(shown_);
    viewport()->update();
    emit resized();
}

void ChartCanvas::mouseMoveEvent(QMouseEvent* event) {
    const ChartDrawing::Mark* before = pointer_ ? mark_at(*pointer_) : nullptr;
    pointer_ = event->pos();
    const ChartDrawing::Mark* mark = mark_at(*pointer_);
    if (mark == before) return;
    viewport()->setCursor(mark != nullptr ? Qt::PointingHandCursor : Qt::ArrowCursor);
    viewport()->update();
    show_tip(*pointer_, describe(*pointer_));
}

void ChartCanvas::mousePressEvent(QMouseEvent* event) {
    const ChartDrawing::Mark* mark = mark_at(event->pos());
    if (mark == nullptr || event->button() != Qt::LeftButton) return;
    const Series series = data().series[mark->series];  // Whoever hears of it may change the chart.
    emit point_chosen(series, series.points[mark->point]);
}

void ChartCanvas::leaveEvent(QEvent* /*event*/) {
    pointer_.reset();
    viewport()->update();
}

bool ChartCanvas::is_current(const Frame& frame) const {
    return frame.size == area().size() && frame.scheme == scheme();
}

void ChartCanvas::draw(Frame& frame) {
    frame = {frame.data, frame.message, area().size(), scheme()};
    if (frame.size.isEmpty() || !drawing_.update(frame.data, frame.size)) return;
    const double ratio = devicePixelRatioF() * magnification();
    frame.image = QImage(frame.size * ratio, QImage::Format_RGB32);
    frame.image.setDevicePixelRatio(ratio);
    frame.image.fill(theme().surface);
    QPainter painter(&frame.image);
    drawing_.paint(painter);
    frame.marks = drawing_.marks();
}

/// The nearest, if any is within reach.
const ChartDrawing::Mark* ChartCanvas::mark_at(const QPoint& point) const {
    double least = data().spec.kind == ChartSpec::Kind::Bar ? 6 : 24;
    const ChartDrawing::Mark* nearest = nullptr;
    for (const ChartDrawing::Mark& mark : shown_.marks) {
        const double distance =
            std::hypot(point.x() - std::clamp<double>(point.x(), mark.box.left(), mark.box.right()),
                       point.y() - std::clamp<double>(point.y(), mark.box.top(), mark.box.bottom()));
        if (distance >= least) continue;
        least = distance;
        nearest = &mark;
    }
    return nearest;
}

}  // namespace tideline::widgets
