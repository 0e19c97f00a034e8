// The epsio calls, as statements in Tideline.
#pragma once

#include "adapter/statements/statements.h"

namespace tideline::adapter::epsio {

Async attach(Execution& execution, Row arguments);
Async detach(Execution& execution, Row arguments);
/// Any of the others, by the statement's own name.
Async call(Execution& execution, Row arguments);

}  // namespace tideline::adapter::epsio
