#include "adapter/sinks/flush.h"

#include "adapter/introspection/introspection.h"
#include "adapter/sinks/delivery.h"
#include "adapter/sources/ingestion.h"
#include "adapter/workspace/workspace.h"

namespace tideline::adapter {

void check_can_reach(Coordinator& coordinator, const catalog::Object& sink, Time time) {
    std::set<ObjectId> needed = coordinator.upstream_of(sink.dependencies);
    std::erase_if(needed, [&](ObjectId id) {
        return coordinator.trace(id) == nullptr || coordinator.trace(id)->upper() > time;
    });
    needed.insert(sink.id);
    const auto refuse = [&](const catalog::Object& culprit, std::string_view state, std::string cause) {
        throw Error(sqlstate::kObjectNotInPrerequisiteState, "sink {} is not up to date, since {} is {}",
                    sink.name.to_string(), culprit.id == sink.id ? "it" : culprit.name.to_string(), state)
            .with_detail(std::move(cause));
    };
    for (const ObjectId id : needed) {
        auto [status, cause] = status_of(coordinator, coordinator.catalog.get(id));
        if (status == "stalled" || status == "failed" || status == "paused")
            refuse(coordinator.catalog.get(id), status, std::move(cause));
    }
}

namespace {

/// A manual source has no complete time until someone advances it.
bool has_begun(const Coordinator& coordinator, const catalog::Object& sink) {
    return std::ranges::none_of(coordinator.upstream_of(sink.dependencies), [&](ObjectId id) {
        return coordinator.sources.contains(id) && coordinator.trace(id) != nullptr &&
               coordinator.trace(id)->upper() == 0 &&
               coordinator.sources.at(id)->runner().prepared().is_manual;
    });
}

}  // namespace

Async flush_sinks(Execution& execution, Row /*arguments*/) {
    Coordinator& coordinator = execution.coordinator;
    const std::function<bool()> have_resumed = [&coordinator] {
        return coordinator.sinks.empty() || std::ranges::none_of(coordinator.sources, [](const auto& source) {
                   return source.second->is_resuming();
               });
    };
    co_await coordinator.wait_until(have_resumed);
    std::map<ObjectId, Time> targets;
    for (const auto& [id, delivery] : coordinator.sinks) {
        const catalog::Object& sink = coordinator.catalog.get(id);
        if (coordinator.workspace->provisional.contains(id) || !has_begun(coordinator, sink)) continue;
        delivery->hasten(targets[id] = latest_time_for(coordinator, sink));
    }
    coordinator.advance();
    for (const auto& [id, time] : targets) {
        const std::function<bool()> is_over = [&coordinator, id = id, time = time] {
            if (!coordinator.sinks.contains(id) || coordinator.sinks.at(id)->upper() > time) return true;
            check_can_reach(coordinator, coordinator.catalog.get(id), time);
            return false;
        };
        co_await coordinator.wait_until(is_over);
    }
}

}  // namespace tideline::adapter
