#include "connectors/postgres/slot.h"

#include "connectors/position.h"
#include "connectors/postgres/server.h"
#include "core/spelling.h"

namespace tideline::connectors::postgres {
namespace {

std::string slots_from(const std::string& prefix) {
    return fmt::format("FROM pg_replication_slots WHERE starts_with(slot_name, {})", quote_literal(prefix));
}

}  // namespace

StreamPosition StreamPosition::read(const std::string& text, const std::string& first_slot) {
    StreamPosition position{.slot = first_slot};
    if (text.empty()) return position;
    PositionReader in(text);
    position.lsn = in.number();
    position.publication = in.text();
    // The first version's signatures cannot be compared with today's, so its tables are copied again.
    for (auto count = 2 * in.number(); count > 0; --count) in.text();
    if (in.at_end()) return position;
    position.slot = in.text();
    position.history = in.text();
    position.last_begin = {in.number(), in.number()};
    while (!in.at_end()) {
        const std::string alias = in.text();
        position.signatures[alias] = in.text();
    }
    return position;
}

std::string StreamPosition::write() const {
    PositionWriter out;
    out.number(lsn).text(publication).number(0);
    out.text(slot).text(history).number(last_begin.commit).number(last_begin.time);
    for (const auto& [alias, signature] : signatures) out.text(alias).text(signature);
    return out.finish();
}

std::string identify_history(Connection& connection) {
    const Result system = connection.run("IDENTIFY_SYSTEM");
    return fmt::format("{}:{}", system.text(0, 0), system.text(0, 1));
}

std::optional<Lsn> confirmed_position(Connection& connection, const std::string& slot, Lsn wanted) {
    const Result found = connection.run(fmt::format("SELECT confirmed_flush_lsn FROM pg_replication_slots "
                                                    "WHERE slot_name = $1 AND wal_status <> 'lost' "
                                                    "AND confirmed_flush_lsn <= $2 AND $2 <= {}",
                                                    kEndOfWal),
                                        {slot, format_lsn(wanted)});
    return found.size() > 0 ? std::optional(parse_lsn(found.text(0, 0))) : std::nullopt;
}

Lsn begin_at_new_slot(Connection& connection, const std::string& slot, bool is_temporary) {
    connection.run("BEGIN READ ONLY ISOLATION LEVEL REPEATABLE READ");
    return parse_lsn(connection
                         .run(fmt::format("CREATE_REPLICATION_SLOT {} {} LOGICAL pgoutput USE_SNAPSHOT", slot,
                                          is_temporary ? "TEMPORARY" : ""))
                         .text(0, 1));
}

void drop_idle_slots(Connection& connection, const std::string& prefix) {
    connection.run(
        fmt::format("SELECT pg_drop_replication_slot(slot_name) {} AND NOT temporary", slots_from(prefix)));
}

void drop_slots(const Endpoint& endpoint, const std::string& prefix, const std::stop_token& stop) {
    const std::string slots = slots_from(prefix);
    try {
        Connection connection(endpoint.conninfo(), stop);
        connection.work_as();
        connection.run(fmt::format("SELECT pg_terminate_backend(active_pid) {} AND NOT temporary", slots));
        // The source's last connections may take a moment to let go.
        for (int tries = 0; tries < 100 && connection.run("SELECT " + slots + " AND active").size() > 0;
             ++tries)
            connection.wait(std::chrono::milliseconds(20));
        drop_idle_slots(connection, prefix);
    } catch (const Error& error) {
        throw Error(error.state, "the replication slot could not be dropped, and may keep WAL: {}",
                    error.message)
            .with_hint(run_upstream(fmt::format("SELECT pg_drop_replication_slot(slot_name) {};", slots)));
    }
}

}  // namespace tideline::connectors::postgres
