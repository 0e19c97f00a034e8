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

    /// Offers to locate it. With no text, there is none.
    void show_missing_file(const QString& problem);

signals:
    void file_requested();
    void statement_requested(const std::string& sql);

private:
    QWidget* make_request();
    QWidget* make_file_offer();
    void show_if_needed();
    void follow(const api::Overview& overview);

    QWidget* request_;
    QPlainTextEdit* reaches_;
    Callout* warning_ = new Callout;
    QWidget* missing_file_;
    Readout* missing_text_ = new Readout(ui_font(13, QFont::Medium), Ink::Caution);
    std::vector<std::string> held_, warnings_;
};

}  // namespace tideline::widgets
