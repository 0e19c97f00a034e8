#include "dashboard/big_number.h"

#include <QPainter>

#include "theme/theme.h"

namespace tideline::widgets {

void BigNumber::show_number(const QString& text, const QString& exact, const QString& aside) {
    exact_ = exact;
    if (text == text_ && aside == aside_) return;
    text_ = text;
    aside_ = aside;
    setAccessibleDescription(text + ' ' + aside);
    viewport()->update();
}

void BigNumber::paint(QPainter& painter) const {
    const QRect room = area().adjusted(14, 0, -10, 0);
    int pixels = std::clamp(room.height() * 2 / 3, 14, 64) / 2 * 2;
    while (pixels > 14 &&
           QFontMetrics(ui_font(pixels, QFont::DemiBold)).horizontalAdvance(text_) > room.width())
        pixels -= 2;
    painter.setFont(ui_font(pixels, QFont::DemiBold));
    painter.setPen(theme().text);
    const int baseline = room.center().y() + painter.fontMetrics().capHeight() / 2 + 2;
    const int beside = room.left() + painter.fontMetrics().horizontalAdvance(text_) + 10;
    painter.drawText(room.left(), baseline,
                     painter.fontMetrics().elidedText(text_, Qt::ElideRight, room.width()));
    painter.setFont(ui_font(13));
    painter.setPen(theme().muted);
    painter.drawText(beside, baseline,
                     painter.fontMetrics().elidedText(aside_, Qt::ElideRight, room.right() - beside));
}

}  // namespace tideline::widgets
