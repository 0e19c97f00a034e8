// A source's replication slots, and its place in the stream of one.
#pragma once

#include "connectors/postgres/connection.h"
#include "connectors/postgres/endpoint.h"
#include "connectors/postgres/pgoutput.h"

namespace tideline::connectors::postgres {

struct StreamPosition {
    /// `first_slot` is meant by a position that names none.
    static StreamPosition read(const std::string& text, const std::string& first_slot);
    std::string write() const;

    Lsn lsn = 0;              ///< All that committed before this is here.
    std::string publication;  ///< Its version. Under another, the stream may have left changes out.
    std::map<std::string, std::string> signatures;
    std::string slot;
    std::string history;         ///< As `identify_history` gave it; empty if that is not known.
    pgoutput::Begin last_begin;  ///< Of the last transaction that the slot sent.
};

/// Differs for another cluster, and after a recovery to an earlier time. It needs a replication connection.
std::string identify_history(Connection& connection);
/// Where the slot's stream would start. Nothing if it is gone, or cannot lead to `wanted`.
std::optional<Lsn> confirmed_position(Connection& connection, const std::string& slot, Lsn wanted);

/// Makes the slot, which waits for the transactions that are open. Then the replication connection is in a
/// transaction that sees the database as of the position that this gives.
Lsn begin_at_new_slot(Connection& connection, const std::string& slot, bool is_temporary);

/// Each is for the slots whose names begin with `prefix`. This one throws if a lasting one is in use.
void drop_idle_slots(Connection& connection, const std::string& prefix);
void drop_slots(const Endpoint& endpoint, const std::string& prefix, const std::stop_token& stop);

}  // namespace tideline::connectors::postgres
