// Copies tables as of the snapshot that a connection has.
#pragma once

#include "connectors/postgres/upstream.h"

namespace tideline::connectors::postgres {

struct TableCopy {
    UpstreamTable upstream{};  ///< As that snapshot has it.
    Delta rows{};
    std::vector<std::size_t> blank_columns{};  ///< Those that have a problem, and so are NULL.
    std::optional<Error> failure{};
};

/// Told now and then how far a copy has got.
using CopyProgress = std::function<void(std::string)>;

/// The connection must be in a transaction. What goes wrong with one table is its `failure`, and only what
/// goes wrong with the connection is thrown.
std::vector<TableCopy> copy_tables(UpstreamCatalog& catalog, const std::vector<FollowedTable>& tables,
                                   const CopyProgress& report);

}  // namespace tideline::connectors::postgres
