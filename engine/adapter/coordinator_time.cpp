// The coordinator's time: timelines, commits, waking for work, and compaction.

#include "adapter/coordinator.h"
#include "adapter/sources/ingestion.h"
#include "adapter/workspace/workspace.h"

namespace tideline::adapter {
namespace {

constexpr std::chrono::seconds kCompactionInterval{1};

}  // namespace

Timeline& Coordinator::timeline(std::string_view name) {
    const auto known = timelines.find(name.empty() ? catalog::kSystemTimeline : name);
    if (known != timelines.end()) return known->second;
    return add_timeline(name, clock, timelines.find(catalog::kSystemTimeline)->second.times.upper());
}

Timeline& Coordinator::add_timeline(std::string_view name, const storage::Clock& source, Time start) {
    Timeline& added = timelines.emplace(name, Timeline{{source, start}, catalog.allocate_id()}).first->second;
    add_collection(added.ticker, {}, 0, {})->follow([&times = added.times] { return times.upper(); });
    return added;
}

void Coordinator::drop_timeline(const std::string& name) {
    const auto dropped = timelines.find(name);
    if (dropped == timelines.end()) return;
    collections.erase(dropped->second.ticker);
    timelines.erase(dropped);
}

Time Coordinator::reach() const {
    Time greatest = 0;
    for (const auto& [name, timeline] : timelines) {
        if (name != catalog::kIntrospectionTimeline) greatest = std::max(greatest, timeline.times.reach());
    }
    return greatest;
}

void Coordinator::commit(Timeline& timeline, storage::Changeset changes,
                         std::function<void(Time, const Error*)> done) {
    const Time time = timeline.times.stamp();
    for (auto& [id, delta] : changes.updates) delta.time = time;
    auto apply = [this, time, ticker = timeline.ticker, updates = changes.updates,
                  done = std::move(done)](const Error* error) mutable {
        for (auto& [id, delta] : updates) {
            if (error == nullptr && collections.contains(id)) append(id, std::move(delta));
        }
        for (auto& [name, each] : timelines) {
            // A write in doubt may turn out to have happened, so its time can never be complete.
            if (each.ticker == ticker && !workspace->breakdown()) each.times.settle(time, error == nullptr);
        }
        if (clock.is_frozen()) clock.advance_to(time);
        if (is_standing_still()) seal_all();
        done(time, error);
        advance();
    };
    workspace->write(std::move(changes), std::move(apply));
}

void Coordinator::tick() {
    if (!clock.is_frozen()) return;
    clock.advance_to(reach());
    seal_all();
}

void Coordinator::seal_all() {
    for (auto& [name, timeline] : timelines) {
        if (name != catalog::kIntrospectionTimeline) timeline.times.seal_present();
    }
}

void Coordinator::clock_changed() {
    clock_wake_ = kEndOfTime;
    for (const auto& [id, source] : sources) source->clock_changed();
    advance();
}

void Coordinator::advance() {
    const Time now = clock.now();
    const Time wall = wall_clock_.now();
    for (auto& [name, timeline] : timelines) timeline.times.seal_past();
    controller.dispatch();
    workspace->keep_views_up();
    for (const Task& wake : std::exchange(waiters_, {})) wake();
    // Work at a time can start once the clock has passed it. Earlier work waits for an input instead.
    wake_after(controller.next_work(now), clock, clock_wake_);
    wake_after(controller.next_work(wall), wall_clock_, wall_wake_);
}

void Coordinator::wake_after(Time due, const storage::Clock& source, Time& wake_time) {
    if (due >= wake_time) return;
    const auto delay = source.wait_for(due + 1);
    if (!delay) return;
    wake_time = due;
    executor_->post_after(*delay, [this, due, &wake_time] {
        if (wake_time != due) return;
        wake_time = kEndOfTime;
        advance();
    });
}

Async Coordinator::wait_until(std::function<bool()> condition) {
    while (!condition()) {
        Signal advanced(*executor_);
        waiters_.push_back(advanced.trigger());
        co_await advanced;
    }
}

void Coordinator::compact() {
    advance();
    std::vector<ObjectId> ids;
    std::vector<std::pair<Trace*, Time>> traces;
    for (const auto& [id, object] : catalog.objects()) {
        if (trace(id) == nullptr) continue;
        const storage::Timeline& times = timeline(object.timeline).times;
        Time limit = times.holders().empty() ? kEndOfTime : times.holders().begin()->first;
        // A source that carries its own times may be ahead of the clock, and the present must stay readable.
        if (object.timeline == catalog::kSystemTimeline) limit = std::min(limit, times.upper() - 1);
        ids.push_back(id);
        traces.emplace_back(trace(id), limit);
    }
    for (const auto& [id, flow] : controller.flows()) {
        Trace* output = flow.index ? flow.index.get() : flow.request.destination.get();
        if (!flow.dropped || output == nullptr) continue;
        ids.push_back(id);
        traces.emplace_back(output, kEndOfTime);
    }
    controller.release_history();
    // Deleted rows take memory for as long as they are history.
    const std::vector<Time> plan = plan_compaction(traces, memory_budget.has_room() ? history_budget : 0);
    for (std::size_t i = 0; i < plan.size(); ++i)
        traces[i].first->compact(workspace->allow_since(ids[i], plan[i]));
    executor_->post_after(kCompactionInterval, [this] { compact(); });
}

}  // namespace tideline::adapter
