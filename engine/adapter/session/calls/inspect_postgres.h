// CALL tideline.inspect_postgres: what a server offers to follow, and what it lacks.
#pragma once

#include "adapter/session/statements.h"

namespace tideline::adapter {

/// With its password, having made sure that no error will quote it.
std::string checked_conninfo(const Value& argument);

inline const Schema inspection_columns{{"kind", TypeId::Text}, {"schema", TypeId::Text},
                                       {"name", TypeId::Text}, {"problem", TypeId::Text},
                                       {"fix", TypeId::Text},  {"statement", TypeId::Text}};
/// Sends a row for each prerequisite that is missing, and for each publication, followed by its tables.
Async inspect_postgres(Execution& execution, Row arguments);

}  // namespace tideline::adapter
