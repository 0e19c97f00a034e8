// Runs statements that may reach a role's own code, such as a trigger, with no more than that role's rights.
//
// SET ROLE is not enough, since the code can undo it. PostgreSQL forbids that inside a SECURITY DEFINER
// function, so each statement goes through a temporary one that the role owns. The code can still change the
// session's settings and that function, and leave work for the commit, so all three are checked.
#pragma once

#include "connectors/postgres/connection.h"

namespace tideline::connectors::postgres {

class Confinement {
public:
    /// Nothing is confined if `role` is empty or has the connected user's rights already. The connection must
    /// have been through `work_as`.
    Confinement(Connection& connection, const std::string& role);

    bool is_in_force() const { return !role_.empty(); }

    /// A query to run at once, in a transaction, in place of `statement`. `columns` defines those that the
    /// statement gives, if it gives any. It runs under `search_path`, or else the user's own.
    std::string confine(const std::string& statement, const std::string& columns,
                        const std::optional<std::string>& search_path = {});
    /// Undoes what the statement may have done to the meaning of later ones.
    void restore_settings();
    /// Throws instead, if the role's code could run during the commit.
    void commit();

private:
    Connection& connection_;
    std::string role_;
};

}  // namespace tideline::connectors::postgres
