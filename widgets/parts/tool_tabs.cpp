#include "parts/tool_tabs.h"

#include <QBoxLayout>
#include <QTabBar>

#include "parts/card.h"

namespace tideline::widgets {
namespace {

/// Qt gives a corner all the width that it asks for, even over the tabs. This asks for what they leave, or
/// else for the least that it needs, and then they scroll.
class ToolCorner final : public QWidget {
public:
    explicit ToolCorner(const QTabWidget& tabs) : tabs_(tabs) {
        auto* row = new QHBoxLayout(this);
        row->setContentsMargins(0, 1, 10, 2);
        setFixedHeight(kHeadingHeight - 2);
        setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    }

    QSize sizeHint() const override {
        const int room = tabs_.width() - tabs_.tabBar()->sizeHint().width() - 12;
        return {std::min(layout()->sizeHint().width(), std::max(room, layout()->minimumSize().width())),
                height()};
    }

private:
    const QTabWidget& tabs_;
};

}  // namespace

ToolTabs::ToolTabs() {
    tabBar()->setProperty("plain", true);
    setCornerWidget(new ToolCorner(*this));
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

}  // namespace tideline::widgets
