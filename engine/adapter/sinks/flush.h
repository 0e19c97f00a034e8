// CALL tideline.flush().
#pragma once

#include "adapter/session.h"

namespace tideline::adapter {

/// Throws if the sink is stalled, or waits for something that is.
void check_can_reach(Coordinator& coordinator, const catalog::Object& sink, Time time);
/// Waits until every sink has written all that is complete now. Throws if one cannot.
Async flush_sinks(Execution& execution, Row arguments);

}  // namespace tideline::adapter
