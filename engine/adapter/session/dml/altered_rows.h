// What a change to the catalog does to the rows of tables.
#pragma once

#include "adapter/ddl/draft.h"
#include "adapter/session/foreign_key_checks.h"

namespace tideline::adapter {

/// Makes the rows and keys of each table that is altered those of its next revision, and moves those of each
/// partition that joins or leaves its parent. Throws if they break any constraint.
void bring_rows_along(const catalog::Change& change, const Draft& draft, TableAccess& tables,
                      ForeignKeyChecks& checks);

}  // namespace tideline::adapter
