#pragma once

#include <QStatusBar>
#include <QTimer>

#include "parts/labels.h"
#include "time/panel_context.h"

class QProgressBar;
class QToolButton;

namespace tideline::widgets {

/// Where the database is kept, how its clock differs from the computer's, what is running, and whether the
/// window is looking at the past.
class StatusStrip : public QStatusBar {
    Q_OBJECT

public:
    struct Activity {
        int live_subscriptions = 0;
        /// Of a statement that is taking long, which gets a progress bar and a button to cancel it.
        std::optional<api::Id> slow_session;
        api::TransactionStatus transaction = api::TransactionStatus::Idle;
    };

    explicit StatusStrip(PanelContext& context);

    QString place_text() const { return place_->text(); }
    QString activity_text() const { return activity_->text(); }
    void set_activity(const Activity& activity);
    /// What the dashboard says of its time. Empty while it is out of sight.
    void set_dashboard_time(const QString& text);
    /// Shows a line of the log for a while, for when the log is out of sight.
    void announce(Ink ink, const QString& text);
    void end_announcement();
    /// Empty while the workspace is not served.
    void set_served_at(const QString& command);

signals:
    void cancelled();

private:
    void refresh();
    QString describe_place() const;
    QString describe_activity() const;

    PanelContext& context_;
    Activity current_;
    QString served_at_;
    QString dashboard_time_;
    QTimer announcing_;
    Readout* place_ = new Readout(ui_font(12), Ink::Muted);
    Readout* activity_ = new Readout(ui_font(12, QFont::DemiBold), Ink::Accent, Qt::AlignRight);
    QLabel* progress_text_ = make_label(ui_font(12), Ink::Text);
    QWidget* progress_;
};

}  // namespace tideline::widgets
