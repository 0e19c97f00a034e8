#pragma once

#include "connectors/postgres/node_tree.h"
#include "connectors/postgres/upstream.h"

namespace tideline::connectors::postgres {

/// What a query or a function names, other than what is built in.
struct Mentions {
    std::set<Oid> relations{}, routines{};
};

/// SQL over `pg_proc`: whether a built-in function's result is not decided by its arguments and the time.
inline constexpr std::string_view kIsUnrepeatable =
    "(provolatile = 'v' OR provolatile = 's' AND proname NOT IN ('now', 'transaction_timestamp') AND "
    "(pronargs = 0 OR proname ~ '^(pg_|current_|has_|to_reg)'))";

/// Walks a resolved query, and throws at the first thing that Tideline might answer differently though its
/// own binder would take it. That binder has the rules for collations, which hold for every query.
Mentions validate_tree(UpstreamCatalog& catalog, const TreeNode& query);

}  // namespace tideline::connectors::postgres
