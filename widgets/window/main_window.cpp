#include "window/main_window.h"

#include <QCloseEvent>
#include <QMenuBar>
#include <QMimeData>
#include <QScreen>
#include <QToolBar>

#include "frontiers/frontier_key.h"
#include "parts/card.h"
#include "parts/tool_tabs.h"
#include "window/panels.h"
#include "window/preferences.h"
#include "window/welcome.h"

namespace tideline::widgets {
namespace {

enum DockIndex : std::uint8_t { CatalogDock, ResultsDock, TimeDock, InspectorDock };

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
              new FrontierView(context),
              new DataflowPanel(context),
              new ClustersPanel(context),
              new EventTimePanel(context),
              new ReplayBar(context),
              new Inspector(context),
              new StatusStrip(context),
              new WorkspaceBanner(context)} {
    setWindowTitle("Tideline");
    setContentsMargins(8, 0, 8, 0);
    setDockOptions(AnimatedDocks | AllowNestedDocks);
    setContextMenuPolicy(Qt::NoContextMenu);
    setAcceptDrops(true);
    add_center();
    add_docks();
    actions_.fill(*menuBar());
    setStatusBar(panels_.status);
    if (!restoreGeometry(preferences.geometry()))
        resize(QSize(1600, 1000).boundedTo(screen()->availableSize()));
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
        toolbar->addWidget(make_label(ui_font(), Ink::Muted, text));
    };
    const auto add_chip = [&](QWidget* chip) {
        chip->setFont(ui_font(14, QFont::Medium));
        toolbar->addWidget(chip);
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
    add_label(tr("Cluster"));
    add_chip(cluster);
    add_label(tr("Isolation"));
    add_chip(isolation);
    auto* gap = new QWidget;
    gap->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
    toolbar->addWidget(gap);
    add_chip(chip_for(actions_[NewSource], tr("New source…")));
    add_chip(make_menu_chip(tr("Export"), [this](QMenu& menu) {
        for (const ActionId id : {ExportDefinitions, ExportResult, ExportFrontiers, ExportDataflow})
            menu.addAction(actions_[id]);
    }));
    addToolBar(panels_.banner);
}

void MainWindow::reveal(QWidget* panel) {
    for (QWidget* outer = panel; outer != nullptr; outer = outer->parentWidget()) {
        if (auto* tabs = qobject_cast<QTabWidget*>(outer)) tabs->setCurrentWidget(panel);
        if (auto* dock = qobject_cast<QDockWidget*>(outer)) dock->show();
    }
}

void MainWindow::widen_results() {
    resizeDocks({docks_[ResultsDock]}, {std::max(docks_[ResultsDock]->width(), width() * 52 / 100)},
                Qt::Horizontal);
}

void MainWindow::reset_layout() {
    const auto share = [](int whole, int percent) { return whole * percent / 100; };
    restoreState(first_docks_);
    resizeDocks({docks_[CatalogDock], docks_[ResultsDock]},
                {std::max(share(width(), 18), 256), share(width(), 40)}, Qt::Horizontal);
    resizeDocks({docks_[TimeDock], docks_[InspectorDock]}, {share(width(), 74), share(width(), 25)},
                Qt::Horizontal);
    resizeDocks({docks_[TimeDock]}, {share(height(), 34)}, Qt::Vertical);
}

void MainWindow::showEvent(QShowEvent* event) {
    QMainWindow::showEvent(event);
    if (std::exchange(shown_before_, true)) return;
    first_docks_ = saveState();
    if (!restoreState(preferences_.docks())) reset_layout();
}

void MainWindow::closeEvent(QCloseEvent* event) {
    event->setAccepted(panels_.editors->release_all() && may_close());
    if (event->isAccepted()) preferences_.set_layout(saveGeometry(), saveState());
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

void MainWindow::add_center() {
    auto* editing = new QWidget;
    stack_in(editing, {panels_.editors, panels_.find}, panels_.editors);
    auto* records = new ToolTabs;
    records->add(tr("Log"), panels_.log);
    records->add(tr("History"), panels_.history, panels_.history->search());
    auto* below = new QWidget;
    stack_in(below, {records});
    below->setContentsMargins(0, 5, 0, 0);
    records->setMinimumHeight(78);

    auto* splitter = new QSplitter(Qt::Vertical);
    splitter->setHandleWidth(1);
    splitter->setChildrenCollapsible(false);
    splitter->addWidget(editing);
    splitter->addWidget(below);
    splitter->setStretchFactor(0, 1);
    splitter->setSizes({1, 104});
    setCentralWidget(new Card(splitter));
}

QWidget* MainWindow::make_time_tabs() {
    QLineEdit* filter = make_short_line_edit(tr("Filter lanes"));
    QToolButton* follow = make_chip(tr("Follow"));
    follow->setToolTip(tr("Keep the present in view"));
    follow->setCheckable(true);
    follow->setChecked(true);
    connect(filter, &QLineEdit::textChanged, panels_.frontiers, &FrontierView::set_filter);
    connect(follow, &QToolButton::clicked, panels_.frontiers, &FrontierView::set_following);
    connect(panels_.frontiers, &FrontierView::following_changed, follow, &QToolButton::setChecked);

    auto* tabs = new ToolTabs;
    tabs->add(
        tr("Frontiers"), panels_.frontiers,
        in_a_row({new FrontierKey, filter, follow, chip_for(actions_[ActionId::ZoomToFit], tr("Fit"))}));
    tabs->add(tr("Dataflow"), panels_.dataflow, panels_.dataflow->tools());
    tabs->add(tr("Clusters"), panels_.clusters, chip_for(actions_[ActionId::NewCluster], tr("New cluster…")));
    tabs->add(tr("Event time"), panels_.events, panels_.events->tools());
    tabs->setMinimumSize(420, 100);
    auto* with_replay = new QWidget;
    stack_in(with_replay, {tabs, panels_.replay}, tabs);
    return with_replay;
}

void MainWindow::add_docks() {
    const auto add = [this](Qt::DockWidgetArea area, const QString& title, QWidget* panel) {
        docks_ << new DockCard(title, panel);
        addDockWidget(area, docks_.back());
        actions_[ActionId::Panels]->menu()->addAction(docks_.back()->toggleViewAction());
    };
    add(Qt::LeftDockWidgetArea, tr("Catalog"), panels_.catalog);
    add(Qt::RightDockWidgetArea, tr("Results"), panels_.results);
    add(Qt::BottomDockWidgetArea, tr("Frontiers, dataflow and clusters"), make_time_tabs());
    add(Qt::BottomDockWidgetArea, tr("Inspector"), panels_.inspector);
}

}  // namespace tideline::widgets
