// Has PostgreSQL resolve a query, to learn what it reads and whether Tideline would give the same answer.
#pragma once

#include "connectors/postgres/definitions.h"

namespace tideline::connectors::postgres {

struct ValidatedQuery {
    Mentions mentions;
    std::vector<std::string> search_path;
    UpstreamDefinitions definitions;    ///< Of the views and functions that it needs.
    std::vector<UpstreamTable> tables;  ///< All that it, or one of those, may read.
    std::size_t width = 0;
};

/// Nothing is run or left behind. `caller` must be allowed to read every table; if it is empty, the
/// connection's own user. `schemas` is its search path, as an array. Throws, with the fix, for a query that
/// Tideline could not keep equal to PostgreSQL's answer.
ValidatedQuery validate_query(Connection& connection, const std::string& query, const std::string& caller,
                              const std::string& schemas);

}  // namespace tideline::connectors::postgres
