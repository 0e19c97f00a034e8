#include "sheets/time_travel_sync.h"

namespace tideline::widgets {

TimeTravelSync::TimeTravelSync(const TimeCursor& cursor, std::function<std::vector<Member>()> members)
    : cursor_(cursor), members_(std::move(members)) {
    patience_.setSingleShot(true);
    patience_.setInterval(std::chrono::milliseconds(400));
    connect(&patience_, &QTimer::timeout, this, &TimeTravelSync::finish_round);
    connect(&cursor, &TimeCursor::moved, this, &TimeTravelSync::follow_cursor);
}

void TimeTravelSync::regroup() {
    for (const auto& [source, is_in_sight] : members_()) {
        const auto moment = cursor_.moment(source->result().timeline);
        if (moment && !source->destination()) source->wait_at(*moment);
    }
    follow_cursor();
}

void TimeTravelSync::follow_cursor() {
    for (const auto& [source, is_in_sight] : members_()) {
        const auto moment = cursor_.moment(source->result().timeline);
        if (!moment)
            source->go_live();
        else if (!is_in_sight)
            source->wait_at(*moment);
    }
    finish_round_if_ready();
}

void TimeTravelSync::start_round() {
    for (const auto& [source, is_in_sight] : members_()) {
        const auto moment = cursor_.moment(source->result().timeline);
        if (!moment || !is_in_sight || source->destination() == moment) continue;
        connect(source, &ResultSource::prepared, this, &TimeTravelSync::finish_round_if_ready,
                Qt::UniqueConnection);
        source->prepare(*moment);
        round_ << source;
    }
    if (!round_.isEmpty()) patience_.start();
}

void TimeTravelSync::finish_round_if_ready() {
    if (std::ranges::all_of(round_, [](const auto& source) { return !source || source->is_prepared(); }))
        finish_round();
}

void TimeTravelSync::finish_round() {
    patience_.stop();
    for (const QPointer<ResultSource>& source : std::exchange(round_, {})) {
        if (source) source->arrive();
    }
    start_round();
}

}  // namespace tideline::widgets
