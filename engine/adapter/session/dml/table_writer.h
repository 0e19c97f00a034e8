// Numbers rows, checks them against their table, and adds them to a transaction's writes.
#pragma once

#include "adapter/session/table_access.h"
#include "sql/ddl/alter_table.h"
#include "sql/planner.h"

namespace tideline::adapter {

struct Written {
    Diff count = 0;
    Blocks returned;
};

/// `rows` are what the write's plan gave, and `table` is as it was when that was planned.
Written write_rows(const sql::PlannedWrite& write, const catalog::Object& table, const Blocks& rows,
                   TableAccess& tables);

/// Makes a table's rows and keys those of its next revision. Throws if they break any of its constraints.
void convert_rows(const catalog::Object& before, const catalog::Object& after,
                  const std::vector<sql::ColumnSource>& sources, TableAccess& tables,
                  const MemoryBudget& budget);
/// The sources for a table whose columns all stay as they are.
std::vector<sql::ColumnSource> unchanged_columns(const catalog::Object& table);

}  // namespace tideline::adapter
