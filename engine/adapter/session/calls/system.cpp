// ALTER SYSTEM: the clock, and the budgets for memory.

#include <charconv>
#include <cmath>

#include "adapter/ddl/statements.h"
#include "adapter/session/statements.h"
#include "core/values/ascii.h"

namespace tideline::adapter {
namespace {

Timekeeper::Mode parse_mode(const std::string& mode) {
    if (mode == "manual") return Timekeeper::Mode::Manual;
    if (mode == "running") return Timekeeper::Mode::Running;
    if (mode == "wall") return Timekeeper::Mode::Wall;
    throw Error(sqlstate::kInvalidParameterValue, "clock must be 'manual', 'running' or 'wall'");
}

double parse_rate(const std::string& text) {
    constexpr double kSlowest = 0.001;
    constexpr double kFastest = 1000;
    double rate = 0;
    const char* end = text.data() + text.size();
    if (std::from_chars(text.data(), end, rate).ptr == end && !std::isnan(rate) && rate >= kSlowest &&
        rate <= kFastest)
        return rate;
    throw Error(sqlstate::kInvalidParameterValue, "clock_rate must be a number from {} to {}", kSlowest,
                kFastest)
        .with_hint("To stop the clock, use ALTER SYSTEM SET clock = 'manual'.");
}

Async set_clock(Timekeeper& time, const ast::AlterSystem& statement) {
    if (statement.setting.name == "clock") {
        time.set_mode(parse_mode(ascii::lowered(statement.value.value_or("wall"))));
    } else {
        time.set_rate(parse_rate(statement.value.value_or("1")));
    }
    co_return;
}

}  // namespace

Async change_clock(Execution& execution, Async change) {
    // Time cannot be turned back, so a disk that is full must be found before it moves.
    if (execution.coordinator.workspace().is_saved()) co_await execution.coordinator.save();
    co_await change;
    if (execution.coordinator.workspace().is_saved())
        co_await execution.session.await_uninterrupted(execution.coordinator.save());
}

Async alter_system(Execution& execution, const ast::AlterSystem& statement) {
    execution.tag = "ALTER SYSTEM";
    execution.session.check_writable(execution.tag);
    execution.session.check_outside_block(execution.tag);
    co_await execution.session.commit();
    const std::string& name = statement.setting.name;
    if (name == catalog::Setting::kHistoryBudget || name == catalog::Setting::kMemoryBudget) {
        execution.is_alone = true;
        const std::function<std::string(Draft&)> plan = [&](Draft& draft) {
            set_budget(draft, statement);
            return execution.tag;
        };
        co_await define(execution, plan);
        co_await execution.session.commit();
    } else if (name == "clock" || name == "clock_rate") {
        co_await change_clock(execution, set_clock(execution.coordinator.time(), statement));
    } else {
        throw Error(sqlstate::kUndefinedObject, "unrecognized system parameter \"{}\"", name)
            .with_hint("The parameters are clock, clock_rate, history_budget and memory_budget.")
            .at(statement.setting.position);
    }
}

}  // namespace tideline::adapter
