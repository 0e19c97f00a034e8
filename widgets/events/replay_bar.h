#pragma once

#include "parts/labels.h"
#include "time/panel_context.h"

class QMenu;
class QProgressBar;
class QToolButton;

namespace tideline::widgets {

/// The pace and progress of a file source, with its controls. It is for the selected source, or else one
/// that is being replayed, and hides while there is neither.
class ReplayBar : public QWidget {
    Q_OBJECT

public:
    explicit ReplayBar(PanelContext& context);

    void select(api::Id object);
    QString title() const { return title_->text(); }
    QString progress_text() const { return readout_->text(); }

signals:
    void statement_requested(const std::string& sql);
    void refused(const QString& message);

private:
    const api::Object* source() const;
    void refresh();
    void alter(const std::string& action);
    void fill_menu(QMenu& menu);

    PanelContext& context_;
    api::Id selected_ = 0;

    QLabel* title_ = make_label(ui_font(13, QFont::DemiBold), Ink::Text);
    QToolButton *pause_, *pace_;
    QProgressBar* progress_;
    Readout* readout_ = new Readout(ui_font(12), Ink::Muted, Qt::AlignRight);
};

}  // namespace tideline::widgets
