#include "frontiers/lane_text.h"

#include <QCoreApplication>
#include <QTime>

#include "bridge/overview_queries.h"
#include "theme/wording.h"

namespace tideline::widgets {

namespace {

constexpr api::Time kDayLength = 86'400'000;

struct LaneText {
    Q_DECLARE_TR_FUNCTIONS(LaneText)
};

QString describe_moment(const api::Frontiers& frontiers, api::Time time, api::Time step) {
    if (time < frontiers.since) return LaneText::tr("compacted");
    if (time >= frontiers.upper) return LaneText::tr("not yet known");
    const api::Time start = time - time % step;
    const auto updates = static_cast<std::int64_t>(
        updates_between(frontiers, start, start + std::min(step, api::kEndOfTime - start)));
    if (updates == 0) return LaneText::tr("readable");
    return updates == 1 ? LaneText::tr("readable, 1 update")
                        : LaneText::tr("readable, %1 updates").arg(format_count(updates));
}

/// With the number that AS OF takes.
QString exact_time(api::Time time, bool clock) {
    const QString text = format_time(time, clock);
    return clock && time != api::kEndOfTime ? QString("%1 (%2)").arg(text).arg(time) : text;
}

}  // namespace

QString lane_status(const api::Frontiers& frontiers, const api::Timeline& timeline) {
    if (frontiers.upper == api::kEndOfTime) return LaneText::tr("complete");
    if (timeline.follows_clock) return LaneText::tr("lag %1").arg(format_duration(frontiers.lag));
    return LaneText::tr("upper %1").arg(format_time(frontiers.upper, timeline.unix_milliseconds));
}

QString tick_label(api::Time time, api::Time step, const api::Timeline& timeline) {
    if (!timeline.unix_milliseconds) return QString::number(time);
    if (is_dated(timeline)) return date_tick_label(static_cast<double>(time), step);
    return QTime::fromMSecsSinceStartOfDay(static_cast<int>(time % kDayLength))
        .toString(step >= 1000 ? Qt::ISODate : Qt::ISODateWithMs);
}

QString date_tick_label(double time, api::Time step) {
    QString text = format_date_time(time);
    if (step >= kDayLength || !text.contains(' ')) return text.section(' ', 0, 0);
    if (step >= 60'000) return text;
    const QString of_day = text.section(' ', 1);
    return of_day + QString("00:00:00.000").left(step >= 1000 ? 8 : 12).mid(of_day.size());
}

QString lane_description(const api::Object& object, bool clock, std::optional<api::Time> time,
                         api::Time step) {
    const api::Frontiers& frontiers = *object.frontiers;
    QStringList lines{display_name(object) + ", " + format_kind(object.kind)};
    if (time)
        lines << LaneText::tr("At %1: %2")
                     .arg(exact_time(*time, clock), describe_moment(frontiers, *time, step));
    if (const auto* failure = object.check && time ? failure_at(*object.check, *time) : nullptr)
        lines << LaneText::tr("Failing since %1").arg(exact_time(failure->from, clock));
    lines << LaneText::tr("Read frontier: %1").arg(exact_time(frontiers.since, clock));
    lines << LaneText::tr("Write frontier: %1").arg(exact_time(frontiers.upper, clock));
    if (const auto& events = object.event_time; events && events->late != 0) {
        lines << LaneText::tr("Watermark: %1").arg(format_watermark(object));
        if (!events->held_by.empty())
            lines << LaneText::tr("Held back by %1").arg(QString::fromStdString(events->held_by));
        lines
            << LaneText::tr("Late rows: %1").arg(format_count(static_cast<std::int64_t>(events->late_rows)));
    }
    if (!frontiers.waiting_on.empty())
        lines << LaneText::tr("Waiting on %1").arg(QString::fromStdString(frontiers.waiting_on));
    for (const api::ReadHold& hold : frontiers.holds)
        lines << LaneText::tr("Held at %1 by %2")
                     .arg(format_time(hold.time, clock), QString::fromStdString(hold.holder));
    return lines.join('\n');
}

QString query_description(const api::Query& query, bool clock) {
    return (query.running ? LaneText::tr("Being read as of %1 by %2") : LaneText::tr("Read as of %1 by %2"))
        .arg(exact_time(*query.time, clock), shortened(QString::fromStdString(query.text).simplified(), 60));
}

}  // namespace tideline::widgets
