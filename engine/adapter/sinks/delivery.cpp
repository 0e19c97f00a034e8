#include "adapter/sinks/delivery.h"

#include "adapter/introspection/introspection.h"

namespace tideline::adapter {
namespace {

constexpr std::chrono::milliseconds kFirstRetryDelay{100};
constexpr std::chrono::milliseconds kLastRetryDelay{3200};

}  // namespace

Delivery::Delivery(Coordinator& coordinator, ObjectId id, connectors::PreparedSink prepared)
    : coordinator_(coordinator),
      id_(id),
      prepared_(std::move(prepared)),
      blocking_(std::make_shared<BlockingExecutor>(coordinator.runtime, coordinator.executor(),
                                                   sink().name.name)) {}

std::optional<Error> Delivery::trouble() const {
    if (error_ && error_->state != sqlstate::kCannotConnectNow) return error_;
    if (upper() == kEndOfTime || !coordinator_.clusters.get(sink().cluster).replicas.empty()) return {};
    return Error(sqlstate::kObjectNotInPrerequisiteState, "cluster {} has no replica", sink().cluster);
}

void Delivery::start() {
    held_reach_.reset();
    delivering_ = keep_delivering();
    delivering_.start();
}

Async Delivery::stop() {
    delivering_ = {};
    on_interruption();
    return close_writer();
}

connectors::DropCleanup Delivery::dismiss() {
    if (held_reach_) return {};
    delivering_ = {};
    blocking_->cancel();
    return
        [blocking = blocking_, writer = writer_, cleanup = prepared_.cleanup](const std::stop_token& stop) {
            blocking->finish();
            *writer = nullptr;
            if (cleanup) cleanup(stop);
        };
}

Async Delivery::keep_delivering() {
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

void Delivery::set_error(std::optional<Error> error) {
    if (error == error_) return;
    error_ = std::move(error);
    coordinator_.advance();
}

void Delivery::note_received(const Delta& delta) {
    note_activity(recent_, delta);
}

void Delivery::note_written(std::optional<Time> newest) {
    last_written_ = coordinator_.runtime.now();
    const Time now = coordinator_.clock.now();
    if (newest && is_present_tense(sink().timeline)) latency_ = now - std::min(now, *newest);
    error_.reset();
    coordinator_.advance();
}

api::Frontiers Delivery::frontiers() {
    shown_upper_ = std::max(shown_upper_, std::min(upper(), assured_upper()));
    shown_since_ =
        std::max(shown_since_, std::min(shown_upper_, recent_.empty() ? kEndOfTime : recent_.front().time));
    api::Frontiers frontiers = describe_frontiers(coordinator_, dataflow().value_or(id_), sink().timeline,
                                                  shown_since_, shown_upper_, recent_);
    if (error_)
        frontiers.waiting_on =
            fmt::format("{}, which has stalled: {}", name_of(coordinator_, id_), error_->message);
    return frontiers;
}

Time latest_time_for(Coordinator& coordinator, const catalog::Object& sink) {
    Time upper = is_present_tense(sink.timeline)
                     ? coordinator.timeline(sink.timeline).times.seal_present() + 1
                     : kEndOfTime;
    Time earliest = 0;
    for (const ObjectId id : coordinator.upstream_of(sink.dependencies)) {
        const Trace* trace = coordinator.trace(id);
        if (trace == nullptr) continue;
        earliest = std::max(earliest, trace->upper() == kEndOfTime ? trace->last_complete() : trace->since());
        // A materialized view may still be catching up with its sources.
        if (!coordinator.catalog.get(id).query) upper = std::min(upper, trace->upper());
    }
    return upper == kEndOfTime ? earliest : std::max(upper, earliest + 1) - 1;
}

}  // namespace tideline::adapter
