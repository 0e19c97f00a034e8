// The PostgreSQL databases that a workspace reads, and sessions in them.
#pragma once

#include "tideline/tideline.h"

namespace tideline::api {

/// A PostgreSQL source.
struct Upstream {
    Id source = 0;
    std::string connection;            ///< Without its password.
    std::vector<std::string> secrets;  ///< The options by which a sink can share that, as SQL.
    bool has_slot = false;  ///< Whether it has one now, which keeps WAL while the workspace is closed.
};

std::vector<Upstream> upstreams_in(const Overview& overview);

/// Its statements run in PostgreSQL, as psql's would. It has a thread of its own, on which its events come,
/// and `check` finds no mistakes. It connects for its first statement, and again after losing its connection.
std::unique_ptr<Session> connect_to_postgres(std::string connection);
/// The same with a source's own connection, unless that is held.
std::unique_ptr<Session> connect_to_postgres(Engine& engine, Id source);

}  // namespace tideline::api
