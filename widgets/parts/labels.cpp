#include "parts/labels.h"

#include <QPainter>
#include <QStyle>

namespace tideline::widgets {

QLabel* make_label(const QFont& font, Ink ink, const QString& text) {
    auto* label = new QLabel(text);
    label->setTextFormat(Qt::PlainText);
    label->setFont(font);
    set_ink(*label, ink);
    return label;
}

QLabel* make_paragraph(const QFont& font, Ink ink, const QString& text) {
    QLabel* label = make_label(font, ink, text);
    label->setWordWrap(true);
    label->setMinimumWidth(1);
    label->setTextInteractionFlags(Qt::TextSelectableByMouse);
    return label;
}

void set_ink(QLabel& label, Ink ink) {
    // The style sheet has a rule for each of these.
    constexpr std::array kNames{"text", "muted", "faint", "on-accent", "accent", "good", "caution", "bad"};
    const QString name = kNames.at(static_cast<std::size_t>(ink));
    const QVariant before = label.property("ink");
    if (before == name) return;
    label.setProperty("ink", name);
    if (!before.isValid()) return;
    const QFont font = label.font();  // Polishing goes back to the font that it first had.
    label.style()->polish(&label);
    label.setFont(font);
}

Readout::Readout(const QFont& font, Ink ink, Qt::Alignment alignment) : ink_(ink), alignment_(alignment) {
    setFont(font);
    setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Fixed);
}

QSize Readout::sizeHint() const {
    return {has_own_width_ ? fontMetrics().horizontalAdvance(text_) + 2 : 0, fontMetrics().height()};
}

void Readout::set_text(const QString& text) {
    if (std::exchange(text_, text) == text) return;
    setAccessibleName(text);
    if (has_own_width_) updateGeometry();
    update();
}

void Readout::set_ink(Ink ink) {
    if (std::exchange(ink_, ink) != ink) update();
}

void Readout::paintEvent(QPaintEvent* /*event*/) {
    const QRect room = contentsRect();
    QPainter painter(this);
    painter.setPen(theme().tone(ink_).ink);
    painter.drawText(room, static_cast<int>(alignment_ | Qt::AlignVCenter) | Qt::TextSingleLine,
                     fontMetrics().elidedText(text_, Qt::ElideRight, room.width()));
}

}  // namespace tideline::widgets
