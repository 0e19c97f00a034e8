#pragma once

#include "bridge/statement_queue.h"
#include "time/panel_context.h"
#include "window/main_window.h"

namespace tideline::widgets {

/// Says when a source's file is missing, as in a folder that was copied without it, and points the source at
/// the one that the user finds.
class FileLocator : public QObject {
    Q_OBJECT

public:
    FileLocator(PanelContext& context, MainWindow& window, StatementQueue& queue);

private:
    void follow_overview();
    void locate(api::Id source);
    void redirect(const api::Object& source, const QString& old, const QString& found);

    PanelContext& context_;
    MainWindow& window_;
    StatementQueue& queue_;
    api::Id missing_ = 0;
};

}  // namespace tideline::widgets
