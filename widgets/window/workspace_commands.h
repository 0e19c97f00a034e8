#pragma once

#include "bridge/statement_queue.h"
#include "time/panel_context.h"
#include "window/main_window.h"

namespace tideline::widgets {

/// New, open, recent and save as, and the switch that serves the workspace to psql.
class WorkspaceCommands : public QObject {
    Q_OBJECT

public:
    WorkspaceCommands(PanelContext& context, MainWindow& window, StatementQueue& queue,
                      Preferences& preferences);

    /// Gives the statement that saves it, or null if the user chooses no file.
    StatementPtr choose_and_save();

signals:
    /// The user wants this one opened, which takes a window of its own.
    void requested(const QString& path);

private:
    QString choose_new_file(const QString& title);
    void list_recent();
    void follow_overview();
    void serve(bool on);

    PanelContext& context_;
    MainWindow& window_;
    StatementQueue& queue_;
    Preferences& preferences_;
    std::string path_;
    std::unique_ptr<api::Handle> server_;
};

}  // namespace tideline::widgets
