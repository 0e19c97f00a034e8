// Finds the collation on this computer that does what one of PostgreSQL's does.
#pragma once

#include <map>

#include "connectors/postgres/connection.h"
#include "core/values/collation.h"

namespace tideline::connectors::postgres {

/// A name promises nothing, since libraries change their rules. So both sides sort a list and change its
/// case.
class Collations {
public:
    explicit Collations(Connection& connection) : connection_(connection) {}

    /// Null if it does what Tideline's own text does. One that has no match here is a foreign one.
    const Collation* of_database();
    /// The same for a column's. Zero is for a type that has none.
    const Collation* of(Oid collation);
    /// Whether a query may name it, since that name means the same here.
    bool means_the_same(Oid collation);

private:
    const Collation* find_match(Oid collation);
    bool agrees(Oid collation, const Collation& local);

    Connection& connection_;
    std::map<Oid, const Collation*> matches_;
};

/// A foreign one if this computer lacks it, so that a workspace still opens.
const Collation* collation_named(const std::string& name);

}  // namespace tideline::connectors::postgres
