#pragma once

#include <QMainWindow>

#include "window/action_list.h"
#include "window/work_area.h"

class QToolBar;

namespace tideline::widgets {

class AnswerPanel;
class CatalogPanel;
class ClustersPanel;
class DashboardPanel;
class DataflowPanel;
class EditorTabs;
class EventTimePanel;
class FindBar;
class FrontierView;
class HistoryView;
class Inspector;
class LogView;
class Preferences;
class ReplayBar;
class ResultPanel;
class StatusStrip;
class WorkspaceBanner;
struct PanelContext;

/// None of them knows another. The window owns them, and the workbench connects them.
struct Panels {
    EditorTabs* editors;
    FindBar* find;
    LogView* log;
    HistoryView* history;
    CatalogPanel* catalog;
    ResultPanel* results;
    DashboardPanel* dashboards;
    FrontierView* frontiers;
    DataflowPanel* dataflow;
    ClustersPanel* clusters;
    EventTimePanel* events;
    ReplayBar* replay;
    Inspector* inspector;
    AnswerPanel* answers;
    AnswerPanel* operators;
    StatusStrip* status;
    WorkspaceBanner* banner;
};

/// Arranges the panels, and nothing more.
class MainWindow : public QMainWindow {
    Q_OBJECT

public:
    MainWindow(PanelContext& context, Preferences& preferences);

    const ActionList& action_list() const { return actions_; }
    const Panels& panels() const { return panels_; }

    void add_toolbar(QWidget* clock_rate, QWidget* cluster, QWidget* isolation);
    WorkArea& work_area() const { return *work_area_; }
    /// Shows a panel's card and brings its tab to the front, in another layout if need be.
    void reveal(QWidget* panel) const { work_area_->reveal(panel); }
    /// The inspector and the operator's panel share a card. This puts one in front, even if that card is
    /// hidden.
    void show_details(QWidget* panel) const;
    /// Gives the lesson a column in every layout, and leaves out the panels that it has yet to mention.
    void add_lesson(QWidget* lesson, QWidget* upstream);
    /// Leaves out the menus, and the controls that an audience has no use for.
    void set_presenting(bool is_presenting);

    /// Both are asked before the window closes, in this order.
    std::function<bool()> keep_work = [] { return true; };
    std::function<bool()> may_close = [] { return true; };

signals:
    void file_dropped(const QString& path);

protected:
    void closeEvent(QCloseEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    CompoundPages make_pages();
    QWidget* make_layout_switch();
    void connect_layout_actions();
    void fit_the_screen();
    void update_toolbar() const;

    Preferences& preferences_;
    ActionList actions_{*this};
    Panels panels_;
    CompoundPages pages_;
    WorkArea* work_area_ = new WorkArea;
    /// The parts of the toolbar that are not always there.
    QList<QAction*> session_tools_, dashboard_tools_, file_tools_;
    bool is_presenting_ = false;
};

}  // namespace tideline::widgets
