// Reads the views, functions and aggregates that PostgreSQL has, as the statements that would make them.
#pragma once

#include "connectors/postgres/tree_validator.h"

namespace tideline::connectors::postgres {

struct UpstreamDefinition {
    bool is_routine() const { return kind == catalog::Kind::Function || kind == catalog::Kind::Aggregate; }

    Oid oid = 0;
    catalog::Kind kind = catalog::Kind::View;
    catalog::Name name;
    std::string title;                       ///< Its kind and name, for a message.
    std::string signature{};                 ///< Of a routine: all that follows its name, but for any body.
    std::string query{};                     ///< Of a view, or a function's body.
    std::vector<std::string> search_path{};  ///< That the query goes by.
    Mentions needs{};          ///< What must be brought in first, lest a name find something else.
    std::set<Oid> may_read{};  ///< Of a function: the relations whose names are in its body.
    std::optional<Error> problem{};
};

struct UpstreamDefinitions {
    std::vector<UpstreamDefinition> all;
    /// These three have whatever any of those may name.
    std::vector<std::pair<catalog::Name, Type>> types;
    std::map<Oid, std::string> tables;  ///< With their names.
    std::map<Oid, Error> unreadable;    ///< Relations, each with the cause.
    std::string time_zone;              ///< The database's.
};

/// Those that `query` mentions, and all that they need. `caller` must be allowed to use each; if it is empty,
/// the connection's own user. `search_path` is theirs.
UpstreamDefinitions read_definitions(UpstreamCatalog& catalog, const std::string& query,
                                     const Mentions& mentions, const std::string& caller,
                                     const std::vector<std::string>& search_path);
/// All but those of the system and of extensions, and functions for triggers.
UpstreamDefinitions read_all_definitions(UpstreamCatalog& catalog);

/// Of an array of names.
std::vector<std::string> names_in(Connection& connection, const std::string& array);

}  // namespace tideline::connectors::postgres
