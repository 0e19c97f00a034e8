// Numbers the rows that a write has found, checks them against their table, and adds them to a transaction.
#pragma once

#include "adapter/transaction.h"

namespace tideline::adapter {

struct Written {
    Diff count = 0;
    Blocks returned;
};

/// `rows` are what the write's plan gave.
Written write_rows(const sql::PlannedWrite& write, const Blocks& rows, Coordinator& coordinator,
                   Transaction& transaction);

}  // namespace tideline::adapter
