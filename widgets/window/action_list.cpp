#include "window/action_list.h"

#include <QMenuBar>

#include "theme/glyphs.h"

namespace tideline::widgets {
namespace {

struct ActionSpec {
    ActionId id{};
    QString text;
    QString shortcuts;  ///< Separated by "; ".
};

using ActionGroup = std::vector<ActionSpec>;

struct MenuSpec {
    QString title;
    std::vector<ActionGroup> groups;
};

std::vector<MenuSpec> menu_specs() {
    using enum ActionId;
    const auto tr = [](const char* text) { return ActionList::tr(text); };
    return {
        {tr("&File"),
         {{{New, tr("&New script"), "Ctrl+N; Ctrl+T"},
           {Open, tr("&Open…"), "Ctrl+O"},
           {LoadDump, tr("&Load a dump…")}},
          {{Save, tr("&Save"), "Ctrl+S"}, {SaveAs, tr("Save &as…"), "Ctrl+Shift+S"}},
          {{NewWorkspace, tr("New workspace…"), "Ctrl+Shift+N"},
           {OpenWorkspace, tr("Open wor&kspace…"), "Ctrl+Shift+O"},
           {RecentWorkspaces, tr("&Recent workspaces")},
           {SaveWorkspace, tr("Save &workspace as…")},
           {Serve, tr("Serve to &psql")}},
          {{ExportDefinitions, tr("Export the &definitions…"), "Ctrl+Shift+E"},
           {ExportResult, tr("&Export the result…"), "Ctrl+E"},
           {ExportDashboard, tr("Export the dashboard…")},
           {ExportFrontiers, tr("Export the frontier timeline…")},
           {ExportDataflow, tr("Export the dataflow graph…")}},
          {{CloseScript, tr("&Close script"), "Ctrl+W"}, {Quit, tr("&Quit"), "Ctrl+Q"}}}},
        {tr("&Edit"),
         {{{Undo, tr("&Undo"), "Ctrl+Z"}, {Redo, tr("&Redo"), "Ctrl+Shift+Z"}},
          {{Cut, tr("Cu&t"), "Ctrl+X"},
           {Copy, tr("&Copy"), "Ctrl+C"},
           {Paste, tr("&Paste"), "Ctrl+V"},
           {SelectAll, tr("Select &all"), "Ctrl+A"}},
          {{Find, tr("&Find"), "Ctrl+F"},
           {Replace, tr("Find and r&eplace"), "Ctrl+H"},
           {FindNext, tr("Find next"), "F3"},
           {FindPrevious, tr("Find previous"), "Shift+F3"}},
          {{Complete, tr("Complete the word"), "Ctrl+Space"},
           {FormatSql, tr("F&ormat the SQL"), "Ctrl+Shift+F"},
           {ToggleComment, tr("Toggle co&mment"), "Ctrl+/"},
           {SelectNextOccurrence, tr("Select the next occurrence"), "Ctrl+D"},
           {AddCursorAbove, tr("Add a cursor above"), "Ctrl+Alt+Up"},
           {AddCursorBelow, tr("Add a cursor below"), "Ctrl+Alt+Down"},
           {GoToDefinition, tr("Go to &definition"), "F12"}}}},
        {tr("&Run"),
         {{{Run, tr("&Run"), "Ctrl+Return; Ctrl+Enter"},
           {RunAll, tr("Run &all"), "Ctrl+Shift+Return; Ctrl+Shift+Enter; F5"},
           {RunIn, tr("Run this script &in")},
           {Stop, tr("&Stop"), "Ctrl+."},
           {SearchHistory, tr("Search the &history"), "Ctrl+R"}},
          {{RowsBehind, tr("Rows &behind the selected row"), "Ctrl+B"},
           {Verify, tr("&Verify the result")},
           {AddToDashboard, tr("Add the result to the &dashboard"), "Ctrl+Shift+D"},
           {MoveResult, tr("&Move the result to the next pane"), "Ctrl+\\"},
           {CloseResult, tr("&Close result"), "Ctrl+Shift+W"}}}},
        {tr("&Create"),
         {{{NewSource, tr("New &source…")}, {ConnectPostgres, tr("Connect to &PostgreSQL…")}},
          {{NewTimeline, tr("New &timeline…")},
           {NewIndex, tr("New &index…")},
           {NewSink, tr("New sin&k…")},
           {NewCluster, tr("New &cluster…")}},
          {{NewTile, tr("New tile on the &dashboard…")}}}},
        {tr("&Time"),
         {{{PauseClock, tr("&Pause the clock"), "F8"},
           {StepClock, tr("&Step the clock"), "F10"},
           {RealTime, tr("Return the clock to &real time")}},
          {{PreviousChange, tr("Pre&vious change"), "Alt+Left"},
           {NextChange, tr("&Next change"), "Alt+Right"},
           {BackToLive, tr("Back to &live"), "Alt+End"}},
          {{PreviousOperator, tr("Previous operator"), "Shift+F9"},
           {NextOperator, tr("Next operator"), "F9"}},
          {{ZoomIn, tr("Zoom time &in"), "Ctrl+]"},
           {ZoomOut, tr("Zoom time o&ut"), "Ctrl+["},
           {ZoomToFit, tr("&Fit time to history"), "Ctrl+0"}}}},
        {tr("&View"),
         {{{Palette, tr("&Command palette"), "Ctrl+Shift+P; Ctrl+K"},
           {FilterCatalog, tr("Filter &objects"), "Ctrl+P"}},
          {{WriteLayout, tr("&Write layout"), "Alt+1"},
           {DebugLayout, tr("De&bug layout"), "Alt+2"},
           {DashboardLayout, tr("D&ashboard layout"), "Alt+3"}},
          {{ShowFrontiers, tr("Show the &frontiers"), "Ctrl+1"},
           {ShowDataflow, tr("Show the &dataflow"), "Ctrl+2"},
           {ShowClusters, tr("Show the c&lusters"), "Ctrl+3"},
           {ShowEventTime, tr("Show &event time"), "Ctrl+4"}},
          {{Panels, tr("&Panels")},
           {MaximizePanel, tr("&Maximise or restore the panel"), "Ctrl+M"},
           {HidePanel, tr("&Hide the panel"), "Ctrl+Shift+M"},
           {ResetLayout, tr("&Reset the layout")}},
          {{LargerText, tr("Larger text in the editor"), "Ctrl++; Ctrl+="},
           {SmallerText, tr("Smaller text in the editor"), "Ctrl+-"},
           {CostMargin, tr("Cost in the mar&gin")},
           {DarkTheme, tr("Dark &theme")}}}},
        {tr("&Lessons"),
         {{{Lessons, tr("&Take a lesson")},
           {OpenLesson, tr("&Open a lesson…")},
           {NewLesson, tr("&Write a new lesson…")}},
          {{PreviousStep, tr("&Previous step"), "Ctrl+F6"},
           {RunStep, tr("&Run the step"), "F6"},
           {NextStep, tr("&Next step"), "F7"}},
          {{ResetLesson, tr("Re&set the lesson")},
           {SaveHandout, tr("Save as a &handout…")},
           {Present, tr("Present in &large type"), "F11"}}}},
        {tr("&Help"),
         {{{Manual, tr("&Manual"), "F1"},
           {FunctionReference, tr("&Function reference")},
           {Keys, tr("&Keys")}},
          {{AuctionDemo, tr("Run the auction &demo")}},
          {{About, tr("&About Tideline")}}}},
    };
}

}  // namespace

ActionList::ActionList(QWidget& window) {
    using enum ActionId;
    for (const MenuSpec& menu : menu_specs()) {
        for (const ActionGroup& group : menu.groups) {
            for (const ActionSpec& spec : group) {
                auto* action = new QAction(spec.text, this);
                action->setShortcuts(QKeySequence::listFromString(spec.shortcuts));
                action->setToolTip(action->iconText() + "  " +
                                   action->shortcut().toString(QKeySequence::NativeText));
                action->setIconVisibleInMenu(false);
                window.addAction(action);
                actions_[spec.id] = action;
            }
        }
    }
    actions_[Run]->setIcon(glyph_icon(Glyph::Play, Ink::OnAccent));
    actions_[Stop]->setIcon(glyph_icon(Glyph::Stop, Ink::Text));
    actions_[PauseClock]->setIconText(tr("Pause"));
    actions_[StepClock]->setIconText(tr("Step"));
    actions_[PreviousStep]->setIconText(tr("Back"));
    actions_[NextStep]->setIconText(tr("Next"));
    actions_[ResetLesson]->setIconText(tr("Reset"));
    actions_[Present]->setIconText(tr("Present"));
    for (const ActionId id : {Serve, CostMargin, DarkTheme, Present}) actions_[id]->setCheckable(true);
    for (const ActionId id : {RecentWorkspaces, RunIn, Panels, Lessons})
        actions_[id]->setMenu(new QMenu(&window));
}

void ActionList::enable(std::initializer_list<ActionId> ids, bool enabled) const {
    for (const ActionId id : ids) actions_.at(id)->setEnabled(enabled);
}

void ActionList::fill(QMenuBar& menu_bar) const {
    for (const MenuSpec& spec : menu_specs()) {
        QMenu* menu = menu_bar.addMenu(spec.title);
        for (const ActionGroup& group : spec.groups) {
            if (!menu->isEmpty()) menu->addSeparator();
            for (const ActionSpec& action : group) menu->addAction(actions_.at(action.id));
        }
    }
}

QString ActionList::describe_keys() const {
    QString page = "# " + tr("Keys") + '\n';
    for (const MenuSpec& menu : menu_specs()) {
        page +=
            "\n## " + QString(menu.title).remove('&') + "\n\n" + tr("| Action | Keys |") + "\n|---|---|\n";
        for (const ActionGroup& group : menu.groups) {
            for (const ActionSpec& spec : group) {
                if (spec.shortcuts.isEmpty()) continue;
                page += "| " + QString(spec.text).remove('&') + " | " +
                        QString(spec.shortcuts).replace('\\', "\\\\").replace(';', ',') + " |\n";
            }
        }
    }
    return page;
}

}  // namespace tideline::widgets
