// CALL tideline.flush(): success means that the work of sinks and checks is done.
#pragma once

#include "adapter/session/statements.h"

namespace tideline::adapter {

/// Throws if something that the sink reads has stopped short of `time`.
void check_inputs_can_reach(const Coordinator& coordinator, const catalog::Object& sink, Time time);
/// Waits until each sink's sources have loaded, and it has written all that is then complete. If some cannot,
/// it still waits for the others, and then throws.
Async flush_sinks(Execution& execution, Row arguments);

}  // namespace tideline::adapter
