#include "results/result_bar.h"

#include <QBoxLayout>
#include <QKeyEvent>

namespace tideline::widgets {
namespace {

/// What it would be with type of the usual size, which presenting enlarges.
double usual_width(const QWidget& bar, const QWidget& chip) {
    return bar.width() * ui_font(13).pointSizeF() / chip.font().pointSizeF();
}

}  // namespace

ResultBar::ResultBar(bool can_verify)
    : can_verify_(can_verify), first_row_(new QHBoxLayout), second_row_(new QHBoxLayout) {
    verify->setToolTip(tr("Work the query out afresh for the same time, and compare"));
    pause->setToolTip(tr("Hold the display still. The subscription goes on"));
    pause->setCheckable(true);
    more->setAccessibleName(tr("More"));
    more->setPopupMode(QToolButton::InstantPopup);
    wide_time_->setContentsMargins(6, 0, 0, 0);
    narrow_time_->setContentsMargins(4, 0, 0, 0);

    first_row_->addWidget(views);
    first_row_->addWidget(wide_time_, 100);
    first_row_->addStretch(1);
    for (QToolButton* button : {verify, pause, back, more}) first_row_->addWidget(button);
    second_row_->addWidget(narrow_time_, 1);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(10, 7, 10, 7);
    layout->setSpacing(5);
    layout->addLayout(first_row_);
    layout->addLayout(second_row_);
    layout->addWidget(filter);
    narrow_time_->hide();
    filter->hide();
}

void ResultBar::set_time(const QString& text) {
    for (Readout* time : {wide_time_, narrow_time_}) time->set_text(text);
    fit();
}

void ResultBar::open_filter() const {
    filter->show();
    filter->setFocus();
    filter->selectAll();
}

void ResultBar::resizeEvent(QResizeEvent* /*event*/) {
    fit();
}

void ResultBar::fit() {
    const bool is_narrow = usual_width(*this, *verify) < 470;
    offer_verify();
    if (is_narrow == wide_time_->isHidden()) return;
    wide_time_->setHidden(is_narrow);
    narrow_time_->setVisible(is_narrow);
    for (QToolButton* button : {pause, back}) {
        (is_narrow ? first_row_ : second_row_)->removeWidget(button);
        if (is_narrow)
            second_row_->addWidget(button);
        else
            first_row_->insertWidget(first_row_->count() - 1, button);
    }
}

/// It is in the menu too, so it gives way to a time that has a date.
void ResultBar::offer_verify() const {
    const bool has_date = wide_time_->text().contains('-');
    verify->setVisible(can_verify_ && usual_width(*this, *verify) >= (has_date ? 620 : 540));
}

void ResultBar::keyPressEvent(QKeyEvent* event) {
    if (event->key() != Qt::Key_Escape || filter->isHidden()) return QWidget::keyPressEvent(event);
    filter->clear();
    filter->hide();
}

}  // namespace tideline::widgets
