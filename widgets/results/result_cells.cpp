#include "results/result_cells.h"

#include <QLineEdit>
#include <QPainter>

#include "theme/theme.h"

namespace tideline::widgets {

namespace {

Tone line_tone(RowChange change) {
    if (change == RowChange::Added) return theme().good;
    if (change == RowChange::Removed) return theme().bad;
    return {theme().muted, theme().surface};
}

/// As large as the table's.
QFont header_font(const QHeaderView& header) {
    QFont font = ui_font(13, QFont::DemiBold);
    font.setPointSizeF(header.parentWidget()->font().pointSizeF());
    return font;
}

void paint_line_background(QPainter& painter, const QRect& rect, const QColor& color) {
    painter.fillRect(rect, color);
    painter.fillRect(rect.x(), rect.bottom(), rect.width(), 1, theme().rule);
}

}  // namespace

CellDelegate::CellDelegate(const ResultModel& model, QObject* parent)
    : QStyledItemDelegate(parent), model_(model) {}

void CellDelegate::paint(QPainter* painter, const QStyleOptionViewItem& option,
                         const QModelIndex& index) const {
    const Line& line = model_.line(index.row());
    const bool is_null = !model_.grid().cell(index.row(), index.column());
    const bool selected = option.state & QStyle::State_Selected;
    const QVariant former = index.data(ResultModel::kFormerRole);
    const QColor wash = former.isValid() ? theme().caution.wash : line_tone(model_.change(index.row())).wash;
    paint_line_background(*painter, option.rect, selected ? theme().text_selection : wash);

    QFont font = option.font;
    if (is_null) font.setItalic(true);
    const QRect inside = option.rect.adjusted(kCellPadding, 0, -kCellPadding, -1);
    painter->save();
    painter->setFont(font);
    painter->setPen(is_null || line.copies == 0 ? theme().muted : theme().text);
    const int alignment = index.data(Qt::TextAlignmentRole).toInt() | Qt::TextSingleLine;
    QRect drawn;
    painter->drawText(inside, alignment,
                      option.fontMetrics.elidedText(index.data().toString(), Qt::ElideRight, inside.width()),
                      &drawn);
    // The old value goes on the ragged side, if there is room, so that the new one stays in line.
    const int taken = drawn.width() + 8;
    const QRect rest = alignment & Qt::AlignRight ? inside.adjusted(-kCellPadding + 2, 0, -taken, 0)
                                                  : inside.adjusted(taken, 0, 0, 0);
    if (former.isValid() && former != index.data() &&
        option.fontMetrics.horizontalAdvance(former.toString()) <= rest.width()) {
        font.setStrikeOut(true);
        painter->setFont(font);
        painter->setPen(theme().faint);
        painter->drawText(rest, alignment, former.toString());
    }
    painter->restore();
}

QSize CellDelegate::sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const {
    return {option.fontMetrics.horizontalAdvance(index.data().toString()) + 2 * kCellPadding + 2,
            option.fontMetrics.height()};
}

QWidget* CellDelegate::createEditor(QWidget* parent, const QStyleOptionViewItem& option,
                                    const QModelIndex& index) const {
    auto* field = new QLineEdit(parent);
    field->setAccessibleName(index.model()->headerData(index.column(), Qt::Horizontal).toString());
    field->setMaxLength(std::numeric_limits<int>::max());
    field->setFont(option.font);
    field->setStyleSheet("padding: 0 8px; border-radius: 0");
    return field;
}

/// Untouched, the field would turn NULL into empty text.
void CellDelegate::setModelData(QWidget* editor, QAbstractItemModel* model, const QModelIndex& index) const {
    if (const auto* field = qobject_cast<QLineEdit*>(editor); field->isModified())
        model->setData(index, field->text());
}

ColumnHeader::ColumnHeader(QWidget* parent) : QHeaderView(Qt::Horizontal, parent) {
    setSectionsClickable(true);
}

QSize ColumnHeader::sectionSizeFromContents(int section) const {
    const QFontMetrics metrics(header_font(*this));
    const QString name = model()->headerData(section, Qt::Horizontal).toString();
    return {metrics.horizontalAdvance(name) + 2 * kCellPadding + 2, metrics.height() + 12};
}

void ColumnHeader::paintSection(QPainter* painter, const QRect& rect, int section) const {
    const bool sorted = section == sortIndicatorSection();
    const int alignment = model()->headerData(section, Qt::Horizontal, Qt::TextAlignmentRole).toInt();
    const QRect inside = rect.adjusted(kCellPadding, 0, -kCellPadding, 0);
    painter->fillRect(rect, theme().sunken);
    painter->setFont(header_font(*this));
    painter->setPen(sorted ? theme().accent.ink : theme().muted);
    const QString name = model()->headerData(section, Qt::Horizontal).toString();
    QRect drawn;
    painter->drawText(inside, alignment | Qt::TextSingleLine,
                      painter->fontMetrics().elidedText(name, Qt::ElideRight, inside.width()), &drawn);
    if (!sorted) return;

    // On the name's ragged side, so that the name stays in line with its values.
    const int arrow_left = alignment & Qt::AlignRight ? drawn.left() - kCellPadding : drawn.right() + 2;
    painter->setFont(ui_font(11, QFont::Bold));
    painter->drawText(QRect(arrow_left, rect.top(), kCellPadding, rect.height()), Qt::AlignCenter,
                      sortIndicatorOrder() == Qt::AscendingOrder ? "↑" : "↓");
}

Gutter::Gutter(const ResultModel& model, QWidget* parent) : QHeaderView(Qt::Vertical, parent), model_(model) {
    setSectionsClickable(true);
    setSectionResizeMode(Fixed);
    setDefaultSectionSize(QFontMetrics(header_font(*this)).height() + 10);
}

QSize Gutter::sizeHint() const {
    const QString widest = ("+ " + format_copies(model_.sheet()->most_copies())).trimmed();
    return {kCellPadding + QFontMetrics(header_font(*this)).horizontalAdvance(widest) + 4, 0};
}

void Gutter::paintSection(QPainter* painter, const QRect& rect, int section) const {
    const Tone tone = line_tone(model_.change(section));
    paint_line_background(*painter, rect, tone.wash);
    painter->setFont(header_font(*this));
    painter->setPen(tone.ink);
    painter->drawText(rect.adjusted(kCellPadding, 0, 0, -1), Qt::AlignVCenter,
                      model_.headerData(section, Qt::Vertical).toString());
}

}  // namespace tideline::widgets
