// CALL tideline.export(dialect, objects).
#pragma once

#include "adapter/session/session.h"

namespace tideline::adapter {

/// A row is a file, with the first two columns, or else a problem, with the rest.
inline const Schema export_columns{{"file", TypeId::Text},        {"contents", TypeId::Text},
                                   {"object", TypeId::Text},      {"construct", TypeId::Text},
                                   {"explanation", TypeId::Text}, {"left_out", TypeId::Boolean}};

Async call_export(Execution& execution, Row arguments);

}  // namespace tideline::adapter
