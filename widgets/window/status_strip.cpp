#include "window/status_strip.h"

#include <QFileInfo>
#include <QProgressBar>
#include <QToolButton>

#include "parts/card.h"
#include "parts/controls.h"
#include "theme/wording.h"

namespace tideline::widgets {

StatusStrip::StatusStrip(Link& link) : link_(link) {
    auto* bar = new QProgressBar;
    bar->setAccessibleName(tr("Running"));
    bar->setRange(0, 0);
    bar->setFixedWidth(110);
    QToolButton* cancel = make_chip(tr("Cancel"));
    cancel->setFont(ui_font(11, QFont::Medium));
    cancel->setFixedHeight(20);
    progress_ = in_a_row({make_label(ui_font(12), Ink::Text, tr("Running…")), bar, cancel});

    setSizeGripEnabled(false);
    setFixedHeight(28);
    setContentsMargins(2, 0, 2, 0);
    addPermanentWidget(place_, 3);
    addPermanentWidget(activity_, 2);
    addPermanentWidget(progress_);
    progress_->hide();

    connect(cancel, &QToolButton::clicked, this, &StatusStrip::cancelled);
    connect(&link.feed, &OverviewFeed::updated, this, &StatusStrip::refresh);
    connect(&link.cursor, &TimeCursor::moved, this, &StatusStrip::refresh);
    refresh();
}

void StatusStrip::set_activity(int live_subscriptions, bool is_working_long) {
    live_subscriptions_ = live_subscriptions;
    progress_->setVisible(is_working_long);
    refresh();
}

void StatusStrip::set_served_at(const QString& command) {
    served_at_ = command;
    refresh();
}

void StatusStrip::refresh() {
    const api::Overview& overview = link_.overview();
    const QString path = QString::fromStdString(overview.workspace);
    QStringList parts{path.isEmpty() ? tr("The database is in memory")
                                     : tr("Every commit is saved in %1").arg(QFileInfo(path).fileName())};
    if (!served_at_.isEmpty()) parts << tr("served to %1").arg(served_at_);
    const api::Clock& clock = overview.clock;
    if (clock.frozen)
        parts << tr("the clock is paused");
    else if (clock.rate != 1)
        parts << tr("the clock runs at %1×").arg(clock.rate);
    if (clock.offset != 0)
        parts << (clock.offset > 0 ? tr("%1 ahead of real time") : tr("%1 behind real time"))
                     .arg(format_duration(std::abs(clock.offset)));
    parts << tr("times are in UTC");
    place_->set_text(parts.join(" · "));
    place_->setToolTip(plain_tooltip(path));

    QStringList past;
    for (const std::string& timeline : link_.cursor.timelines_in_the_past()) {
        const QString time = format_time(link_.cursor.moment(timeline)->time, has_clock(overview, timeline));
        past << (overview.timelines.size() == 1
                     ? tr("shows %1").arg(time)
                     : tr("on %1 shows %2").arg(QString::fromStdString(timeline), time));
    }
    if (!past.isEmpty())
        activity_->set_text(tr("Looking at the past: every table %1").arg(past.join(", ")));
    else if (live_subscriptions_ > 1)
        activity_->set_text(tr("%1 live subscriptions").arg(live_subscriptions_));
    else
        activity_->set_text(live_subscriptions_ == 1 ? tr("1 live subscription") : QString());
}

}  // namespace tideline::widgets
