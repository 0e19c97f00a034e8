// Turns what a write's plan gave into changes of rows: it numbers them, and settles ON CONFLICT.
#pragma once

#include "adapter/session/dml/row_changes.h"
#include "sql/planner.h"

namespace tideline::adapter {

struct Written {
    Diff count = 0;
    Blocks returned;
    Blocks removed{};  ///< The rows as they were, of those that it deleted or updated.
};

using OpenSequence = std::function<sql::SequenceHandle(const catalog::SequenceUse&)>;

/// `rows` are what the write's plan gave, and `table` is as it was when that was planned. The caller must
/// then finish the `changes`.
Written write_rows(const sql::PlannedWrite& write, const catalog::Object& table, const Blocks& rows,
                   RowChanges& changes, const OpenSequence& open_sequence);
/// With one copy of each row, and in these columns the next numbers that their functions give.
Blocks numbered(const BlockPtr& rows, const Schema& columns,
                const std::map<std::uint32_t, std::function<Word()>>& numbers);

}  // namespace tideline::adapter
