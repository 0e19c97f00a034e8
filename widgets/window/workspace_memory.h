#pragma once

#include <QTimer>

#include "bridge/statement_queue.h"
#include "time/panel_context.h"
#include "window/main_window.h"
#include "window/preferences.h"

namespace tideline::widgets {

/// Notes a workspace's open scripts and live tables as they change, and brings them back when it is opened.
class WorkspaceMemory : public QObject {
public:
    WorkspaceMemory(PanelContext& context, MainWindow& window, StatementQueue& queue,
                    Preferences& preferences);

private:
    void follow_overview(const OverviewPtr& overview);
    void reopen(const OpenTabs& tabs);
    void note() const;

    const Panels& panels_;
    StatementQueue& queue_;
    Preferences& preferences_;
    std::optional<QString> workspace_;  ///< Nothing until the engine has said; empty if it is in memory.
    QTimer soon_;
};

}  // namespace tideline::widgets
