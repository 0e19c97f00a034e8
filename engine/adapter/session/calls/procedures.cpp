// The procedures of schema `tideline`. Each starts with no transaction open.

#include "adapter/coordinator/sinks/delivery.h"
#include "adapter/coordinator/sources/ingestion.h"
#include "adapter/ddl/names.h"
#include "adapter/session/calls/export.h"
#include "adapter/session/calls/flush.h"
#include "adapter/session/calls/inspect_postgres.h"
#include "core/values/times/calendar.h"
#include "sql/parser/parser.h"

namespace tideline::adapter {
namespace {

/// Waits for the sources to commit all that they have for the time that the clock has been moved to.
Async step_clock(Coordinator& coordinator, Time span) {
    if (!coordinator.clock().is_frozen()) {
        throw Error(sqlstate::kObjectNotInPrerequisiteState,
                    "the clock can be stepped only while it is frozen")
            .with_hint("Freeze it with ALTER SYSTEM SET clock = 'manual'.");
    }
    // Times must stay within what a timestamp can hold.
    if (coordinator.clock().now() + span >= Time{kStartOfYear10000})
        throw Error(sqlstate::kDatetimeOverflow, "the clock cannot be stepped past the year 9999");
    const Timekeeper::Step step(coordinator.time(), span);
    const std::function<bool()> have_caught_up = [&coordinator] {
        return !coordinator.is_any_source_catching_up();
    };
    co_await coordinator.wait_until(have_caught_up);
    step.finish();
}

Async call_step(Execution& execution, Row arguments) {
    return change_clock(execution, step_clock(execution.coordinator,
                                              parse_duration(std::string(arguments[0].bytes())).count()));
}

Async call_save(Execution& execution, Row arguments) {
    Coordinator& coordinator = execution.coordinator;
    std::unique_ptr<CommitGate::Turn> turn = coordinator.queue_for_commit();
    CommitGate::Turn& own_turn = *turn;
    co_await own_turn;
    co_await coordinator.give_up_lost_file();
    Async saving = coordinator.save_as(std::string(arguments[0].bytes()), arguments[1].bytes() == "true",
                                       std::move(turn));
    co_await execution.session.await_uninterrupted(std::move(saving));
}

Async call_trust(Execution& execution, Row /*arguments*/) {
    Coordinator& coordinator = execution.coordinator;
    co_await execution.transaction().take_turn_alone();
    Draft draft = execution.draft();
    for (const catalog::Object* object : coordinator.catalog().objects()) {
        const Ingestion* source = coordinator.source(object->id);
        const Delivery* sink = coordinator.sink(object->id);
        if ((source == nullptr || !source->is_held()) && (sink == nullptr || !sink->is_held())) continue;
        const std::string maker = coordinator.trust(*object);
        if (maker != object->as<catalog::Connector>()->maker)
            draft.catalog.amend(object->id, [&](catalog::Object& claimed) {
                claimed.as<catalog::Connector>()->maker = maker;
            });
    }
    execution.transaction().define(draft);
    co_await execution.session.commit();
    coordinator.start_trusted();
    co_await coordinator.save();
}

Async call_abandon_cleanup(Execution& execution, Row arguments) {
    const std::string name(arguments[0].bytes());
    Cleanups& cleanups = execution.coordinator.cleanups();
    if (!cleanups.abandon(name)) {
        throw Error(sqlstate::kUndefinedObject, "there is nothing left to clear up after \"{}\"", name)
            .with_hint("tideline.cleanups lists what there is.");
    }
    const std::function<bool()> is_over = [&] {
        return std::ranges::none_of(cleanups.pending(),
                                    [&](const auto& each) { return each.name == name && !each.failure; });
    };
    co_await execution.coordinator.wait_until(is_over);
}

Time time_argument(const Value& value) {
    if (value.word() < 0) throw Error(sqlstate::kInvalidParameterValue, "a time must not be negative");
    return static_cast<Time>(value.word());
}

Async drive_source(Execution& execution, std::string name, connectors::ManualCommand command) {
    Coordinator& coordinator = execution.coordinator;
    // A command that the source has taken waits for room on the disk, so one that is already full is found
    // first.
    if (coordinator.workspace().is_saved()) co_await coordinator.save();
    const ObjectId id = resolve_source(coordinator.catalog(), sql::parse_name(name)).id;
    if (!coordinator.source(id)->prepared().is_manual) {
        throw Error(sqlstate::kWrongObjectType, "source \"{}\" is not driven by hand", name)
            .with_hint("Create one with CREATE SOURCE s (id int) FROM MANUAL.");
    }
    const auto outcome = std::make_shared<std::optional<std::optional<Error>>>();
    coordinator.drive_source(id, std::move(command), [outcome](const Error* error) {
        outcome->emplace(error != nullptr ? std::optional(*error) : std::nullopt);
    });
    const std::function<bool()> has_answered = [&] { return outcome->has_value(); };
    co_await await_source(coordinator, id, name, has_answered);
    if (const std::optional<Error>& failure = **outcome) throw Error(*failure);
}

Async call_emit(Execution& execution, Row arguments) {
    const MemoryBudget& budget = execution.coordinator.memory_budget();
    if (!budget.has_room_for_sources(arguments[1].bytes().size())) throw budget.exhausted("the call");
    return drive_source(execution, std::string(arguments[0].bytes()),
                        connectors::Emit{std::string(arguments[1].bytes()), time_argument(arguments[2]),
                                         arguments[3].word()});
}

Async call_advance(Execution& execution, Row arguments) {
    return drive_source(execution, std::string(arguments[0].bytes()),
                        connectors::AdvanceTo{time_argument(arguments[1])});
}

}  // namespace

std::vector<Procedure> tideline_procedures() {
    using enum TypeId;
    return {
        {"tideline.abandon_cleanup", {{"name"}}, call_abandon_cleanup},
        {"tideline.advance", {{"source"}, {"time", BigInt}}, call_advance},
        {"tideline.emit", {{"source"}, {"data"}, {"time", BigInt}, {"diff", BigInt}}, call_emit},
        {.name = "tideline.export",
         .parameters = {{"dialect"}, {"objects", Text, "{}"}},
         .run = call_export,
         .result = export_columns,
         .only_reads = true},
        {.name = "tideline.flush", .parameters = {}, .run = flush_sinks, .only_reads = true},
        {.name = "tideline.inspect_postgres",
         .parameters = {{"conninfo"}},
         .run = inspect_postgres,
         .result = inspection_columns,
         .only_reads = true},
        {.name = "tideline.save",
         .parameters = {{"path"}, {"portable", Boolean, "false"}},
         .run = call_save,
         .only_reads = true},
        {"tideline.step", {{"duration"}}, call_step},
        {"tideline.trust", {}, call_trust},
    };
}

}  // namespace tideline::adapter
