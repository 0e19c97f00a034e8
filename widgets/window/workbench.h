#pragma once

#include "postgres/upstream_scripts.h"
#include "time/clock_controls.h"
#include "window/create_commands.h"
#include "window/dashboard_commands.h"
#include "window/edit_commands.h"
#include "window/file_locator.h"
#include "window/help_commands.h"
#include "window/inside_commands.h"
#include "window/lesson_commands.h"
#include "window/operator_commands.h"
#include "window/preferences.h"
#include "window/presentation.h"
#include "window/workspace_commands.h"
#include "window/workspace_memory.h"

namespace tideline::widgets {

class ResultPage;
struct Fix;
struct Picture;

/// The window at work on an engine: connects the actions, the panels and the engine to each other.
class Workbench : public QObject {
    Q_OBJECT

public:
    /// The engine must outlive the workbench. What the window remembers goes in `settings_folder`.
    Workbench(api::Engine& engine, const QString& settings_folder);
    ~Workbench() override;

    MainWindow& window() { return window_; }
    const Panels& panels() const { return window_.panels(); }
    PanelContext& context() { return context_; }
    const OverviewFeed& feed() const { return context_.feed; }
    StatementQueue& queue() { return queue_; }
    WorkspaceCommands& workspaces() { return workspaces_; }
    const EditCommands& editing() const { return editing_; }
    LessonCommands& lessons() { return lessons_; }
    WorkspaceMemory& memory() { return memory_; }

private:
    void connect_engine();
    void connect_panels();
    void connect_page(ResultPage* page);
    void revive_results();
    void connect_run_actions();
    void connect_time_actions();
    void connect_view_actions();
    void follow_overview(const OverviewPtr& overview);
    void keep_a_selection(const api::Overview& overview);
    void follow_statement(const StatementPtr& statement);
    void update_actions();

    void select(api::Id object);
    void run(bool all);
    void run_aside(const std::string& sql);
    void stop();
    void apply(const Fix& fix);
    void verify(const ResultPage& page);
    void question_window(api::Id view, std::optional<double> end);
    void jump(api::Direction direction);
    void export_picture(const QString& name, const std::function<Picture()>& take);
    void open_palette();

    Preferences preferences_;
    PanelContext context_;
    StatementQueue queue_;
    ScratchPostgres scratch_postgres_;
    UpstreamScripts upstream_scripts_{context_.engine};
    MainWindow window_;
    ClockControls clock_;
    EditCommands editing_;
    WorkspaceCommands workspaces_;
    CreateCommands creating_;
    LessonCommands lessons_;
    DashboardCommands dashboards_;
    InsideCommands inside_;
    OperatorCommands operators_;
    FileLocator files_;
    HelpCommands help_;
    Presentation presentation_;
    WorkspaceMemory memory_;
    QPointer<Statement> slow_statement_;
    api::Id selected_ = 0;
    std::string selected_name_;
};

}  // namespace tideline::widgets
