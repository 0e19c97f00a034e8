// Schema epsio, in the upstream database: the procedures that its users call, and the tables through which
// those reach Tideline. A procedure commits a request and waits for the answer, so it runs with the caller's
// own rights.
#pragma once

#include "connectors/postgres/mark.h"
#include "connectors/postgres/upstream.h"
#include "core/time.h"

namespace tideline::connectors::postgres {

struct ViewCall {
    std::string action;  ///< The procedure's name.
    std::vector<std::string> arguments;
    /// For one that came from upstream:
    std::string id{}, caller{};
    std::string schemas{};  ///< The caller's search path, as an array.
};

/// A row of `epsio.list_views()`. Times are in milliseconds.
struct ViewStatus {
    bool operator==(const ViewStatus&) const = default;

    std::string name, status, message, query;
    std::optional<Time> last_updated, latency;
};

/// Throws if another workspace is attached.
void install_epsio(Connection& connection, const Mark& mark);
/// Throws if the schema has become another workspace's.
void check_epsio_is_own(Connection& connection, const Mark& mark);
void uninstall_epsio(Connection& connection);
/// Makes the publication have exactly those of these tables that exist, and whose writes it cannot make fail.
void publish_exactly(Connection& connection, const std::vector<FollowedTable>& tables);

/// Shows callers that Tideline is there, for as long as the connection lasts.
void start_listening(Connection& connection, const Mark& mark);
/// Answers the calls that an earlier run took and did not finish.
void fail_abandoned_calls(Connection& connection);
/// For a listener whose mark has changed.
void renew_mark(Connection& connection, const Mark& mark);
/// For a few seconds at most.
void await_listener(Connection& connection);
/// Waits for some, and takes them so that none is ever run twice.
std::vector<ViewCall> take_calls(Connection& connection, const std::function<void()>& now_and_then);
void write_statuses(Connection& connection, const std::vector<ViewStatus>& views);
void write_answer(Connection& connection, const std::string& id, const std::optional<Error>& error);

}  // namespace tideline::connectors::postgres
