#include "parts/tool_tabs.h"

#include <QBoxLayout>
#include <QTabBar>

#include "parts/card.h"

namespace tideline::widgets {

ToolTabs::ToolTabs() {
    tabBar()->setProperty("plain", true);
    setUsesScrollButtons(false);
    QWidget* corner = in_a_row({});
    corner->setContentsMargins(0, 1, 10, 2);
    corner->setFixedHeight(kHeadingHeight - 2);
    corner->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    setCornerWidget(corner);
    connect(this, &QTabWidget::currentChanged, this, [this](int current) {
        for (int index = 0; index < std::ssize(tools_); ++index) tools_[index]->setVisible(index == current);
    });
}

void ToolTabs::add(const QString& title, QWidget* page, QWidget* tools) {
    tools_.push_back(tools != nullptr ? tools : new QWidget);
    cornerWidget()->layout()->addWidget(tools_.back());
    tools_.back()->hide();
    addTab(page, title);
}

/// Qt would let the tools cover the last tabs.
void ToolTabs::resizeEvent(QResizeEvent* event) {
    cornerWidget()->setMaximumWidth(std::max(width() - tabBar()->sizeHint().width() - 12, 0));
    QTabWidget::resizeEvent(event);
}

}  // namespace tideline::widgets
