#include "parts/card.h"

#include <QBoxLayout>
#include <QPainter>

#include "parts/labels.h"

namespace tideline::widgets {

namespace {

/// Content keeps this far from a card's bottom, which keeps it off the rounded corners.
constexpr int kCornerRadius = 7;
/// Qt keeps a dock's outer four pixels for resizing, so a drag can start only below them.
constexpr int kGripHeight = 11;

void paint_card(QWidget& card) {
    QPainter painter(&card);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(theme().border);
    painter.setBrush(theme().surface);
    painter.drawRoundedRect(QRectF(card.rect()).adjusted(0.5, 0.5, -0.5, -0.5), kCornerRadius, kCornerRadius);
}

class DockGrip final : public QWidget {
public:
    DockGrip() {
        setAttribute(Qt::WA_Hover);
        setCursor(Qt::OpenHandCursor);
    }

    QSize sizeHint() const override { return {0, kGripHeight}; }
    QSize minimumSizeHint() const override { return sizeHint(); }

protected:
    void paintEvent(QPaintEvent* /*event*/) override {
        if (underMouse()) QPainter(this).fillRect(width() / 2 - 16, 6, 32, 2, theme().faint);
    }
};

class HeadingRow final : public QWidget {
protected:
    void paintEvent(QPaintEvent* /*event*/) override {
        QPainter(this).fillRect(0, height() - 1, width(), 1, theme().border);
    }
};

}  // namespace

Card::Card(QWidget* content) {
    stack_in(this, {content});
    setContentsMargins(1, kGripHeight, 1, kCornerRadius);
}

void Card::paintEvent(QPaintEvent* /*event*/) {
    paint_card(*this);
}

DockCard::DockCard(const QString& title, QWidget* content) : QDockWidget(title) {
    setObjectName(title);
    setFeatures(DockWidgetMovable | DockWidgetClosable);
    setTitleBarWidget(new DockGrip);
    auto* frame = new QWidget;
    stack_in(frame, {content});
    frame->setContentsMargins(1, 0, 1, kCornerRadius);
    setWidget(frame);
}

void DockCard::paintEvent(QPaintEvent* /*event*/) {
    paint_card(*this);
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
