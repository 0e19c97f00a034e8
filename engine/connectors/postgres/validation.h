// Has PostgreSQL resolve a query, to learn what it reads and whether Tideline would give the same answer.
#pragma once

#include <map>

#include "connectors/postgres/upstream.h"

namespace tideline::connectors::postgres {

struct ValidatedQuery {
    std::vector<UpstreamTable> tables;
    /// The schema of each that the query can name without one.
    std::map<std::string, std::string> visible;
    std::size_t width = 0;
    std::string time_zone;
};

/// Nothing is run or left behind. `caller` must be allowed to read every table; if it is empty, the
/// connection's own user. `schemas` is its search path, as an array. Throws, with the fix, for a query that
/// Tideline could not keep equal to PostgreSQL's answer.
ValidatedQuery validate_query(Connection& connection, const std::string& query, const std::string& caller,
                              const std::string& schemas);

}  // namespace tideline::connectors::postgres
