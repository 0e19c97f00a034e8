#pragma once

#include <QStatusBar>

#include "parts/labels.h"
#include "time/link.h"

class QProgressBar;
class QToolButton;

namespace tideline::widgets {

/// Where the database is kept, how its clock differs from the computer's, what is running, and whether the
/// window is looking at the past.
class StatusStrip : public QStatusBar {
    Q_OBJECT

public:
    explicit StatusStrip(Link& link);

    QString place_text() const { return place_->text(); }
    QString activity_text() const { return activity_->text(); }
    /// Long work gets a progress bar, and a button to cancel it.
    void set_activity(int live_subscriptions, bool is_working_long);
    /// Empty while the workspace is not served.
    void set_served_at(const QString& command);

signals:
    void cancelled();

private:
    void refresh();

    Link& link_;
    int live_subscriptions_ = 0;
    QString served_at_;
    Readout* place_ = new Readout(ui_font(12), Ink::Muted);
    Readout* activity_ = new Readout(ui_font(12, QFont::DemiBold), Ink::Accent, Qt::AlignRight);
    QWidget* progress_;
};

}  // namespace tideline::widgets
