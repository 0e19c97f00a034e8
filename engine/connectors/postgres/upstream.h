// Reads what PostgreSQL's catalog says about its tables and publications.
#pragma once

#include "connectors/postgres/collations.h"
#include "connectors/postgres/upstream_table.h"

namespace tideline::connectors::postgres {

inline constexpr std::string_view kEpsioPublication = "epsio";

class UpstreamCatalog {
public:
    /// The connection must have been through `work_as`. Tables are judged for following through
    /// `publication`, or unless it `follows`, for copying alone.
    UpstreamCatalog(Connection& connection, std::string publication, bool follows)
        : connection_(connection),
          collations_(connection),
          publication_(std::move(publication)),
          follows_(follows) {}

    Connection& connection() const { return connection_; }
    Collations& collations() { return collations_; }

    // Each of these lists is in the order of the tables' names.

    /// As far as they exist.
    std::vector<UpstreamTable> tables_named(const std::vector<FollowedTable>& tables);
    std::vector<UpstreamTable> tables_among(const std::set<Oid>& oids);
    /// A partitioned table stands for its partitions, if they are all published.
    std::vector<UpstreamTable> published_tables();
    /// But for partitions, and the tables of the system and of extensions.
    std::vector<UpstreamTable> all_tables();

    /// Throws unless it exists and publishes every kind of change. Gives its version, which changes with all
    /// but its list of tables.
    std::string check_publication();
    /// Makes one of all the tables that can be published without harm to their writes.
    std::string safe_publication(const std::string& name);

private:
    /// `chosen` is a query that gives their numbers.
    std::vector<UpstreamTable> describe(const std::string& chosen);
    void judge(UpstreamTable& table) const;

    Connection& connection_;
    Collations collations_;
    std::string publication_;
    bool follows_;
};

/// But for the one that the epsio calls keep.
std::vector<std::string> publications(Connection& connection);

}  // namespace tideline::connectors::postgres
