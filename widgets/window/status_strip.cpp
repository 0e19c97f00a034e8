#include "window/status_strip.h"

#include <QFileInfo>
#include <QProgressBar>
#include <QToolButton>

#include "parts/card.h"
#include "parts/controls.h"
#include "theme/wording.h"

namespace tideline::widgets {

namespace {

/// Nothing, or one phrase.
QStringList describe_loading(const api::Overview& overview) {
    QStringList names;
    for (const api::Object& object : overview.objects) {
        if (object.is_loading) names << display_name(object);
    }
    if (names.empty()) return {};
    return {names.size() == 1 ? StatusStrip::tr("Loading %1").arg(names.front())
                              : StatusStrip::tr("Loading %1 and %2 more")
                                    .arg(names.front(), QString::number(names.size() - 1))};
}

}  // namespace

StatusStrip::StatusStrip(PanelContext& context) : context_(context) {
    auto* bar = new QProgressBar;
    bar->setAccessibleName(tr("Running"));
    bar->setRange(0, 0);
    bar->setFixedWidth(110);
    QToolButton* cancel = make_chip(tr("Cancel"));
    cancel->setFont(ui_font(11, QFont::Medium));
    cancel->setFixedHeight(20);
    progress_ = in_a_row({progress_text_, bar, cancel});

    setSizeGripEnabled(false);
    setFixedHeight(28);
    setContentsMargins(2, 0, 2, 0);
    addPermanentWidget(place_, 3);
    addPermanentWidget(activity_, 2);
    addPermanentWidget(progress_);
    progress_->hide();

    announcing_.setSingleShot(true);
    announcing_.setInterval(std::chrono::seconds(8));
    connect(&announcing_, &QTimer::timeout, this, &StatusStrip::refresh);
    connect(cancel, &QToolButton::clicked, this, &StatusStrip::cancelled);
    connect(&context.feed, &OverviewFeed::updated, this, &StatusStrip::refresh);
    connect(&context.cursor, &TimeCursor::moved, this, &StatusStrip::refresh);
    refresh();
}

void StatusStrip::set_activity(const Activity& activity) {
    current_ = activity;
    progress_->setVisible(activity.slow_session.has_value());
    refresh();
}

void StatusStrip::set_served_at(const QString& command) {
    served_at_ = command;
    refresh();
}

void StatusStrip::set_dashboard_time(const QString& text) {
    dashboard_time_ = text;
    activity_->set_text(describe_activity());
}

void StatusStrip::announce(Ink ink, const QString& text) {
    place_->set_ink(ink);
    place_->set_text(text.simplified());
    announcing_.start();
}

void StatusStrip::end_announcement() {
    if (!announcing_.isActive()) return;
    announcing_.stop();
    refresh();
}

void StatusStrip::refresh() {
    if (!announcing_.isActive()) {
        place_->set_ink(Ink::Muted);
        place_->set_text(describe_place());
    }
    place_->setToolTip(plain_tooltip(QString::fromStdString(context_.overview().workspace)));
    activity_->set_text(describe_activity());
    const std::vector<api::Load>& loads = context_.overview().loads;
    const auto load = std::ranges::find(loads, current_.slow_session.value_or(0), &api::Load::session);
    progress_text_->setText(
        load == loads.end() ? tr("Running…") : tr("Running: %1").arg(QString::fromStdString(load->progress)));
}

QString StatusStrip::describe_place() const {
    const api::Overview& overview = context_.overview();
    const QString path = QString::fromStdString(overview.workspace);
    QStringList parts{path.isEmpty() ? tr("The database is in memory")
                                     : tr("Every commit is saved in %1").arg(QFileInfo(path).fileName())};
    if (!served_at_.isEmpty()) parts << tr("served to %1").arg(served_at_);
    const api::Clock& clock = overview.clock;
    if (const api::Object* check = find_pausing_check(overview))
        parts << tr("the clock is paused, because %1 failed at %2")
                     .arg(display_name(*check),
                          format_time(*check->check->paused_at, has_unix_times(overview, check->timeline)));
    else if (clock.frozen)
        parts << tr("the clock is paused");
    else if (clock.rate != 1)
        parts << tr("the clock runs at %1×").arg(clock.rate);
    if (clock.offset != 0)
        parts << (clock.offset > 0 ? tr("%1 ahead of real time") : tr("%1 behind real time"))
                     .arg(format_duration(std::abs(clock.offset)));
    parts << tr("times are in UTC");
    return parts.join(" · ");
}

QString StatusStrip::describe_activity() const {
    const api::Overview& overview = context_.overview();
    QStringList past;
    for (const std::string& timeline : context_.cursor.timelines_in_the_past()) {
        const QString time =
            format_time(context_.cursor.moment(timeline)->time, has_unix_times(overview, timeline));
        past << (overview.timelines.size() == 1
                     ? tr("shows %1").arg(time)
                     : tr("on %1 shows %2").arg(QString::fromStdString(timeline), time));
    }
    QStringList parts = describe_loading(overview);
    if (current_.transaction == api::TransactionStatus::Open) parts << tr("A transaction is open");
    if (current_.transaction == api::TransactionStatus::Failed)
        parts << tr("The transaction has failed: run ROLLBACK");
    if (!dashboard_time_.isEmpty())
        parts << dashboard_time_;
    else if (!past.isEmpty())
        parts << tr("Looking at the past: every table %1").arg(past.join(", "));
    else if (const int live = current_.live_subscriptions; live > 0)
        parts << (live == 1 ? tr("1 live subscription") : tr("%1 live subscriptions").arg(live));
    return parts.join(" · ");
}

}  // namespace tideline::widgets
