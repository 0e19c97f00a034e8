#pragma once

#include <QMainWindow>

#include "window/action_list.h"

class QToolBar;

namespace tideline::widgets {

class CatalogPanel;
class ClustersPanel;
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
    FrontierView* frontiers;
    DataflowPanel* dataflow;
    ClustersPanel* clusters;
    EventTimePanel* events;
    ReplayBar* replay;
    Inspector* inspector;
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
    /// Brings a panel's tab to the front, and reopens its dock if the user has closed it.
    void reveal(QWidget* panel);
    /// Makes room for results side by side.
    void widen_results();
    void reset_layout();

    /// Asked before the window closes.
    std::function<bool()> may_close = [] { return true; };

signals:
    void file_dropped(const QString& path);

protected:
    void showEvent(QShowEvent* event) override;
    void closeEvent(QCloseEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    void add_center();
    QWidget* make_time_tabs();
    void add_docks();

    Preferences& preferences_;
    ActionList actions_{*this};
    Panels panels_;
    QList<QDockWidget*> docks_;
    QByteArray first_docks_;
    bool shown_before_ = false;
};

}  // namespace tideline::widgets
