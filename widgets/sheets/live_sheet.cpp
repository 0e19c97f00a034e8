#include "sheets/live_sheet.h"

namespace tideline::widgets {
namespace {

constexpr std::chrono::milliseconds kFrameInterval{33};
/// When there is only a later time to show.
constexpr std::chrono::milliseconds kIdleFrameInterval{300};
constexpr std::chrono::milliseconds kFlashDuration{900};
constexpr std::size_t kMostLingeringRows = 2000;

}  // namespace

LiveSheet::LiveSheet(Statement& statement, const api::Started& result) : sheet_(share_sheet(Sheet(result))) {
    frame_timer_.setSingleShot(true);
    frame_timer_.setTimerType(Qt::PreciseTimer);
    connect(&frame_timer_, &QTimer::timeout, this, &LiveSheet::start_frame);
    connect(&statement, &Statement::changes_arrived, this, [this](const api::Changes& changes) {
        backlog_.push_back(changes);
        upper_ = std::max(upper_, changes.time + 1);
        if (backlog_.size() == 1 && has_work()) request_frame();
        emit received();
    });
    connect(&statement, &Statement::progressed, this, [this](api::Time upper) {
        upper_ = std::max(upper_, upper);
        if (!behind() && upper_ <= limit_)
            frame_timer_.start(static_cast<int>(next_idle_frame_allowed_.remainingTime()));
        emit received();
    });
    connect(&statement, &Statement::rows_arrived, this,
            [this](const api::RowsPtr& rows) { result_.push_back(rows); });
    connect(&statement, &Statement::state_changed, this, [this, &statement] {
        has_ended_ = statement.state() == Statement::State::Done;
        emit received();
    });
    if (!result.subscription) {
        connect(&statement, &Statement::state_changed, this,
                [this, &statement, time = result.as_of.value_or(0)] {
                    if (statement.state() == Statement::State::Done) result_time_ = time;
                    request_frame();
                });
    } else if (!result.snapshot) {
        backlog_.push_back({result.as_of.value_or(0)});
        request_frame();
    }
}

bool LiveSheet::behind() const {
    return frame_.busy() || has_work();
}

void LiveSheet::arrange(const Arrangement& arrangement) {
    if (std::exchange(arrangement_, arrangement) != arrangement) frame_.hurry();
    request_frame();
}

void LiveSheet::limit_to(api::Time upper) {
    limit_ = upper;
    if (has_work()) request_frame();
}

bool LiveSheet::has_work() const {
    return (!backlog_.empty() && backlog_.front().time < limit_) || result_time_ ||
           arrangement_ != sheet_->arrangement();
}

void LiveSheet::request_frame() {
    if (!frame_.busy()) frame_timer_.start(static_cast<int>(next_frame_allowed_.remainingTime()));
}

void LiveSheet::start_frame() {
    next_frame_allowed_.setRemainingTime(kFrameInterval);
    next_idle_frame_allowed_.setRemainingTime(kIdleFrameInterval);
    api::Time settled = 0;
    for (; !flashes_.empty() && flashes_.front().ends.hasExpired(); flashes_.pop_front())
        settled = flashes_.front().time;
    if (!has_work() && settled == 0) return finish_frame(sheet_, reachable_upper());

    const auto held = std::ranges::lower_bound(backlog_, limit_, {}, &api::Changes::time);
    std::vector<api::Changes> due(std::make_move_iterator(backlog_.begin()), std::make_move_iterator(held));
    backlog_.erase(backlog_.begin(), held);
    if (!due.empty()) taken_upper_ = due.back().time + 1;

    const std::optional<api::Time> result_time = std::exchange(result_time_, {});
    frame_.run(
        [last = sheet_, arrangement = arrangement_, backlog = std::move(due), settled, result_time,
         result = result_time ? std::exchange(result_, {})
                              : std::vector<api::RowsPtr>()](const std::stop_token& stop) {
            Sheet next = *last;
            next.settle(settled);
            next.arrange(arrangement, stop);
            if (result_time) next.load_result(result, *result_time);
            std::span<const api::Changes> changes(backlog);
            if (!next.is_loaded() && !changes.empty()) {
                next.load_snapshot(changes.front());
                changes = changes.subspan(1);
            }
            if (!changes.empty()) next.apply(changes, kMostLingeringRows);
            return share_sheet(std::move(next));
        },
        [this, upper = reachable_upper()](const SheetPtr& sheet) { finish_frame(sheet, upper); });
}

void LiveSheet::finish_frame(SheetPtr sheet, api::Time upper) {
    if (sheet->last_change() && sheet->time() != sheet_->time())
        flashes_.push_back({sheet->time(), QDeadlineTimer(kFlashDuration)});
    sheet_ = std::move(sheet);
    if (upper > 0 && upper != api::kEndOfTime) as_of_ = upper - 1;

    if (has_work() || upper != reachable_upper())
        request_frame();
    else if (!flashes_.empty())
        frame_timer_.start(
            static_cast<int>(std::max(flashes_.front().ends, next_frame_allowed_).remainingTime()));
    emit advanced();
}

}  // namespace tideline::widgets
