#pragma once

#include <QAction>

#include <map>

class QMenu;
class QMenuBar;

namespace tideline::widgets {

// clang-format off
enum class ActionId : std::uint8_t {
    New, Open, LoadDump, Save, SaveAs, NewWorkspace, OpenWorkspace, RecentWorkspaces, SaveWorkspace, Serve,
    ExportDefinitions, ExportResult, ExportDashboard, ExportFrontiers, ExportDataflow, CloseScript, Quit,
    Undo, Redo, Cut, Copy, Paste, SelectAll, Find, Replace, FindNext, FindPrevious,
    Complete, FormatSql, ToggleComment, SelectNextOccurrence, AddCursorAbove, AddCursorBelow, GoToDefinition,
    Run, RunAll, RunIn, Stop, SearchHistory, RowsBehind, Verify, AddToDashboard, MoveResult, CloseResult,
    NewSource, ConnectPostgres, NewTimeline, NewIndex, NewSink, NewCluster, NewTile,
    PauseClock, StepClock, RealTime, PreviousChange, NextChange, BackToLive,
    PreviousOperator, NextOperator, ZoomIn, ZoomOut, ZoomToFit,
    Palette, FilterCatalog, WriteLayout, DebugLayout, DashboardLayout,
    ShowFrontiers, ShowDataflow, ShowClusters, ShowEventTime,
    Panels, MaximizePanel, HidePanel, ResetLayout, LargerText, SmallerText, CostMargin, DarkTheme,
    Lessons, OpenLesson, NewLesson, PreviousStep, RunStep, NextStep, ResetLesson, SaveHandout, Present,
    Manual, FunctionReference, Keys, AuctionDemo, About,
};
// clang-format on

/// Everything that the user can ask for, each with its name, shortcut and menu. The menus, the toolbar and
/// the palette all draw on it. What an action does, and when it is enabled, is for the workbench to say.
class ActionList : public QObject {
    Q_OBJECT

public:
    /// The shortcuts work anywhere in `window`.
    explicit ActionList(QWidget& window);

    QAction* operator[](ActionId id) const { return actions_.at(id); }
    /// In the order of the menus.
    const std::map<ActionId, QAction*>& all() const { return actions_; }

    template <class Context, class Act>
    void on(ActionId id, const Context* context, Act act) const {
        connect(actions_.at(id), &QAction::triggered, context, act);
    }
    void enable(std::initializer_list<ActionId> ids, bool enabled) const;
    void fill(QMenuBar& menu_bar) const;
    /// Every shortcut, as a page of Markdown.
    QString describe_keys() const;

private:
    std::map<ActionId, QAction*> actions_;
};

}  // namespace tideline::widgets
