// What it costs to ask for the rows behind one row.

#include "bench/live_engine.h"
#include "bench/results.h"
#include "bench/suites.h"
#include "bench/timing.h"

namespace tideline::bench {

void run_lineage(const Options& options) {
    print_heading("Lineage");
    LiveEngine engine;
    engine.run(
        "CREATE TABLE sales AS SELECT n AS id, n * 7919::bigint % 10000 AS person, n % 997 AS item, n % 100 "
        "AS amount FROM generate_series(1, 1000000) n");
    engine.run(
        "CREATE TABLE people AS SELECT n::bigint AS person, 'town ' || n % 50 AS town FROM "
        "generate_series(0, 9999) n");
    engine.run("CREATE TABLE items AS SELECT n AS item, n % 20 + 1 AS price FROM generate_series(0, 899) n");
    const std::string joined = "sales JOIN people USING (person) JOIN items USING (item)";
    const std::string query = "SELECT town, count(*), sum(amount * price) FROM " + joined + " GROUP BY town";
    engine.run("CREATE MATERIALIZED VIEW towns AS " + query);
    const std::string group_size = engine.value("SELECT count FROM towns WHERE town = 'town 7'");
    const std::string lost = engine.value("SELECT 1000000 - sum(count) FROM towns");

    const int runs = std::max(options.runs, 5);
    const double once = median_of(runs, [&] { return seconds_for([&] { engine.execute(query); }); });
    const auto measure = [&](std::string_view title, const std::string& call, const std::string& rows) {
        const double seconds = median_of(
            runs, [&] { return seconds_for([&] { engine.execute("SELECT * FROM tideline." + call); }); });
        check(engine.value("SELECT count(*) FROM tideline." + call) == rows,
              "it gives the rows that the join has");
        print_line(title, as_time(seconds),
                   fmt::format("{:.1f} times the query's {}", seconds / once, as_time(once)));
    };
    measure("  behind one group of a three-way join",
            "lineage($$SELECT * FROM towns WHERE town = 'town 7'$$, 'sales')", group_size);
    measure("  dropped by that join", "dropped('TABLE towns', 'sales')", lost);
}

}  // namespace tideline::bench
