#include "adapter/session/calls/flush.h"

#include "adapter/coordinator/sinks/stream_delivery.h"
#include "adapter/coordinator/sources/ingestion.h"
#include "adapter/introspection/introspection.h"

namespace tideline::adapter {
namespace {

void check_is_moving(const Coordinator& coordinator, const catalog::Object& sink,
                     const catalog::Object& object) {
    auto [status, cause] = status_of(coordinator, object);
    if (status != "stalled" && status != "failed" && status != "paused" && status != "held") return;
    throw Error(sqlstate::kObjectNotInPrerequisiteState, "{} is not up to date, since {} is {}", sink.title(),
                object.id == sink.id ? "it" : object.name.to_string(), status)
        .with_detail(std::move(cause));
}

/// The sources that a sink comes from.
std::vector<const catalog::Object*> sources_of(const Coordinator& coordinator, const catalog::Object& sink) {
    std::vector<const catalog::Object*> sources = coordinator.catalog().upstream_of(sink.dependencies);
    std::erase_if(sources, [](const catalog::Object* input) { return !input->is<catalog::Source>(); });
    return sources;
}

/// The wait for one sink or check.
class Flush {
public:
    Flush(Coordinator& coordinator, ObjectId sink) : coordinator_(coordinator), sink_(sink) {}

    /// Throws if it never will be.
    bool is_done() {
        const catalog::Object* sink = coordinator_.catalog().find(sink_);
        if (sink == nullptr) return true;
        if (sink->is<catalog::Assertion>()) return has_checked_all(*sink);
        if (coordinator_.sink(sink_)->is_held()) return has_saved_its_difference(*sink);
        if (!target_ || revision_ != sink->revision) {
            if (is_loading(*sink)) return false;
            if (has_no_time_yet(*sink)) return true;
            revision_ = sink->revision;
            coordinator_.hasten_sink(sink_, target_.emplace(latest_time_for(coordinator_, *sink)));
        }
        const Delivery& delivery = *coordinator_.sink(sink_);
        if (delivery.has_populated() && delivery.upper() > *target_) return true;
        check_inputs_can_reach(coordinator_, *sink, *target_);
        check_is_moving(coordinator_, *sink, *sink);
        return false;
    }

private:
    bool has_checked_all(const catalog::Object& check) {
        if (!target_) {
            if (is_loading(check)) return false;
            if (has_no_time_yet(check)) return true;
            target_ = latest_time_for(coordinator_, check);
        }
        if (coordinator_.trace(check.id)->upper() > *target_) return true;
        check_inputs_can_reach(coordinator_, check, *target_);
        check_is_moving(coordinator_, check, check);
        return false;
    }

    /// A sink that is held writes nothing, but must not lose its place to a replacement.
    bool has_saved_its_difference(const catalog::Object& sink) const {
        const auto* stream = dynamic_cast<const StreamDelivery*>(coordinator_.sink(sink_));
        const std::optional<Time> seam = stream != nullptr ? stream->unsaved_seam() : std::nullopt;
        if (!seam) return true;
        check_inputs_can_reach(coordinator_, sink, *seam);
        if (coordinator_.catalog().replicas_of(sink.cluster).empty())
            check_is_moving(coordinator_, sink, sink);
        return false;
    }

    bool is_loading(const catalog::Object& sink) const {
        bool loading = false;
        for (const catalog::Object* source : sources_of(coordinator_, sink)) {
            if (!coordinator_.source(source->id)->is_loading()) continue;
            check_is_moving(coordinator_, sink, *source);
            loading = true;
        }
        return loading;
    }

    /// A source that carries its own times has none that is complete until its data says so.
    bool has_no_time_yet(const catalog::Object& sink) const {
        return std::ranges::any_of(sources_of(coordinator_, sink), [&](const catalog::Object* source) {
            return coordinator_.trace(source->id) != nullptr && coordinator_.trace(source->id)->upper() == 0;
        });
    }

    Coordinator& coordinator_;
    ObjectId sink_;
    Word revision_ = 0;
    std::optional<Time> target_;
};

void note_sources_kept_behind(const Execution& execution) {
    const Coordinator& coordinator = execution.coordinator;
    for (const catalog::Object* sink : coordinator.catalog().objects()) {
        if (!sink->is<catalog::Sink>() || coordinator.sink(sink->id)->is_held()) continue;
        for (const catalog::Object* source : sources_of(coordinator, *sink)) {
            if (!coordinator.source(source->id)->is_kept_behind()) continue;
            const std::string_view status = coordinator.source(source->id)->status();
            execution.notify(fmt::format("sink {} has only what source {} had read before, since {}",
                                         sink->name.to_string(), source->name.to_string(),
                                         status == "held" || status == "paused"
                                             ? fmt::format("that is {}", status)
                                             : "the clock is frozen"));
        }
    }
}

Error combined(const std::vector<Error>& failures) {
    if (failures.size() == 1) return failures.front();
    std::vector<std::string> lines;
    std::ranges::transform(failures, std::back_inserter(lines), explain_in_line);
    return Error(failures.front().state, "{} sinks or checks are not up to date", failures.size())
        .with_detail(fmt::to_string(fmt::join(lines, "\n")));
}

}  // namespace

void check_inputs_can_reach(const Coordinator& coordinator, const catalog::Object& sink, Time time) {
    for (const catalog::Object* input : coordinator.catalog().upstream_of(sink.dependencies)) {
        const Trace* trace = coordinator.trace(input->id);
        if (trace == nullptr || trace->upper() > time) continue;
        // A source that is held or has stalled still follows the clock, once it has its initial contents.
        // One that is paused does not, though the clock may not have moved since.
        const auto* source = input->as<catalog::Source>();
        const bool follows_clock = catalog::is_present_tense(input->timeline) &&
                                   (source == nullptr || !source->is_paused) &&
                                   trace->upper() == coordinator.time().oracle(input->timeline).upper();
        if (!follows_clock) check_is_moving(coordinator, sink, *input);
    }
}

Async flush_sinks(Execution& execution, Row /*arguments*/) {
    Coordinator& coordinator = execution.coordinator;
    std::list<Flush> flushes;
    std::vector<Error> failures;
    for (const catalog::Object* sink : coordinator.catalog().objects()) {
        if (sink->kind() != catalog::Kind::Sink && sink->kind() != catalog::Kind::Check) continue;
        if (const auto* broken = sink->as<catalog::Broken>()) {
            failures.push_back(
                Error(sqlstate::kObjectNotInPrerequisiteState, "{} could not be restored", sink->title())
                    .with_detail(broken->cause));
            continue;
        }
        if (sink->is<catalog::Sink>() && coordinator.sink(sink->id)->is_held())
            execution.notify(fmt::format("sink {} is held, and writes nothing", sink->name.to_string()));
        coordinator.refresh_builtins(coordinator.catalog(), sink->dependencies);
        flushes.emplace_back(coordinator, sink->id);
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
