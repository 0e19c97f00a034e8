#include "bridge/overview_feed.h"

#include <QCoreApplication>
#include <QEvent>
#include <QHash>

namespace tideline::widgets {
namespace {

constexpr std::chrono::milliseconds kIdleInterval{450};
constexpr std::chrono::seconds kQuietBeforeDozing{3};
constexpr std::chrono::seconds kDozeInterval{2};

/// Changes with whatever should be seen at once, and not with the mere passing of time.
std::size_t gist_of(const api::Overview& overview) {
    std::size_t gist = qHashMulti(0, overview.clock.frozen, overview.clock.rate, overview.workspace);
    for (const api::Timeline& timeline : overview.timelines) {
        const bool runs = timeline.follows_clock && !overview.clock.frozen;
        gist = qHashMulti(gist, timeline.name, runs ? 0 : timeline.now);
    }
    for (const api::Object& object : overview.objects) {
        gist = qHashMulti(gist, object.id, object.name, object.status);
        if (object.event_time) gist = qHashMulti(gist, object.event_time->held_by);
        if (object.check)
            gist = qHashMulti(gist, static_cast<int>(object.check->status), object.check->failures);
        if (object.replay)
            gist = qHashMulti(gist, object.replay->speed.value_or(0),
                              object.replay->rows_per_second.value_or(0));
        if (!object.frontiers) continue;
        const api::Frontiers& frontiers = *object.frontiers;
        gist = qHashMulti(gist, frontiers.waiting_on, frontiers.holds.size(),
                          frontiers.activity.empty() ? 0 : frontiers.activity.back().time);
    }
    for (const api::Declaration& declared : overview.declarations)
        gist = qHashMulti(gist, declared.id, declared.name);
    for (const api::Cluster& cluster : overview.clusters) {
        gist = qHashMulti(gist, cluster.name);
        for (const api::Replica& replica : cluster.replicas)
            gist = qHashMulti(gist, replica.size, replica.hydrated);
    }
    for (const api::Query& query : overview.queries)
        gist = qHashMulti(gist, query.time.value_or(0), query.running);
    return gist;
}

}  // namespace

OverviewFeed::OverviewFeed(api::Engine& engine)
    : engine_(engine), mailbox_([this](OverviewPtr overview) { receive(std::move(overview)); }) {
    doze_.setInterval(kDozeInterval);
    connect(&doze_, &QTimer::timeout, this, &OverviewFeed::watch);
    watch();
}

bool OverviewFeed::eventFilter(QObject* /*watched*/, QEvent* event) {
    if (event->isInputEvent()) wake();
    return false;
}

void OverviewFeed::watch() {
    if (!watch_) watch_ = engine_.watch(mailbox_.sender());
}

void OverviewFeed::wake() {
    drowsy_at_.setRemainingTime(kQuietBeforeDozing);
    if (!doze_.isActive()) return;
    doze_.stop();
    QCoreApplication::instance()->removeEventFilter(this);
    watch();
}

void OverviewFeed::receive(OverviewPtr overview) {
    latest_ = std::move(overview);
    const std::size_t gist = gist_of(*latest_);
    const bool is_news = std::exchange(gist_, gist) != gist;
    if (is_news || !latest_->loads.empty()) {
        wake();
    } else if (drowsy_at_.hasExpired()) {
        watch_.reset();
        if (!doze_.isActive()) doze_.start();
        QCoreApplication::instance()->installEventFilter(this);
    }
    if (!is_news && !next_idle_update_.hasExpired()) return;
    next_idle_update_.setRemainingTime(kIdleInterval);
    emit updated(latest_);
}

}  // namespace tideline::widgets
