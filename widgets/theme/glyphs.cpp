#include "theme/glyphs.h"

#include <QIconEngine>

namespace tideline::widgets {
namespace {

/// Asks the theme each time that it is drawn.
class GlyphIconEngine final : public QIconEngine {
public:
    GlyphIconEngine(Glyph glyph, Ink ink) : glyph_(glyph), ink_(ink) {}

    QIconEngine* clone() const override { return new GlyphIconEngine(glyph_, ink_); }
    void paint(QPainter* painter, const QRect& rect, QIcon::Mode mode, QIcon::State /*state*/) override {
        paint_glyph(*painter, glyph_, QRectF(rect).center(), color(mode));
    }
    QPixmap pixmap(const QSize& size, QIcon::Mode mode, QIcon::State /*state*/) override {
        return glyph_pixmap(glyph_, color(mode), size.width() / 16.0);
    }

private:
    QColor color(QIcon::Mode mode) const {
        return theme().tone(mode == QIcon::Disabled ? Ink::Faint : ink_).ink;
    }

    Glyph glyph_;
    Ink ink_;
};

}  // namespace

void paint_glyph(QPainter& painter, Glyph glyph, QPointF center, const QColor& color) {
    const QPen stroke(color, 1.5, Qt::SolidLine, Qt::RoundCap);
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.translate(center);
    painter.setPen(Qt::NoPen);
    painter.setBrush(color);
    switch (glyph) {
        case Glyph::Dot: painter.drawEllipse(QPointF(), 4, 4); break;
        case Glyph::Play: painter.drawPolygon(QPolygonF({{-4, -5}, {5, 0}, {-4, 5}})); break;
        case Glyph::Stop: painter.drawRoundedRect(QRectF(-4, -4, 8, 8), 1, 1); break;
        case Glyph::Hold: painter.drawPolygon(QPolygonF({{-5, -4}, {5, -4}, {0, 4}})); break;
        case Glyph::Query: painter.drawPolygon(QPolygonF({{0, -3}, {4, 0}, {0, 3}, {-4, 0}})); break;
        case Glyph::Frame:
            painter.setPen(stroke);
            painter.setBrush(Qt::NoBrush);
            painter.drawRect(QRectF(-3.5, -3, 7, 6));
            break;
        case Glyph::Ring:
            painter.setPen(stroke);
            painter.setBrush(Qt::NoBrush);
            painter.drawEllipse(QPointF(), 3.5, 3.5);
            break;
        case Glyph::Alert:
            painter.drawEllipse(QPointF(), 6, 6);
            painter.fillRect(QRectF(-1, -4, 2, 5), theme().surface);
            painter.fillRect(QRectF(-1, 2, 2, 2), theme().surface);
            break;
        case Glyph::Cross:
            painter.setPen(stroke);
            painter.drawLines({QLineF(-3, -3, 3, 3), QLineF(-3, 3, 3, -3)});
            break;
    }
    painter.restore();
}

QPixmap glyph_pixmap(Glyph glyph, const QColor& color, qreal pixel_ratio) {
    constexpr QRectF kBounds(0, 0, 16, 16);
    QPixmap pixmap((kBounds.size() * pixel_ratio).toSize());
    pixmap.setDevicePixelRatio(pixel_ratio);
    pixmap.fill(Qt::transparent);
    QPainter painter(&pixmap);
    paint_glyph(painter, glyph, kBounds.center(), color);
    return pixmap;
}

QIcon glyph_icon(Glyph glyph, Ink ink) {
    return QIcon(new GlyphIconEngine(glyph, ink));
}

void paint_cursor_pill(QPainter& painter, const QRectF& box, const QString& label) {
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(Qt::NoPen);
    painter.setBrush(theme().accent.ink);
    painter.drawRoundedRect(box, 5, 5);
    painter.setPen(theme().on_accent);
    painter.drawText(box, Qt::AlignCenter, label);
}

}  // namespace tideline::widgets
