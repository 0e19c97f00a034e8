#include "frontiers/frontier_key.h"

#include "frontiers/lane_painter.h"
#include "theme/glyphs.h"
#include "theme/theme.h"

namespace tideline::widgets {

namespace {

struct KeyItem {
    QString label;
    void (*paint_sample)(QPainter&, const QRect&) = nullptr;
};

std::array<KeyItem, 5> key_items() {
    return {{
        {QObject::tr("compacted"), paint_compacted},
        {QObject::tr("readable"),
         [](QPainter& painter, const QRect& rect) { painter.fillRect(rect, theme().readable); }},
        {QObject::tr("not yet known"), paint_unknown},
        {QObject::tr("read hold"),
         [](QPainter& painter, const QRect& rect) {
             paint_glyph(painter, Glyph::Hold, QPointF(rect.right() - 4, rect.center().y() + 1),
                         theme().caution.ink);
         }},
        {QObject::tr("query"),
         [](QPainter& painter, const QRect& rect) {
             paint_glyph(painter, Glyph::Query, QPointF(rect.right() - 4, rect.center().y() + 1),
                         theme().text);
         }},
    }};
}

constexpr int kKeyGap = 8;
constexpr int kSampleWidth = 20;
constexpr int kKeyLabelLeft = kKeyGap + kSampleWidth + 6;

}  // namespace

FrontierKey::FrontierKey() {
    setFont(ui_font(12));
}

QSize FrontierKey::sizeHint() const {
    int width = 1;
    for (const KeyItem& item : key_items())
        width += kKeyLabelLeft + fontMetrics().horizontalAdvance(item.label);
    return {width, fontMetrics().height()};
}

void FrontierKey::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.setPen(theme().muted);
    int room = width();
    for (const KeyItem& item : key_items()) {
        const int length = kKeyLabelLeft + fontMetrics().horizontalAdvance(item.label);
        if (length > room) break;
        room -= length;
        item.paint_sample(painter, QRect(kKeyGap, height() / 2 - 6, kSampleWidth, 12));
        painter.drawText(rect().translated(kKeyLabelLeft, 0), Qt::AlignVCenter, item.label);
        painter.translate(length, 0);
    }
}

}  // namespace tideline::widgets
