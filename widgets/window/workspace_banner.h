#pragma once

#include <QToolBar>

#include "parts/callout.h"
#include "time/panel_context.h"

class QPlainTextEdit;

namespace tideline::widgets {

/// Across the top of the window: what a workspace that is not trusted would touch, and any warnings about it.
class WorkspaceBanner : public QToolBar {
    Q_OBJECT

public:
    explicit WorkspaceBanner(const PanelContext& context);

signals:
    void statement_requested(const std::string& sql);

private:
    QWidget* make_request();
    void follow(const api::Overview& overview);

    QWidget* request_;
    QPlainTextEdit* reaches_;
    Callout* warning_ = new Callout;
    std::vector<std::string> held_, warnings_;
};

}  // namespace tideline::widgets
