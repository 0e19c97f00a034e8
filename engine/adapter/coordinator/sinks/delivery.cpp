#include "adapter/coordinator/sinks/delivery.h"

#include "adapter/coordinator/change_stream.h"

namespace tideline::adapter {
namespace {

constexpr std::chrono::milliseconds kFirstRetryDelay{100};
constexpr std::chrono::milliseconds kLastRetryDelay{3200};

}  // namespace

Delivery::Delivery(Coordinator& coordinator, ObjectId id, connectors::PreparedSink prepared)
    : coordinator_(coordinator),
      id_(id),
      prepared_(std::move(prepared)),
      blocking_(std::make_shared<BlockingExecutor>(coordinator.runtime(), coordinator.executor(),
                                                   sink().name.name)) {}

std::optional<Error> Delivery::trouble() const {
    if (error_ && error_->state != sqlstate::kCannotConnectNow) return error_;
    if (upper() == kEndOfTime || !coordinator_.catalog().replicas_of(sink().cluster).empty()) return {};
    return Error(sqlstate::kObjectNotInPrerequisiteState, "cluster {} has no replica", sink().cluster);
}

void Delivery::start(Cleanups::Attempts predecessors) {
    is_held_ = false;
    delivering_ = keep_delivering(std::move(predecessors));
    delivering_.start();
}

Async Delivery::stop() {
    delivering_ = {};
    on_interruption();
    return close_writer();
}

Task Delivery::dismiss() {
    delivering_ = {};
    blocking_->cancel();
    return [blocking = blocking_, writer = writer_] {
        blocking->finish();
        *writer = nullptr;
    };
}

Async Delivery::keep_delivering(Cleanups::Attempts predecessors) {
    const std::function<bool()> is_free = [&] {
        return std::ranges::all_of(predecessors, &Cleanups::Attempt::is_over);
    };
    co_await coordinator_.wait_until(is_free);
    for (auto delay = kFirstRetryDelay;; delay = std::min(2 * delay, kLastRetryDelay)) {
        const std::optional<Time> before = last_written_;
        try {
            co_await deliver();
        } catch (const std::exception&) {
            set_error(current_error());
        }
        on_interruption();
        co_await close_writer();
        if (last_written_ != before) delay = kFirstRetryDelay;
        co_await sleep_for(coordinator_.executor(), delay);
    }
}

Async Delivery::with_writer(std::function<void(Writer&, const std::stop_token&)> work) {
    return blocking_->run(
        [writer = writer_, work = std::move(work)](const std::stop_token& stop) { work(*writer, stop); });
}

Async Delivery::close_writer() {
    return with_writer([](Writer& writer, const std::stop_token&) { writer = nullptr; });
}

Async Delivery::await_news(std::optional<std::chrono::milliseconds> limit) {
    Signal news(coordinator_.executor());
    wake_ = news.trigger();
    if (limit) coordinator_.executor().post_after(*limit, wake_);
    co_await news;
}

void Delivery::note_received(const Delta& delta) {
    note_activity(recent_, delta);
}

void Delivery::note_written(std::optional<Time> newest) {
    last_written_ = coordinator_.runtime().now();
    const Time now = coordinator_.clock().now();
    if (newest && catalog::is_present_tense(sink().timeline)) latency_ = now - std::min(now, *newest);
    error_.reset();
}

std::pair<Time, Time> Delivery::shown_frontiers() const {
    shown_upper_ = std::max(shown_upper_, std::min(upper(), assured_upper()));
    shown_since_ =
        std::max(shown_since_, std::min(shown_upper_, recent_.empty() ? kEndOfTime : recent_.front().time));
    return {shown_since_, shown_upper_};
}

Time latest_time_for(Coordinator& coordinator, const catalog::Object& sink) {
    Time upper = catalog::is_present_tense(sink.timeline) ? coordinator.time().seal_present(sink.timeline) + 1
                                                          : kEndOfTime;
    Time earliest = 0;
    for (const catalog::Object* input : coordinator.catalog().upstream_of(sink.dependencies)) {
        const Trace* trace = coordinator.trace(input->id);
        if (trace == nullptr) continue;
        earliest = std::max(earliest, trace->upper() == kEndOfTime ? trace->last_complete() : trace->since());
        // A materialized view may still be catching up with its sources.
        if (!input->is<catalog::View>()) upper = std::min(upper, trace->upper());
    }
    return upper == kEndOfTime ? earliest : std::max(upper, earliest + 1) - 1;
}

}  // namespace tideline::adapter
