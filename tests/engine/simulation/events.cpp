// A table and two files of events, which come out of order and are soon forgotten. Whatever befalls the run,
// their late rows and their closed windows must be those that the order of the events alone gives.

#include <fmt/ranges.h>

#include <fstream>

#include "engine/simulation/simulation.h"

namespace tideline::testing::simulation {
namespace {

constexpr Word kLateness = 20;
constexpr Word kWindow = 50;
constexpr int kLoggedEvents = 150;

struct Expected {
    std::vector<std::string> late, closed;
};

/// The rows of each batch are judged together.
Expected expected_of(const std::vector<std::vector<Word>>& batches, bool has_ended) {
    Word watermark = std::numeric_limits<Word>::min();
    std::multiset<Word> late;
    std::map<Word, int> counts;
    for (const std::vector<Word>& batch : batches) {
        const Word before = watermark;
        for (const Word at : batch) {
            at < before ? void(late.insert(at)) : void(++counts[at / kWindow * kWindow]);
            if (at >= before) watermark = std::max(watermark, at - kLateness);
        }
    }
    Expected expected;
    for (const Word at : late) expected.late.push_back(std::to_string(at));
    for (const auto& [start, count] : counts) {
        if (has_ended || start + kWindow <= watermark)
            expected.closed.push_back(fmt::format("{} | {}", start, count));
    }
    return expected;
}

}  // namespace

void Simulation::set_up_events() {
    const std::filesystem::path path = folder_ / "events.csv";
    std::ofstream file(path);
    for (int i = 0; i < kLoggedEvents; ++i)
        file << logged_.emplace_back(1, 5 * i + below(40)).front() << '\n';
    file.close();

    const auto close_windows_of = [&](std::string_view name) {
        must(
            fmt::format("CREATE MATERIALIZED VIEW {0}_closed IN CLUSTER {1} AS SELECT window_start, count(*) "
                        "FROM TUMBLE({0}, at, {2}) "
                        "GROUP BY 1 EMIT ON WINDOW CLOSE",
                        name, any_cluster(), kWindow));
    };
    const std::string columns = fmt::format("at bigint, WATERMARK FOR at AS at - {}", kLateness);
    const std::string retention = fmt::format("RETAIN ROWS FOR '{} ms'", kWindow);
    must(fmt::format("CREATE TABLE events (id int PRIMARY KEY, {}) WITH ({})", columns, retention));
    must("CREATE TABLE events_sent (batch int, at bigint)");
    for (const auto& [name, clause] : {std::pair{"stamped", ""}, std::pair{"dated", "TIMESTAMP BY at"}}) {
        must("BEGIN");
        must(fmt::format("CREATE SOURCE {} ({}) FROM FILE '{}' WITH ({}, {}) FORMAT CSV WITH 1 COLUMNS {}",
                         name, columns, path.string(), retention,
                         pick({"rows_per_second = 40", "replay_speed = 0.2"}), clause));
        close_windows_of(name);
        must("COMMIT");
    }
    close_windows_of("events");
}

/// Each batch is also noted in a plain table, which so says just which of them were committed.
void Simulation::send_events() {
    if (is_busy("events")) return;
    const std::size_t batch = events_sent_;
    std::deque<std::string> statements{"BEGIN"};
    for (unsigned rows = 1 + below(3); rows > 0; --rows) {
        event_clock_ += below(20);
        const Word at = event_clock_ + below(50);
        statements.push_back(fmt::format("INSERT INTO events VALUES ({}, {})", events_sent_++, at));
        statements.push_back(fmt::format("INSERT INTO events_sent VALUES ({}, {})", batch, at));
    }
    statements.emplace_back("COMMIT");
    submit_all("events", statements, [](const Outcome&) {});
}

void Simulation::check_events() {
    std::map<int, std::vector<Word>> sent;
    for (const std::string& row : must("TABLE events_sent").rows)
        sent[std::stoi(row)].push_back(std::stoll(row.substr(row.find('|') + 1)));
    std::vector<std::vector<Word>> batches;
    batches.reserve(sent.size());
    for (const auto& [number, batch] : sent) batches.push_back(batch);
    // A source takes nothing in while the clock stands still.
    must("ALTER SYSTEM SET clock = 'running'");
    must("ALTER SOURCE stamped RESET");
    must("ALTER SOURCE dated RESET");
    database_.runtime.run_until(database_.runtime.now() + 2000);

    for (const auto& [name, expected] :
         {std::pair{"events", expected_of(batches, false)}, std::pair{"stamped", expected_of(logged_, true)},
          std::pair{"dated", expected_of(logged_, true)}}) {
        const Outcome late = must(fmt::format(
            "SELECT at FROM {0}_late, (SELECT count(*) FROM {0}) AS waited_for ORDER BY 1", name));
        const Outcome closed = must(fmt::format("TABLE {}_closed ORDER BY 1", name));
        if (late.rows != expected.late || closed.rows != expected.closed) {
            throw Violation(fmt::format(
                "{}, which is {}, has the late rows {} and the windows {}, and should have {} and {}", name,
                must(fmt::format("SELECT status, error FROM tideline.objects WHERE name = '{}'", name)).rows,
                late.rows, closed.rows, expected.late, expected.closed));
        }
        tally_["late events"] += late.rows.size();
        tally_["closed windows"] += closed.rows.size();
    }
    const std::string overdue =
        fmt::format("SELECT at FROM events WHERE at + {} <= current_watermark(at)", kWindow);
    for (const std::string& row : must(overdue).rows)
        throw Violation("the event at " + row + " was never forgotten");
}

}  // namespace tideline::testing::simulation
