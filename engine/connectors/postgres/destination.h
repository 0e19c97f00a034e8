// The table that a sink names, and whether it may be written.
#pragma once

#include "connectors/postgres/connection.h"
#include "connectors/postgres/endpoint.h"
#include "connectors/postgres/mark.h"

namespace tideline::connectors::postgres {

/// What a sink asks of a table that is there already.
struct Claim {
    Mark mark;
    Schema columns;
    bool may_adopt = false;  ///< The option `use_existing_table`.
    /// Whether the user has just made the sink. Only then does `may_adopt` cover another workspace's table.
    bool is_new = false;
};

/// The table that a sink's own was, before a rename that a crash may have cut short.
struct FormerTable {
    std::string name;  ///< With its schema, as SQL.
    Oid oid = 0;
};

struct SinkSettings {
    Endpoint endpoint;
    std::string table;  ///< As SQL would name it.
    std::string role;
    Claim claim;
    std::optional<FormerTable> former{};
};

/// Where a table's name leads, and what is there.
struct Destination {
    /// A name without a schema is looked for in `schemas`, an array; by default, in the connection's.
    Destination(Connection& connection, const std::string& written, const std::string& schemas = "");

    std::string table() const { return qualified(schema, name); }
    /// One name for each table, so that the next writer finds what a crash left.
    std::string staging() const;
    /// Whether it is this workspace's to replace or drop.
    bool is_own(const Claim& claim) const;
    /// Throws if the claim must be refused.
    void check(const Claim& claim) const;
    /// Checks the claim, and marks a table that any workspace made as this one's.
    void take(Connection& connection, const Claim& claim) const;
    bool can_hold(const Schema& wanted) const;
    /// The ALTER TABLE that lets it hold them, if its columns need only become wider. Otherwise it is empty.
    std::string widening_for(const Schema& wanted) const;
    /// The ALTER TABLE that gives the former table this name, if that is still to be done. Otherwise it is
    /// empty.
    std::string renaming_from(Connection& connection, const std::optional<FormerTable>& former) const;

    std::string schema, name;
    Oid oid = 0;
    bool exists = false;
    bool is_plain_table = false;
    std::string comment;
    std::string owner;  ///< Empty unless it is another role, which the connected user can become.
    Schema columns;     ///< Text for a type that Tideline lacks.
    std::vector<std::string> type_names;  ///< Of the columns, as PostgreSQL has them.
};

/// Takes an advisory lock for as long as the connection lasts. False if another has it.
bool try_to_lock(Connection& connection, const std::string& name);

}  // namespace tideline::connectors::postgres
