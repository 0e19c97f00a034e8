#include "parts/card.h"

#include <QAbstractButton>
#include <QBoxLayout>
#include <QMouseEvent>
#include <QPainter>

#include "parts/labels.h"
#include "theme/glyphs.h"

namespace tideline::widgets {

namespace {

/// Content keeps this far from a card's bottom, which keeps it off the rounded corners.
constexpr int kCornerRadius = 7;
constexpr int kStripHeight = 11;

/// It is seen only while the pointer is in its card.
class StripButton final : public QAbstractButton {
public:
    StripButton(const QString& name, Glyph glyph) : glyph_(glyph) {
        setAccessibleName(name);
        setToolTip(name);
        setFixedSize(20, kStripHeight - 1);
        setFocusPolicy(Qt::NoFocus);
        setCursor(Qt::ArrowCursor);
        setAttribute(Qt::WA_Hover);
    }

protected:
    void paintEvent(QPaintEvent* /*event*/) override {
        if (!parentWidget()->parentWidget()->underMouse()) return;
        QPainter painter(this);
        paint_glyph(painter, glyph_, QRectF(rect()).center() + QPointF(0, 1),
                    underMouse() ? theme().text : theme().faint);
    }

private:
    Glyph glyph_;
};

class HeadingRow final : public QWidget {
protected:
    void paintEvent(QPaintEvent* /*event*/) override {
        QPainter(this).fillRect(0, height() - 1, width(), 1, theme().border);
    }
};

}  // namespace

Card::Card(const QString& title, QWidget* content) {
    setObjectName(title);
    auto* maximize = new StripButton(tr("Maximise or restore"), Glyph::Frame);
    auto* close = new StripButton(tr("Hide"), Glyph::Cross);
    connect(maximize, &QAbstractButton::clicked, this, &Card::maximize_requested);
    connect(close, &QAbstractButton::clicked, this, &Card::hide_requested);
    auto* buttons = new QHBoxLayout(strip_);
    buttons->setContentsMargins(0, 0, 4, 0);
    buttons->setSpacing(0);
    buttons->addStretch();
    buttons->addWidget(maximize);
    buttons->addWidget(close);
    strip_->setCursor(Qt::OpenHandCursor);

    stack_in(this, {strip_, content});
    // One with no title is no part of a layout.
    if (title.isEmpty()) {
        strip_->unsetCursor();
        qDeleteAll(strip_->findChildren<QAbstractButton*>());
        strip_->setFixedHeight(kCornerRadius);
    }
    setContentsMargins(1, 1, 1, kCornerRadius);
    // In place of its content's, which would push the other cards about.
    setMinimumSize(120, 64);
}

void Card::set_active(bool is_active) {
    if (std::exchange(is_active_, is_active) != is_active) update();
}

bool Card::event(QEvent* event) {
    if (event->type() == QEvent::Enter || event->type() == QEvent::Leave) strip_->update();
    return QWidget::event(event);
}

void Card::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    paint_card(painter, rect(), is_active_);
}

void Card::mousePressEvent(QMouseEvent* event) {
    is_dragged_ = event->button() == Qt::LeftButton && event->position().y() < kStripHeight;
    if (is_dragged_) strip_->setCursor(Qt::ClosedHandCursor);
}

void Card::mouseReleaseEvent(QMouseEvent* event) {
    strip_->setCursor(Qt::OpenHandCursor);
    if (std::exchange(is_dragged_, false)) emit dropped_at(event->globalPosition().toPoint());
}

void Card::mouseDoubleClickEvent(QMouseEvent* event) {
    if (event->position().y() < kStripHeight) emit maximize_requested();
}

void paint_card(QPainter& painter, const QRect& rect, bool is_active) {
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(is_active ? theme().accent.ink : theme().border);
    painter.setBrush(theme().surface);
    painter.drawRoundedRect(QRectF(rect).adjusted(0.5, 0.5, -0.5, -0.5), kCornerRadius, kCornerRadius);
    painter.restore();
}

QWidget* make_heading(QWidget* title, QWidget* aside) {
    auto* row = new HeadingRow;
    auto* layout = new QHBoxLayout(row);
    row->setFixedHeight(kHeadingHeight);
    layout->setContentsMargins(14, 0, 10, 6);
    layout->addWidget(title, 1);
    if (aside) layout->addWidget(aside);
    return row;
}

QWidget* make_heading(const QString& title, QWidget* aside) {
    return make_heading(make_label(ui_font(14, QFont::DemiBold), Ink::Text, title), aside);
}

void stack_in(QWidget* parent, std::initializer_list<QWidget*> widgets, QWidget* stretched) {
    auto* layout = new QVBoxLayout(parent);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    for (QWidget* widget : widgets) layout->addWidget(widget);
    layout->setStretch(stretched != nullptr ? layout->indexOf(stretched) : layout->count() - 1, 1);
}

QWidget* in_a_row(std::initializer_list<QWidget*> widgets) {
    auto* row = new QWidget;
    auto* layout = new QHBoxLayout(row);
    layout->setContentsMargins({});
    layout->setSpacing(5);
    for (QWidget* widget : widgets) layout->addWidget(widget);
    return row;
}

}  // namespace tideline::widgets
