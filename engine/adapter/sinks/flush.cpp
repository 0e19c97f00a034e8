#include "adapter/sinks/flush.h"

#include "adapter/introspection/introspection.h"
#include "adapter/sinks/delivery.h"
#include "adapter/sources/ingestion.h"
#include "adapter/workspace/workspace.h"

namespace tideline::adapter {
namespace {

void check_is_moving(Coordinator& coordinator, const catalog::Object& sink, ObjectId id) {
    const catalog::Object& object = coordinator.catalog.get(id);
    auto [status, cause] = status_of(coordinator, object);
    if (status != "stalled" && status != "failed" && status != "paused" && status != "held") return;
    throw Error(sqlstate::kObjectNotInPrerequisiteState, "sink {} is not up to date, since {} is {}",
                sink.name.to_string(), id == sink.id ? "it" : object.name.to_string(), status)
        .with_detail(std::move(cause));
}

/// The wait for one sink.
class Flush {
public:
    Flush(Coordinator& coordinator, ObjectId sink) : coordinator_(coordinator), sink_(sink) {}

    /// Throws if it never will be.
    bool is_done() {
        const catalog::Object* sink = coordinator_.catalog.find(sink_);
        if (sink == nullptr) return true;
        Delivery& delivery = *coordinator_.sinks.at(sink_);
        if (!target_) {
            if (is_loading(*sink)) return false;
            if (has_no_time_yet(*sink)) return true;
            delivery.hasten(target_.emplace(latest_time_for(coordinator_, *sink)));
            coordinator_.executor().post([&coordinator = coordinator_] { coordinator.advance(); });
        }
        if (delivery.has_populated() && delivery.upper() > *target_) return true;
        check_inputs_can_reach(coordinator_, *sink, *target_);
        check_is_moving(coordinator_, *sink, sink_);
        return false;
    }

private:
    bool is_loading(const catalog::Object& sink) const {
        bool loading = false;
        for (const ObjectId id : coordinator_.upstream_of(sink.dependencies)) {
            const auto source = coordinator_.sources.find(id);
            if (source == coordinator_.sources.end() || !source->second->is_loading()) continue;
            check_is_moving(coordinator_, sink, id);
            loading = true;
        }
        return loading;
    }

    /// A source that carries its own times has none that is complete until its data says so.
    bool has_no_time_yet(const catalog::Object& sink) const {
        return std::ranges::any_of(coordinator_.upstream_of(sink.dependencies), [&](ObjectId id) {
            return coordinator_.sources.contains(id) && coordinator_.trace(id) != nullptr &&
                   coordinator_.trace(id)->upper() == 0;
        });
    }

    Coordinator& coordinator_;
    ObjectId sink_;
    std::optional<Time> target_;
};

void note_sources_kept_behind(Execution& execution) {
    Coordinator& coordinator = execution.coordinator;
    for (const auto& [sink, delivery] : coordinator.sinks) {
        if (delivery->held_reach() != nullptr) continue;
        for (const ObjectId id : coordinator.upstream_of(coordinator.catalog.get(sink).dependencies)) {
            const auto source = coordinator.sources.find(id);
            if (source == coordinator.sources.end() || !source->second->is_kept_behind()) continue;
            const std::string_view status = source->second->status();
            execution.emit(
                Notice{fmt::format("sink {} has only what source {} had read before, since {}",
                                   name_of(coordinator, sink), name_of(coordinator, id),
                                   status == "held" || status == "paused" ? fmt::format("that is {}", status)
                                                                          : "the clock is frozen")});
        }
    }
}

Error combined(const std::vector<Error>& failures) {
    if (failures.size() == 1) return failures.front();
    std::vector<std::string> lines;
    std::ranges::transform(failures, std::back_inserter(lines), explain_in_line);
    return Error(failures.front().state, "{} sinks are not up to date", failures.size())
        .with_detail(fmt::to_string(fmt::join(lines, "\n")));
}

}  // namespace

void check_inputs_can_reach(Coordinator& coordinator, const catalog::Object& sink, Time time) {
    for (const ObjectId id : coordinator.upstream_of(sink.dependencies)) {
        const Trace* trace = coordinator.trace(id);
        if (trace != nullptr && trace->upper() <= time) check_is_moving(coordinator, sink, id);
    }
}

Async flush_sinks(Execution& execution, Row /*arguments*/) {
    Coordinator& coordinator = execution.coordinator;
    std::list<Flush> flushes;
    for (const auto& [id, delivery] : coordinator.sinks) {
        if (delivery->held_reach() != nullptr) {
            execution.emit(
                Notice{fmt::format("sink {} is held, and writes nothing", name_of(coordinator, id))});
        } else if (!coordinator.workspace->provisional.contains(id)) {
            coordinator.introspection->refresh(
                coordinator.upstream_of(coordinator.catalog.get(id).dependencies));
            flushes.emplace_back(coordinator, id);
        }
    }
    std::vector<Error> failures;
    for (const auto& [id, object] : coordinator.catalog.objects()) {
        if (object.kind == catalog::Kind::Sink && object.fault)
            failures.push_back(Error(sqlstate::kObjectNotInPrerequisiteState, "sink {} could not be restored",
                                     object.name.to_string())
                                   .with_detail(*object.fault));
    }
    const std::function<bool()> are_over = [&] {
        flushes.remove_if([&](Flush& flush) {
            try {
                return flush.is_done();
            } catch (const Error& error) {
                failures.push_back(error);
                return true;
            }
        });
        return flushes.empty();
    };
    co_await coordinator.wait_until(are_over);
    note_sources_kept_behind(execution);
    if (!failures.empty()) throw combined(failures);
}

}  // namespace tideline::adapter
