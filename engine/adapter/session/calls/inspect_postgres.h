// CALL tideline.inspect_postgres: what a server offers to follow, and what it lacks.
#pragma once

#include "adapter/session/statements.h"

namespace tideline::adapter {

/// With its password, having made sure that no error will quote it.
std::string checked_conninfo(const Value& argument);

inline const Schema inspection_columns{{"kind", TypeId::Text}, {"schema", TypeId::Text},
                                       {"name", TypeId::Text}, {"problem", TypeId::Text},
                                       {"fix", TypeId::Text},  {"statement", TypeId::Text}};
/// Sends a row for each prerequisite that is missing (`server`), and for each `publication`, followed by each
/// `table` of it. If there is none, a row `no publication` has a statement that makes one. Then comes each
/// table that could be copied (`copy`), and each `view`.
Async inspect_postgres(Execution& execution, Row arguments);

}  // namespace tideline::adapter
