#include "window/main_window.h"

#include <QCloseEvent>
#include <QGuiApplication>
#include <QMenuBar>
#include <QMimeData>
#include <QScreen>
#include <QToolBar>

#include "frontiers/frontier_key.h"
#include "parts/card.h"
#include "window/panels.h"
#include "window/preferences.h"
#include "window/welcome.h"

namespace tideline::widgets {
namespace {

constexpr QSize kUsualSize(1600, 1000);

QStringList dropped_files(const QMimeData& data) {
    QStringList paths;
    for (const QUrl& url : data.urls()) {
        if (url.isLocalFile()) paths << url.toLocalFile();
    }
    return paths;
}

QToolButton* chip_for(QAction* action, const QString& text) {
    QToolButton* chip = make_chip(text);
    QObject::connect(chip, &QToolButton::clicked, action, &QAction::trigger);
    return chip;
}

}  // namespace

MainWindow::MainWindow(PanelContext& context, Preferences& preferences)
    : preferences_(preferences),
      panels_{new EditorTabs(new Welcome(actions_, !preferences.recent_workspaces().isEmpty()),
                             preferences.drafts_folder()),
              new FindBar,
              new LogView,
              new HistoryView(preferences.history_file()),
              new CatalogPanel,
              new ResultPanel(context),
              new DashboardPanel(context),
              new FrontierView(context),
              new DataflowPanel(context),
              new ClustersPanel(context),
              new EventTimePanel(context),
              new ReplayBar(context),
              new Inspector(context),
              new AnswerPanel(context, tr("Rows behind"),
                              tr("Right-click a row of any result to see the rows behind it, why it changed, "
                                 "or where it went.")),
              new AnswerPanel(context, tr("Operator"), tr("Select an operator in the dataflow.")),
              new StatusStrip(context),
              new WorkspaceBanner(context)} {
    setWindowTitle("Tideline");
    setContentsMargins(8, 0, 8, 0);
    setContextMenuPolicy(Qt::NoContextMenu);
    setAcceptDrops(true);
    setCentralWidget(work_area_);
    actions_.fill(*menuBar());
    setStatusBar(panels_.status);
    // Whatever the window holds, only the user sizes it.
    layout()->setSizeConstraint(QLayout::SetNoConstraint);
    setMinimumSize(640, 400);
    fit_the_screen();

    pages_ = make_pages();
    work_area_->set_layouts(make_layouts(panels_, pages_));
    connect_layout_actions();
    panels_.editors->currentWidget()->setFocus();
}

void MainWindow::add_toolbar(QWidget* clock_rate, QWidget* cluster, QWidget* isolation) {
    using enum ActionId;
    QToolBar* toolbar = addToolBar(tr("Toolbar"));
    toolbar->setObjectName("toolbar");
    toolbar->setMovable(false);
    toolbar->setIconSize({16, 16});
    toolbar->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    const auto add_actions = [&](std::initializer_list<ActionId> ids) {
        for (const ActionId id : ids) {
            toolbar->addAction(actions_[id]);
            toolbar->widgetForAction(actions_[id])->setProperty("hasIcon", !actions_[id]->icon().isNull());
        }
    };
    const auto add_label = [&](const QString& text) {
        return toolbar->addWidget(make_label(ui_font(), Ink::Muted, text));
    };
    const auto add_chip = [&](QWidget* chip) {
        chip->setFont(ui_font(14, QFont::Medium));
        return toolbar->addWidget(chip);
    };
    const auto add_gap = [&] {
        auto* gap = new QWidget;
        gap->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
        toolbar->addWidget(gap);
    };

    add_actions({Run, RunAll, Stop});
    toolbar->widgetForAction(actions_[Run])->setObjectName("primary");
    toolbar->addSeparator();
    add_label(tr("Clock"));
    add_actions({PauseClock, StepClock});
    toolbar->widgetForAction(actions_[PauseClock])
        ->setMinimumWidth(84);  // So that Step stays under the pointer.
    add_chip(clock_rate);
    toolbar->addSeparator();
    toolbar->addWidget(make_layout_switch());
    add_gap();
    cluster->setToolTip(tr("The cluster that the scripts run on"));
    isolation->setToolTip(tr("The isolation level of the scripts' transactions"));
    session_tools_ = {add_label(tr("Cluster")), add_chip(cluster), add_chip(isolation)};
    dashboard_tools_ = {add_chip(panels_.dashboards->chooser()),
                        add_chip(chip_for(actions_[NewTile], tr("Add a tile…")))};
    file_tools_ = {toolbar->addSeparator(), add_chip(chip_for(actions_[NewSource], tr("New source…"))),
                   add_chip(make_menu_chip(tr("Export"), [this](QMenu& menu) {
                       for (const ActionId id : {ExportDefinitions, ExportResult, ExportDashboard,
                                                 ExportFrontiers, ExportDataflow})
                           menu.addAction(actions_[id]);
                   }))};
    addToolBar(panels_.banner);
    update_toolbar();
}

void MainWindow::show_details(QWidget* panel) const {
    pages_.details->setCurrentWidget(panel);
}

void MainWindow::add_lesson(QWidget* lesson, QWidget* upstream) {
    pages_.lesson = lesson;
    pages_.upstream = upstream;
    work_area_->show_layout(LayoutId::Write);
    work_area_->set_layouts(make_layouts(panels_, pages_));
}

void MainWindow::set_presenting(bool is_presenting) {
    is_presenting_ = is_presenting;
    menuBar()->setHidden(is_presenting);
    setContentsMargins(8, is_presenting ? 4 : 0, 8, 0);
    setWindowState(windowState().setFlag(Qt::WindowFullScreen, is_presenting));
    update_toolbar();
}

void MainWindow::closeEvent(QCloseEvent* event) {
    event->setAccepted(keep_work() && may_close());
    if (!event->isAccepted()) return;
    if (!is_presenting_) preferences_.set_geometry(saveGeometry());
    if (pages_.lesson == nullptr) preferences_.set_layouts(work_area_->save());
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
    if (dropped_files(*event->mimeData()).isEmpty()) return;
    event->setDropAction(Qt::CopyAction);  // A move would have the file manager delete it.
    event->accept();
}

void MainWindow::dropEvent(QDropEvent* event) {
    event->setDropAction(Qt::CopyAction);
    event->accept();
    for (const QString& path : dropped_files(*event->mimeData())) emit file_dropped(path);
}

CompoundPages MainWindow::make_pages() {
    QLineEdit* filter = make_short_line_edit(tr("Filter lanes"));
    QToolButton* follow = make_chip(tr("Follow"));
    follow->setToolTip(tr("Keep the present in view"));
    follow->setCheckable(true);
    follow->setChecked(true);
    connect(filter, &QLineEdit::textChanged, panels_.frontiers, &FrontierView::set_filter);
    connect(follow, &QToolButton::clicked, panels_.frontiers, &FrontierView::set_following);
    connect(panels_.frontiers, &FrontierView::following_changed, follow, &QToolButton::setChecked);

    const CompoundPages pages{.editing = new QWidget,
                              .replay = new QWidget,
                              .details = new QStackedWidget,
                              .frontiers = {panels_.frontiers, tr("Frontiers"),
                                            in_a_row({new FrontierKey, filter, follow,
                                                      chip_for(actions_[ActionId::ZoomToFit], tr("Fit"))})},
                              .clusters = {panels_.clusters, tr("Clusters"),
                                           chip_for(actions_[ActionId::NewCluster], tr("New cluster…"))}};
    stack_in(pages.editing, {panels_.editors, panels_.find}, panels_.editors);
    pages.details->addWidget(panels_.inspector);
    pages.details->addWidget(panels_.operators);
    // The bar shows and hides itself, so the layouts are given something around it.
    stack_in(pages.replay, {panels_.replay});
    return pages;
}

QWidget* MainWindow::make_layout_switch() {
    auto* layouts = new Segments({tr("Write"), tr("Debug"), tr("Dashboard")});
    for (QWidget* chip : layouts->findChildren<QToolButton*>()) chip->setFont(ui_font(14, QFont::Medium));
    connect(layouts, &Segments::chosen, this,
            [this](int index) { work_area_->show_layout(static_cast<LayoutId>(index)); });
    connect(work_area_, &WorkArea::layout_switched, layouts, [this, layouts] {
        layouts->set_current(static_cast<int>(work_area_->layout_id()));
        update_toolbar();
    });
    return layouts;
}

void MainWindow::connect_layout_actions() {
    using enum ActionId;
    actions_.on(WriteLayout, this, [this] { work_area_->show_layout(LayoutId::Write); });
    actions_.on(DebugLayout, this, [this] { work_area_->show_layout(LayoutId::Debug); });
    actions_.on(DashboardLayout, this, [this] { work_area_->show_layout(LayoutId::Dashboard); });
    actions_.on(MaximizePanel, this, [this] { work_area_->toggle_maximized(focusWidget()); });
    actions_.on(HidePanel, this, [this] { work_area_->conceal(focusWidget()); });
    actions_.on(ResetLayout, work_area_, &WorkArea::reset_layout);
    QMenu* menu = actions_[ActionId::Panels]->menu();
    connect(menu, &QMenu::aboutToShow, this, [this, menu] {
        menu->clear();
        work_area_->fill_menu(*menu);
    });
}

/// The window's frame is not known until it is shown, so on a small screen the window manager does the
/// sizing.
void MainWindow::fit_the_screen() {
    constexpr QSize kFrameAllowance(16, 48);
    if (!restoreGeometry(preferences_.geometry())) resize(kUsualSize);
    setWindowState(windowState().setFlag(Qt::WindowFullScreen, false));
    const QSize room = screen()->availableSize() - kFrameAllowance;
    if (room.boundedTo(size()) == size()) return;
    resize(room.boundedTo(size()));
    if (QGuiApplication::platformName() != "offscreen") setWindowState(Qt::WindowMaximized);
}

void MainWindow::update_toolbar() const {
    const bool is_dashboard = work_area_->layout_id() == LayoutId::Dashboard;
    for (QAction* tool : session_tools_) tool->setVisible(!is_dashboard && !is_presenting_);
    for (QAction* tool : dashboard_tools_) tool->setVisible(is_dashboard);
    for (QAction* tool : file_tools_) tool->setVisible(!is_presenting_);
}

}  // namespace tideline::widgets
