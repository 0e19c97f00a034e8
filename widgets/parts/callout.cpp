#include "parts/callout.h"

#include <QPainter>
#include <QToolButton>
#include <QVBoxLayout>

#include "parts/controls.h"
#include "theme/wording.h"

namespace tideline::widgets {

Explanation explain_failure(const api::Failure& failure) {
    return {Ink::Bad, QString::fromStdString(failure.message), failure_explanation(failure)};
}

Callout::Callout(QWidget* parent) : QWidget(parent), fix_(make_chip({})) {
    auto* layout = new QVBoxLayout(this);
    layout->setSpacing(3);
    for (QLabel* label : {title_, body_, data_}) layout->addWidget(label);
    layout->addWidget(fix_, 0, Qt::AlignLeft);
    connect(fix_, &QToolButton::clicked, this, [this] { emit fix_chosen(Fix(*explanation_.fix)); });
}

void Callout::explain(const Explanation& explanation) {
    if (explanation == explanation_) return;
    explanation_ = explanation;
    const bool is_boxed = explanation.ink != Ink::Text;
    layout()->setContentsMargins(is_boxed ? QMargins(12, 8, 12, 8) : QMargins(0, 4, 0, 0));
    set_ink(*title_, explanation.ink);
    set_ink(*body_, is_boxed ? Ink::Text : Ink::Muted);
    // An error may quote a value of any size.
    title_->setText(shortened(explanation.title, 500));
    body_->setText(shortened(explanation.body, 2000));
    data_->setText(shortened(explanation.data, 4000));
    for (QLabel* label : {title_, body_, data_}) label->setHidden(label->text().isEmpty());
    fix_->setVisible(explanation.fix.has_value());
    if (explanation.fix) {
        fix_->setText(plain_title(shortened(explanation.fix->label, 40)));
        fix_->setToolTip(plain_tooltip(QString::fromStdString(explanation.fix->statement)));
    }
    update();
}

void Callout::paintEvent(QPaintEvent* /*event*/) {
    if (explanation_.ink != Ink::Text) paint_wash(*this, explanation_.ink);
}

void paint_wash(QWidget& widget, Ink ink) {
    QPainter painter(&widget);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(Qt::NoPen);
    painter.setBrush(theme().tone(ink).wash);
    painter.drawRoundedRect(widget.rect(), 6, 6);
}

}  // namespace tideline::widgets
