// Small shapes, drawn rather than loaded so that they take the theme's colours and stay sharp.
#pragma once

#include <QIcon>
#include <QPainter>

#include "theme/theme.h"

namespace tideline::widgets {

enum class Glyph : std::uint8_t { Dot, Ring, Play, Stop, Cross, Alert, Hold, Query, Frame };

void paint_glyph(QPainter& painter, Glyph glyph, QPointF center, const QColor& color);
QPixmap glyph_pixmap(Glyph glyph, const QColor& color, qreal pixel_ratio);
QIcon glyph_icon(Glyph glyph, Ink ink);

/// The label of the time cursor, in the painter's font.
void paint_cursor_pill(QPainter& painter, const QRectF& box, const QString& label);

}  // namespace tideline::widgets
