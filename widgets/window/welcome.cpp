#include "window/welcome.h"

#include <QApplication>
#include <QBoxLayout>
#include <QPushButton>
#include <QScrollArea>

#include "parts/card.h"
#include "parts/labels.h"

namespace tideline::widgets {

namespace {

QPushButton* make_welcome_button(const QString& text, QAction* action) {
    auto* button = new QPushButton(text);
    button->setAutoDefault(true);
    button->setMinimumWidth(260);
    button->setMenu(action->menu());
    QObject::connect(button, &QPushButton::clicked, action, &QAction::trigger);
    return button;
}

}  // namespace

Welcome::Welcome(const ActionList& actions, bool has_recent_workspaces) : logo_(new QLabel) {
    logo_->setPixmap(QApplication::windowIcon().pixmap(QSize(52, 52), devicePixelRatioF()));
    QPushButton* demo = make_welcome_button(tr("Run the auction demo"), actions[ActionId::AuctionDemo]);
    demo->setObjectName("primary");
    setFocusProxy(demo);

    // It scrolls, so that a banner above it cannot push the window off a small screen.
    auto* page = new QWidget;
    auto* area = new QScrollArea;
    area->setFrameShape(QFrame::NoFrame);
    area->setWidgetResizable(true);
    area->setWidget(page);
    for (QWidget* surface : {page, area->viewport()}) surface->setAutoFillBackground(false);
    stack_in(this, {area}, area);

    auto* layout = new QVBoxLayout(page);
    layout->setSpacing(8);
    const auto add = [layout](QWidget* widget) { layout->addWidget(widget, 0, Qt::AlignHCenter); };
    layout->addStretch();
    add(logo_);
    add(make_label(ui_font(22, QFont::DemiBold), Ink::Text, tr("Welcome to Tideline")));
    add(make_label(ui_font(), Ink::Muted, tr("Write SQL, and watch its answer change with the data.")));
    layout->addSpacing(10);
    add(demo);
    add(make_welcome_button(tr("Take a lesson"), actions[ActionId::Lessons]));
    if (has_recent_workspaces)
        add(make_welcome_button(tr("Reopen a workspace"), actions[ActionId::RecentWorkspaces]));
    add(make_welcome_button(tr("Open a data or SQL file…"), actions[ActionId::Open]));
    add(make_welcome_button(tr("Start an empty script"), actions[ActionId::New]));
    layout->addStretch();
    full_height_ = layout->sizeHint().height();
}

void Welcome::resizeEvent(QResizeEvent* /*event*/) {
    logo_->setVisible(height() >= full_height_);
}

}  // namespace tideline::widgets
