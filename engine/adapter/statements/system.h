// What ALTER SYSTEM sets for the whole database: the clock, and the memory that history may take.
#pragma once

#include "adapter/coordinator.h"

namespace tideline::adapter {

/// Nothing if there is no such setting.
std::optional<std::string> system_setting(const Coordinator& coordinator, std::string_view name);

/// Moves a frozen clock on, and waits for the sources to commit all that they have for that time.
Async step_clock(Coordinator& coordinator, Time span);

}  // namespace tideline::adapter
