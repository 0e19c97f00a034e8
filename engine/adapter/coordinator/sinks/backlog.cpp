#include "adapter/coordinator/sinks/backlog.h"

#include "adapter/coordinator/sinks/delivery.h"
#include "core/rows/consolidator.h"

namespace tideline::adapter {
namespace {

// A batch has whole times, so these are exceeded by at most one.
constexpr std::size_t kBatchTimes = 1000;
constexpr std::size_t kBatchBytes = std::size_t{4} << 20;

}  // namespace

Backlog::Backlog(Coordinator& coordinator, const catalog::Object& sink, Time origin, Time lower,
                 Listener listener)
    : coordinator_(coordinator),
      listener_(std::move(listener)),
      cluster_(cluster_of(coordinator, sink)),
      origin_(origin),
      upper_(lower),
      types_(types_of(sink.columns)) {
    if (sink.timeline == catalog::kIntrospectionTimeline) contents_.emplace();
    hold_inputs(sink, lower == 0 ? origin : lower - 1);
}

void Backlog::resume_with(Carryover carryover) {
    upper_ = std::max(upper_, carryover.upper);
    for (Delta& delta : carryover.changes) add_ready(std::move(delta));
    if (!carryover.contents) return;
    contents_ = std::move(carryover.contents);
    awaits_new_contents_ = true;
}

Backlog::Carryover Backlog::carryover(Time written, Time seam) const {
    const bool owes_a_difference = seam > 0 && written <= seam;
    if ((!contents_ && !owes_a_difference) || upper_ <= seam) return {};
    return {upper(), {ready_.begin(), ready_.end()}, contents_};
}

bool Backlog::reaches(const Coordinator& coordinator, const catalog::Object& sink, Time time) {
    return std::ranges::all_of(sink.plan()->inputs(),
                               [&](ObjectId input) { return coordinator.trace(input)->since() <= time; });
}

void Backlog::hold_inputs(const catalog::Object& sink, Time time) {
    holds_.clear();
    if (time == kEndOfTime - 1) return;
    for (const ObjectId input : sink.plan()->inputs())
        holds_.push_back(coordinator_.hold(input, std::max(time, coordinator_.trace(input)->since()),
                                           sink.name.to_string()));
}

void Backlog::release(Time upper) {
    if (upper == kEndOfTime) holds_.clear();
    for (ReadHold& hold : holds_) hold.advance(std::max<Time>(upper, 1) - 1);
}

ChangeStream::Query Backlog::query_of(const catalog::Object& sink) {
    const auto interrupt = [this](const Error& error) {
        failure_ = error;
        listener_.on_news();
    };
    return {sink.as<catalog::Sink>()->plan, sink.timeline, sink.name.to_string(), {{}, interrupt}};
}

void Backlog::start(const catalog::Object& sink) {
    if (seam_ > 0 && upper_ <= seam_) {
        throw Error(sqlstate::kObjectNotInPrerequisiteState,
                    "the sink's dataflow failed while what it reads was being replaced")
            .with_hint("Drop the sink and create it again.");
    }
    withheld_ = {};
    if (contents_) coordinator_.refresh_builtins(coordinator_.catalog(), sink.dependencies);
    if (awaits_new_contents_) origin_ = std::max(upper_, latest_time_for(coordinator_, sink));
    stream_.emplace(coordinator_, cluster_, query_of(sink),
                    upper_ == 0 || awaits_new_contents_ ? origin_ : upper_ - 1, kEndOfTime, [this] {
                        gather();
                        listener_.on_news();
                    });
}

void Backlog::fill(const catalog::Object& sink) {
    if (failure_) {
        stream_.reset();
        throw Error(*std::exchange(failure_, {}));
    }
    const std::size_t limit = coordinator_.limits().unread_bytes;
    if (!stream_ && upper_ < kEndOfTime && ready_bytes_ <= limit / 2) start(sink);
    gather();
    const bool is_full = !ready_.empty() && ready_bytes_ - ready_.front().memory() > limit;
    if (is_full && upper_ > seam_) stream_.reset();
}

void Backlog::gather() {
    if (!stream_) return;
    while (std::optional<Delta> delta = stream_->take()) {
        // This is the snapshot of a dataflow that has started again.
        if (delta->time < upper_) continue;
        if (awaits_new_contents_ && withheld_.empty())
            delta->blocks = consolidate(types_, delta->blocks, *contents_);
        listener_.on_change(*delta);
        if (upper_ > 0 && !awaits_new_contents_ && withheld_.errors.empty()) upper_ = delta->time;
        withheld_.add(*delta);
        withheld_.time = delta->time;
        if (!withheld_.errors.empty()) continue;
        upper_ = delta->time + 1;
        awaits_new_contents_ = false;
        if (contents_) {
            std::ranges::copy(withheld_.blocks, std::back_inserter(*contents_));
            contents_ = consolidate(types_, *contents_);
        }
        add_ready(std::exchange(withheld_, {}));
    }
    upper_ = upper();
}

void Backlog::add_ready(Delta delta) {
    ready_bytes_ += delta.memory();
    ready_.push_back(std::move(delta));
}

Time Backlog::upper() const {
    const bool is_level = stream_ && upper_ > 0 && !awaits_new_contents_ && withheld_.errors.empty();
    return is_level ? std::max(upper_, stream_->upper()) : upper_;
}

Time Backlog::switch_to(const catalog::Object& sink, const catalog::Object& successor, Time earliest) {
    if (!stream_) start(sink);
    seam_ = stream_->switch_to(query_of(successor),
                               std::max(earliest, coordinator_.earliest_start(*successor.plan())));
    hold_inputs(successor, seam_);
    return seam_;
}

std::optional<ObjectId> Backlog::dataflow() const {
    return stream_ ? std::optional(stream_->awaited_dataflow()) : std::nullopt;
}

Time Backlog::next_upper() const {
    std::size_t bytes = 0;
    for (std::size_t i = 0; i < ready_.size(); bytes += ready_[i++].memory()) {
        if (i == kBatchTimes || bytes > kBatchBytes) return ready_[i - 1].time + 1;
    }
    return upper();
}

std::vector<Delta> Backlog::before(Time upper) const {
    return {ready_.begin(), std::ranges::lower_bound(ready_, upper, {}, &Delta::time)};
}

void Backlog::drop_before(Time upper) {
    for (; !ready_.empty() && ready_.front().time < upper; ready_.pop_front())
        ready_bytes_ -= ready_.front().memory();
}

}  // namespace tideline::adapter
