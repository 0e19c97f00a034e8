#include "parts/canvas.h"

#include <QPainter>
#include <QToolTip>
#include <QWheelEvent>

#include "theme/theme.h"
#include "theme/wording.h"

namespace tideline::widgets {

Canvas::Canvas(const QString& name) {
    setAccessibleName(name);
    viewport()->setAttribute(Qt::WA_OpaquePaintEvent);
}

void Canvas::magnify(double factor) {
    magnification_ = factor;
    lay_out();
    viewport()->update();
}

void Canvas::show_tip(const QPoint& point, const QString& text) {
    QToolTip::showText(viewport()->mapToGlobal(point * magnification_), plain_tooltip(text), viewport());
}

bool Canvas::viewportEvent(QEvent* event) {
    if (event->type() == QEvent::ToolTip) {
        const QPoint point = static_cast<QHelpEvent*>(event)->pos() / magnification_;
        show_tip(point, describe(point));
        return true;
    }
    if (const auto* mouse = dynamic_cast<QMouseEvent*>(event)) {
        QMouseEvent scaled(mouse->type(), mouse->position() / magnification_, mouse->globalPosition(),
                           mouse->button(), mouse->buttons(), mouse->modifiers());
        return QAbstractScrollArea::viewportEvent(&scaled);
    }
    if (const auto* wheel = dynamic_cast<QWheelEvent*>(event)) {
        QWheelEvent scaled(wheel->position() / magnification_, wheel->globalPosition(), wheel->pixelDelta(),
                           wheel->angleDelta(), wheel->buttons(), wheel->modifiers(), wheel->phase(),
                           wheel->inverted());
        return QAbstractScrollArea::viewportEvent(&scaled);
    }
    return QAbstractScrollArea::viewportEvent(event);
}

void Canvas::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(viewport());
    painter.fillRect(viewport()->rect(), theme().surface);
    painter.scale(magnification_, magnification_);
    painter.setFont(ui_font());
    painter.setPen(theme().muted);
    painter.drawText(area(), Qt::AlignCenter | Qt::TextWordWrap, placeholder());
    paint(painter);
}

void Canvas::resizeEvent(QResizeEvent* /*event*/) {
    lay_out();
}

}  // namespace tideline::widgets
