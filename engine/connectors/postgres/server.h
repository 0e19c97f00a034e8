// What a PostgreSQL server must allow before it can be followed, and how errors give their fixes.
#pragma once

#include "connectors/postgres/connection.h"

namespace tideline::connectors::postgres {

/// SQL for where the WAL that can be decoded ends, on a primary or a standby.
inline constexpr std::string_view kEndOfWal =
    "CASE WHEN pg_is_in_recovery() THEN pg_last_wal_replay_lsn() ELSE pg_current_wal_flush_lsn() END";

/// The hint for an error that `statement` fixes.
std::string run_upstream(std::string_view statement);
/// The statement in such a hint; empty for any other.
std::string fixing_statement(const Error& error);

/// What keeps this user from following anything, each with its fix. `connection` was made from `conninfo`.
std::vector<Error> server_problems(Connection& connection, const std::string& conninfo,
                                   const std::stop_token& stop);

}  // namespace tideline::connectors::postgres
