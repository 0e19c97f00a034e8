// The source WITH (follow = false): it copies all its tables in one snapshot, and commits the difference.

#include "connectors/postgres/mirror_set.h"

namespace tideline::connectors::postgres {
namespace {

constexpr int kMostSnapshotTries = 5;

/// Its position is the time of its last snapshot, by the server's clock.
std::vector<std::string> refresh_once(UpstreamSource& source, bool is_asked) {
    const SourceSettings& settings = source.settings();
    Connection connection(settings.endpoint.conninfo(), source.stop_token());
    connection.work_as();
    // With no stream to pass them by, policies give this user what any query of theirs would get.
    connection.run("SET row_security = on");
    UpstreamCatalog catalog(connection, settings.publication, false);
    MirrorSet mirrors(source, {}, [] {});
    std::vector<std::string> notices;
    std::string time;
    for (int tries = 1;; ++tries) {
        notices = mirrors.check(catalog, is_asked);
        time = connection
                   .run("BEGIN READ ONLY ISOLATION LEVEL REPEATABLE READ; SELECT date_trunc('second', now())")
                   .text(0, 0);
        const bool is_whole = mirrors.copy_all(catalog, 0);
        connection.run("COMMIT");
        if (is_whole || tries == kMostSnapshotTries) break;
    }
    connection.hang_up();
    source.commit(mirrors.take_updates(), time, [] {});
    const std::string refusal = mirrors.refusal();
    source.report(SourceStatus::Running,
                  fmt::format("copied as of {}{}{}", time, refusal.empty() ? "" : "; ", refusal));
    std::ranges::move(mirrors.troubles(), std::back_inserter(notices));
    return notices;
}

}  // namespace

void keep_refreshing(UpstreamSource& source) {
    const std::optional<std::chrono::milliseconds> interval = source.settings().refresh_interval;
    if (!source.position().empty() && !interval && !source.take_refreshes()) {
        source.report(SourceStatus::Running, "copied as of " + source.position());
        source.rest({});
    }
    while (!source.stop_token().stop_requested()) {
        const bool is_asked = source.take_refreshes();
        source.answer_refreshes({.notices = refresh_once(source, is_asked)});
        source.rest(interval);
    }
}

}  // namespace tideline::connectors::postgres
