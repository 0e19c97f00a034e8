#include "catalog/catalog_delegate.h"

#include "parts/badge.h"
#include "theme/glyphs.h"
#include "theme/theme.h"

namespace tideline::widgets {

namespace {

/// Enlarged as much as the list's own font is, for presenting.
QFont lesser_font(const QStyleOptionViewItem& option, int pixels, QFont::Weight weight) {
    return ui_font(qRound(pixels * option.font.pointSizeF() / ui_font().pointSizeF()), weight);
}

void paint_group_heading(QPainter& painter, const QStyleOptionViewItem& option, const QString& heading) {
    painter.setFont(lesser_font(option, 11, QFont::DemiBold));
    painter.setPen(theme().muted);
    painter.drawText(option.rect.adjusted(11, 0, 0, -3), Qt::AlignBottom, heading.toUpper());
}

void paint_entry_highlight(QPainter& painter, const QStyleOptionViewItem& option) {
    const bool selected = option.state & QStyle::State_Selected;
    if (!selected && !(option.state & QStyle::State_MouseOver)) return;
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(Qt::NoPen);
    painter.setBrush(selected ? theme().accent.wash : theme().sunken);
    painter.drawRoundedRect(option.rect.adjusted(4, 0, -4, 0), 5, 5);
}

/// Returns the width that it took. A badge has only the room that the name leaves, which is `spare`.
int paint_entry_aside(QPainter& painter, const QStyleOptionViewItem& option, const QRect& rect, int spare,
                      const CatalogEntry& entry) {
    // A partition's badge would only repeat its table's.
    if (entry.volatility && !entry.troubled && entry.depth == 0) {
        painter.setFont(lesser_font(option, kBadgePixels, QFont::Medium));
        QRect badge({}, badge_size(painter.fontMetrics(), *entry.volatility));
        badge.moveCenter(rect.center());
        badge.moveRight(rect.right());
        painter.setRenderHint(QPainter::Antialiasing);
        if (badge.width() <= spare)
            paint_badge(painter, badge, *entry.volatility);
        else if (spare >= 18)
            paint_badge_symbol(painter, QPointF(rect.right() - 8, rect.center().y() + 1), *entry.volatility);
        return 0;
    }
    painter.setFont(lesser_font(option, 12, entry.troubled ? QFont::DemiBold : QFont::Normal));
    painter.setPen(entry.troubled ? theme().bad.ink : theme().muted);
    const QString note =
        entry.troubled ? entry.note : painter.fontMetrics().elidedText(entry.note, Qt::ElideRight, spare);
    painter.drawText(rect, Qt::AlignRight | Qt::AlignVCenter, note);
    return entry.troubled ? painter.fontMetrics().horizontalAdvance(note) + 6 : 0;
}

void paint_fold_arrow(QPainter& painter, QPointF center, bool is_open) {
    const QPolygonF arrow =
        is_open ? QPolygonF({{-4, -2}, {4, -2}, {0, 3}}) : QPolygonF({{-2, -4}, {-2, 4}, {3, 0}});
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(Qt::NoPen);
    painter.setBrush(theme().muted);
    painter.drawPolygon(arrow.translated(center));
}

void paint_entry(QPainter& painter, const QStyleOptionViewItem& option, const CatalogEntry& entry) {
    if (entry.object || entry.partitions_of) paint_entry_highlight(painter, option);
    const QRect inside = option.rect.adjusted(37 + (10 * entry.depth), 0, -8, 0);
    const QPointF mark(inside.left() - 9, inside.center().y() + 1);
    if (entry.timeline) paint_glyph(painter, Glyph::Dot, mark, theme().timeline(*entry.timeline));
    if (entry.partitions_of) paint_fold_arrow(painter, mark, entry.is_open);
    if (entry.has_columns && entry.depth == 0)
        paint_fold_arrow(painter, mark - QPointF(14, 0), entry.is_open);
    int taken = option.fontMetrics.horizontalAdvance(entry.name) + 6;
    if (entry.is_subscribed) {
        painter.setFont(lesser_font(option, 11, QFont::Medium));
        painter.setPen(theme().accent.ink);
        const QString live = QObject::tr("live");
        if (const int width = painter.fontMetrics().horizontalAdvance(live);
            !entry.troubled && taken + width <= inside.width()) {
            painter.drawText(inside.adjusted(taken, 1, 0, 0), Qt::AlignVCenter, live);
            taken += width + 6;
        }
    }
    const int room =
        inside.width() - paint_entry_aside(painter, option, inside, inside.width() - taken, entry);
    painter.setFont(option.font);
    painter.setPen(entry.partitions_of ? theme().muted : theme().text);
    painter.drawText(
        inside, Qt::AlignVCenter | Qt::TextSingleLine,
        // Partitions' names differ at their ends.
        option.fontMetrics.elidedText(entry.name, entry.depth > 0 ? Qt::ElideMiddle : Qt::ElideRight, room));
}

}  // namespace

CatalogDelegate::CatalogDelegate(const CatalogModel& model, QObject* parent)
    : QAbstractItemDelegate(parent), model_(model) {}

void CatalogDelegate::paint(QPainter* painter, const QStyleOptionViewItem& option,
                            const QModelIndex& index) const {
    const CatalogEntry& entry = model_.entry(index);
    painter->save();
    if (entry.heading)
        paint_group_heading(*painter, option, entry.name);
    else
        paint_entry(*painter, option, entry);
    painter->restore();
}

QSize CatalogDelegate::sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const {
    return {0, option.fontMetrics.height() + (model_.entry(index).heading ? 9 : 6)};
}

}  // namespace tideline::widgets
