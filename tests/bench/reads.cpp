// Whether a read costs more for the history that is kept.

#include "bench/live_engine.h"
#include "bench/results.h"
#include "bench/suites.h"
#include "bench/timing.h"

namespace tideline::bench {

void run_reads(const Options& /*options*/) {
    constexpr int kUpdates = 100'000;
    constexpr int kReads = 2000;
    print_heading("Reads");
    LiveEngine engine;
    // With the clock paused, each write has a time of its own.
    engine.run("ALTER SYSTEM SET clock = 'manual'");
    for (const std::string name : {"fresh", "worn"}) {
        engine.run(fmt::format(
            "CREATE TABLE {}_counter (id int PRIMARY KEY, n int) WITH (RETAIN HISTORY FOR '1 hour')", name));
        engine.run(fmt::format("INSERT INTO {}_counter VALUES (1, 0)", name));
        engine.run(
            fmt::format("CREATE MATERIALIZED VIEW {0} WITH (RETAIN HISTORY FOR '1 hour') AS SELECT sum(n) "
                        "FROM {0}_counter",
                        name));
    }
    for (int update = 0; update < kUpdates; ++update)
        engine.execute("UPDATE worn_counter SET n = n + 1 WHERE id = 1");
    check(engine.value("TABLE worn") == std::to_string(kUpdates), "the view has every update");

    std::vector<double> fresh;
    std::vector<double> worn;
    for (int read = 0; read < kReads; ++read) {
        fresh.push_back(seconds_for([&] { engine.execute("TABLE fresh"); }));
        worn.push_back(seconds_for([&] { engine.execute("TABLE worn"); }));
    }
    print_line(
        "  a one-row view after 100,000 updates", as_time(median(worn)),
        fmt::format("{:.1f} times a fresh one's {}", median(worn) / median(fresh), as_time(median(fresh))));
}

}  // namespace tideline::bench
