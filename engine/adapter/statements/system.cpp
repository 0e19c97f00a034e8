#include "adapter/statements/system.h"

#include <charconv>
#include <cmath>

#include "adapter/introspection/introspection.h"
#include "adapter/sources/ingestion.h"
#include "adapter/statements/defining.h"
#include "adapter/statements/options.h"
#include "core/values/ascii.h"
#include "core/values/times/calendar.h"

namespace tideline::adapter {
namespace {

void set_mode(Coordinator& coordinator, const std::string& mode) {
    storage::Clock& clock = coordinator.clock;
    if (mode != "manual" && mode != "running" && mode != "wall")
        throw Error(sqlstate::kInvalidParameterValue, "clock must be 'manual', 'running' or 'wall'");
    clock.set_frozen(mode == "manual");
    if (mode != "manual") coordinator.introspection->last_step.reset();
    if (mode == "manual") {
        clock.advance_to(coordinator.reach() - 1);
        coordinator.seal_all();
    } else if (mode == "wall") {
        clock.set_rate(1);
        clock.catch_up();
    }
}

void set_rate(Coordinator& coordinator, const std::string& text) {
    constexpr double kSlowest = 0.001;
    constexpr double kFastest = 1000;
    double rate = 0;
    const char* end = text.data() + text.size();
    if (std::from_chars(text.data(), end, rate).ptr != end || std::isnan(rate) || rate < kSlowest ||
        rate > kFastest) {
        throw Error(sqlstate::kInvalidParameterValue, "clock_rate must be a number from {} to {}", kSlowest,
                    kFastest)
            .with_hint("To stop the clock, use ALTER SYSTEM SET clock = 'manual'.");
    }
    coordinator.clock.set_rate(rate);
}

std::size_t parse_budget(const std::string& name, const std::string& text) {
    if (const auto bytes = parse_memory_size(text)) return *bytes;
    throw Error(sqlstate::kInvalidParameterValue, "{} must be a size such as '512MB' or '4GB'", name);
}

/// While one lives, sources may take records though the clock is frozen.
class Step {
public:
    explicit Step(Coordinator& coordinator) : coordinator_(coordinator) { ++coordinator.steps_in_progress; }
    Step(const Step&) = delete;
    Step& operator=(const Step&) = delete;
    ~Step() {
        if (--coordinator_.steps_in_progress == 0) coordinator_.seal_all();
    }

private:
    Coordinator& coordinator_;
};

}  // namespace

void define(Execution& execution, const ast::AlterSystem& statement) {
    execution.tag = "ALTER SYSTEM";
    check_outside_block(execution, execution.tag);
    const std::string& name = statement.setting.name;
    if (name == "clock") {
        set_mode(execution.coordinator, ascii::lowered(statement.value.value_or("wall")));
    } else if (name == "clock_rate") {
        set_rate(execution.coordinator, statement.value.value_or("1"));
    } else if (name == "history_budget") {
        execution.coordinator.history_budget = statement.value ? parse_budget(name, *statement.value)
                                                               : execution.coordinator.limits.history_bytes;
    } else if (name == "memory_budget") {
        execution.coordinator.memory_budget.choose(
            statement.value ? std::optional(parse_budget(name, *statement.value)) : std::nullopt);
    } else {
        throw Error(sqlstate::kUndefinedObject, "unrecognized system parameter \"{}\"", name)
            .with_hint("The parameters are clock, clock_rate, history_budget and memory_budget.")
            .at(statement.setting.position);
    }
    execution.coordinator.clock_changed();
}

std::optional<std::string> system_setting(const Coordinator& coordinator, std::string_view name) {
    const storage::ClockState state = coordinator.clock.state();
    if (name == "history_budget") return fmt::format("{}MB", coordinator.history_budget >> 20);
    if (name == "memory_budget") return fmt::format("{}MB", coordinator.memory_budget.limit() >> 20);
    if (name == "clock_rate") return fmt::to_string(state.rate);
    if (name != "clock") return {};
    if (state.frozen) return "manual";
    return state.offset == state.skew && state.rate == 1 ? "wall" : "running";
}

Async step_clock(Coordinator& coordinator, Time span) {
    if (!coordinator.clock.is_frozen()) {
        throw Error(sqlstate::kObjectNotInPrerequisiteState,
                    "the clock can be stepped only while it is frozen")
            .with_hint("Freeze it with ALTER SYSTEM SET clock = 'manual'.");
    }
    // Times must stay within what a timestamp can hold.
    if (coordinator.clock.now() + span >= Time{kStartOfYear10000})
        throw Error(sqlstate::kDatetimeOverflow, "the clock cannot be stepped past the year 9999");
    const Step step(coordinator);
    const Time before = coordinator.clock.now();
    coordinator.clock.advance_to(before + span);
    coordinator.clock_changed();
    const std::function<bool()> have_caught_up = [&coordinator] {
        return std::ranges::none_of(coordinator.sources,
                                    [](const auto& entry) { return entry.second->is_catching_up(); });
    };
    co_await coordinator.wait_until(have_caught_up);
    if (coordinator.clock.is_frozen())
        coordinator.introspection->last_step = {before,
                                                std::max(coordinator.clock.now(), coordinator.reach() - 1)};
}

}  // namespace tideline::adapter
