// What PostgreSQL's catalog says about the server and its tables, and whether they can be followed.
#pragma once

#include <set>

#include "connectors/postgres/connection.h"
#include "core/values/type_oids.h"

namespace tideline::connectors::postgres {

/// A table as a source's definition has it.
struct FollowedTable {
    std::string schema, name;
    std::string alias;
    Schema columns;
};

struct UpstreamTable {
    /// Why it cannot be followed with these columns, and the fix.
    std::optional<Error> problem_for(const Schema& wanted) const;
    /// Changes whenever its rows may have changed in a way that the stream does not tell.
    std::string signature_for(const Schema& wanted) const;

    std::string schema, name;
    Schema columns;  ///< But for generated ones, which are not published.
    std::vector<std::string> column_identities;
    std::set<Oid> members;  ///< Itself and its partitions.
    std::set<Oid> leaves;   ///< Those that hold rows.
    /// Its members' files, and the catalog rows that put them in their schemas, partition trees and
    /// publication. One that was taken out and put back has new rows, and the stream has none of its changes
    /// in between.
    std::string identity;
    bool is_top = true;   ///< Not a partition of another that is listed.
    bool is_own = false;  ///< A result table, or one of schema epsio.
    std::optional<Error> problem;
};

/// Text, for one that Tideline does not have.
Type local_type(Oid oid, std::int32_t modifiers);
bool is_native_type(Oid oid);
/// Whether Tideline computes with the type as PostgreSQL does. It may be one that no column can have.
bool is_shared_type(Oid oid);

/// The hint for an error that `statement` fixes.
std::string run_upstream(std::string_view statement);
/// The statement in such a hint; empty for any other.
std::string fixing_statement(const Error& error);

/// What keeps this user from following anything, each with its fix.
std::vector<Error> server_problems(Connection& connection);
std::vector<std::string> publications(Connection& connection);
/// Throws unless it exists and publishes every kind of change. Gives its version, which changes with all but
/// its list of tables.
std::string check_publication(Connection& connection, const std::string& name);

std::vector<UpstreamTable> published_tables(Connection& connection, const std::string& publication);
/// `oids` is a query that gives them.
std::vector<UpstreamTable> tables_among(Connection& connection, const std::string& oids);
/// Null if it is not there.
const UpstreamTable* find_table(const std::vector<UpstreamTable>& tables, std::string_view schema,
                                std::string_view name);
Error not_published(const FollowedTable& table, const std::string& publication);

}  // namespace tideline::connectors::postgres
