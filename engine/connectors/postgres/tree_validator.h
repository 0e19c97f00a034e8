#pragma once

#include "connectors/postgres/locale_validator.h"
#include "connectors/postgres/node_tree.h"

namespace tideline::connectors::postgres {

/// Walks a resolved query, and throws at the first thing that Tideline might answer differently.
/// Returns the relations that it reads.
std::set<Oid> validate_tree(Connection& connection, const TreeNode& query, const std::string& zone);

}  // namespace tideline::connectors::postgres
