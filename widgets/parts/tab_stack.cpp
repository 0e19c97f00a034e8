#include "parts/tab_stack.h"

#include "theme/wording.h"

namespace tideline::widgets {

TabStack::TabStack(QWidget* placeholder) : placeholder_(placeholder) {
    tabs_->setTabsClosable(true);
    tabs_->setMovable(true);

    addWidget(placeholder_);
    addWidget(tabs_);

    connect(tabs_, &QTabWidget::tabCloseRequested, this, &TabStack::close_tab);
    connect(tabs_, &QTabWidget::currentChanged, this, [this](int index) {
        setCurrentWidget(index < 0 ? placeholder_ : tabs_);
        emit current_changed();
    });
}

void TabStack::close_current_tab() {
    if (tab_count() > 0) close_tab(tabs_->currentIndex());
}

void TabStack::add_tab(QWidget* page) {
    tabs_->setCurrentIndex(tabs_->addTab(page, {}));
}

void TabStack::label_tab(QWidget* page, const QString& title, const QString& tooltip) {
    const int index = tabs_->indexOf(page);
    tabs_->setTabText(index, plain_title(shortened(title, 32)));
    tabs_->setTabToolTip(index, plain_tooltip(tooltip));
}

void TabStack::close_tab(int index) {
    QWidget* page = tabs_->widget(index);
    if (!release_tab(page)) return;
    tabs_->removeTab(tabs_->indexOf(page));
    page->deleteLater();
}

}  // namespace tideline::widgets
