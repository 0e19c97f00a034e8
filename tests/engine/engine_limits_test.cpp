// What keeps the engine alive and bounded: compaction, memory limits, cancellation and limits on input.

#include <future>

#include "sql/parser/parser.h"
#include "storage/collection.h"
#include "support/simulated_database.h"
#include "support/suites.h"
#include "tideline/tideline.h"

namespace tideline::testing {
namespace {

using Lines = std::vector<std::string>;

std::string state_of(const Outcome& outcome) {
    return outcome.error ? std::string(outcome.error->state.code) : "no error";
}

std::string repeated(std::size_t count, std::string_view separator,
                     const std::function<std::string(std::size_t)>& part) {
    Lines parts(count);
    for (std::size_t i = 0; i < count; ++i) parts[i] = part(i);
    return fmt::to_string(fmt::join(parts, separator));
}

}  // namespace

class EngineLimitsTest : public QObject {
    Q_OBJECT

private slots:
    void churn_leaves_only_live_rows_stored() {
        SimulatedRuntime runtime(1, 0);
        const auto executor = runtime.start_executor("storage");
        const std::vector<Type> types{TypeId::BigInt};
        const auto collection = std::make_shared<storage::Collection>(
            types, 0, Retention{}, storage::Executors{*executor, *executor});
        Time upper = 0;
        collection->follow([&] { return upper; });
        for (Word n = 0; n < 5000; ++n) {
            BlockWriter writer(types);
            writer.push({Value(n)});
            if (n >= 100) writer.push({Value(n - 100)}, -1);
            collection->append({upper++, writer.take()});
            collection->compact(upper);
            runtime.settle();
        }
        QCOMPARE(collection->since(), 4999U);
        QVERIFY(collection->stored_rows() < 200);
        Word sum = 0;
        const Delta contents = collection->latest();
        for (const BlockPtr& block : contents.blocks) {
            for (std::size_t i = 0; i < block->size(); ++i)
                sum += block->diffs()[i] * block->column(0).word(i);
        }
        QCOMPARE(sum, (4900 + 4999) * 100 / 2);
    }

    void the_history_budget_drops_the_oldest_but_yields_to_a_minimum() {
        SimulatedDatabase database(1, {.history_bytes = 100'000});
        database.run("CREATE TABLE t (x int)");
        database.run("CREATE TABLE kept (x int) WITH (RETAIN HISTORY FOR '1 minute')");
        for (const Time time : {2000, 3000, 4000}) {
            database.runtime.run_until(time);
            database.run("INSERT INTO t SELECT generate_series(1, 2000)");
            database.run("INSERT INTO kept SELECT generate_series(1, 2000)");
        }
        database.runtime.run_until(6000);
        QCOMPARE(state_of(database.run("SELECT count(*) FROM t AS OF 2000")), "55000");
        QCOMPARE(database.run("SELECT count(*) FROM t AS OF 3999").rows, Lines{"4000"});
        QCOMPARE(database.run("SELECT count(*) FROM kept AS OF 2000").rows, Lines{"2000"});
    }

    void a_dataflow_past_the_memory_limit_fails_alone() {
        SimulatedDatabase database(1, {.replica_bytes = 4 << 20});
        database.run("CREATE TABLE t (x int)");
        database.run("CREATE MATERIALIZED VIEW pairs AS SELECT a.x, b.x AS y FROM t a, t b");
        database.run("CREATE MATERIALIZED VIEW total AS SELECT count(*) FROM t");
        database.run("INSERT INTO t SELECT generate_series(1, 5000)");
        QCOMPARE(state_of(database.run("SELECT * FROM pairs")), "53200");
        QCOMPARE(database.run("SELECT * FROM total").rows, Lines{"5000"});
        QCOMPARE(database.run("SELECT status FROM tideline.objects WHERE name = 'pairs'").rows,
                 Lines{"failed"});
    }

    void a_runaway_query_lets_others_run_and_can_be_cancelled() {
        SimulatedDatabase database;
        database.run("CREATE TABLE t (x int)");
        database.run("INSERT INTO t SELECT generate_series(1, 5000)");
        const auto runaway =
            database.start("SELECT count(*) FROM t a, t b, t c WHERE (a.x * b.x + c.x) % 977 = 1", "wild");
        for (int i = 0; i < 20; ++i) database.runtime.step();
        const auto modest = database.start("SELECT count(*) FROM t");
        for (int i = 0; i < 100; ++i) database.runtime.step();
        QCOMPARE(modest->rows, Lines{"5000"});
        QVERIFY(!runaway->finished);
        database.client("wild").cancel();
        database.runtime.settle();
        QCOMPARE(state_of(*runaway), "57014");
    }

    void a_slow_reader_is_told_where_to_resume() {
        SimulatedDatabase database(1, {.unread_bytes = 1});
        database.run("CREATE TABLE t (x int)");
        const auto slow = database.start("SUBSCRIBE t", "slow");
        const auto prompt = database.start("SUBSCRIBE t", "prompt");
        for (const Time time : {2000, 3000, 4000}) {
            database.runtime.run_until(time);
            prompt->receipts.clear();
            database.run(fmt::format("INSERT INTO t VALUES ({})", time / 1000));
        }
        database.runtime.run_until(5000);
        QCOMPARE(prompt->rows.size(), 3U);
        QCOMPARE(prompt->progress, 5000U);
        QCOMPARE(slow->rows, Lines{"2000 | +1 | 2"});
        QCOMPARE(slow->error->hint, "Resume with SUBSCRIBE … WITH (SNAPSHOT = false) AS OF 2999.");
        QCOMPARE(database.run("SUBSCRIBE t WITH (SNAPSHOT = false) AS OF 2999 UP TO 4000").rows,
                 Lines{"3000 | +1 | 3"});
    }

    void racing_statements_lose_no_update() {
        for (unsigned seed = 1; seed <= 20; ++seed) {
            SimulatedDatabase database(seed);
            database.run(seed % 2 == 0 ? "CREATE TABLE t (id int PRIMARY KEY, n int)"
                                       : "CREATE TABLE t (id int, n int)");
            database.run("INSERT INTO t VALUES (1, 0)");
            for (int i = 0; i < 30; ++i)
                database.start("UPDATE t SET n = n + 1 WHERE id = 1", std::to_string(i % 5));
            database.runtime.settle();
            QCOMPARE(database.run("SELECT n FROM t").rows, Lines{"30"});
        }
    }

    void writes_wait_rather_than_run_a_second_ahead_of_the_clock() {
        SimulatedDatabase database;
        database.run("CREATE TABLE t (x int PRIMARY KEY)");
        for (int i = 0; i < 1200; ++i) {
            database.run(fmt::format("INSERT INTO t VALUES ({})", i));
            const Time read_at = std::stoull(database.run("SELECT mz_now() FROM t WHERE x = 0").rows.at(0));
            QVERIFY(read_at <= database.runtime.now() + 1000);
        }
    }

    void large_statements_work() {
        SimulatedDatabase database;
        const auto number = [](std::size_t i) { return std::to_string(i); };
        database.run("CREATE TABLE t (x int)");
        database.run("INSERT INTO t VALUES (" + repeated(20'000, "), (", number) + ")");
        QCOMPARE(
            database.run("SELECT count(*) FROM t WHERE -x IN (" + repeated(100'000, ",", number) + ")").rows,
            Lines{"1"});
        QCOMPARE(database
                     .run("SELECT count(*) FROM t WHERE x < 2000 AND (x = " +
                          repeated(1000, " OR x = ", number) + ")")
                     .rows,
                 Lines{"1000"});
        const std::string tables =
            repeated(64, ", ", [](std::size_t i) { return fmt::format("t t{}", i * 37 % 64); });
        const std::string chain =
            repeated(63, " AND ", [](std::size_t i) { return fmt::format("t{}.x = t{}.x", i, i + 1); });
        QCOMPARE(database.run(fmt::format("SELECT t9.x FROM {} WHERE {} AND t20.x = 7", tables, chain)).rows,
                 Lines{"7"});
    }

    void a_statement_that_would_explode_is_planned_or_refused() {
        SimulatedDatabase database;
        database.run("CREATE VIEW v0 AS SELECT 1 AS x");
        for (int i = 1; i <= 40; ++i)
            database.run(
                fmt::format("CREATE VIEW v{0} AS SELECT a.x FROM v{1} a JOIN v{1} b ON a.x = b.x", i, i - 1));
        QCOMPARE(database.run("SELECT * FROM v40").rows, Lines{"1"});
        const auto nested = [](const std::string& before, const std::string& after) {
            return repeated(60, "", [&](std::size_t) { return before; }) + "x" +
                   repeated(60, "", [&](std::size_t) { return after; });
        };
        QCOMPARE(state_of(database.run("SELECT " + nested("nullif(", ", 2)") + " FROM v0")), "54001");
        QCOMPARE(state_of(database.run("SELECT " + nested("CASE ", " WHEN 1 THEN 1 WHEN 2 THEN 2 END") +
                                       " FROM v0")),
                 "54001");
        QCOMPARE(
            database.run("SELECT " + nested("(SELECT 1 FROM v0 WHERE 1 NOT IN (SELECT ", " FROM v0))")).rows,
            Lines{"NULL"});
        QCOMPARE(state_of(database.run(
                     "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT count(*) FROM n")),
                 "54000");
    }

    /// On real threads and their stacks, through the public header.
    void the_deepest_statements_run() {
        const auto engine = api::Engine::start();
        const auto session = engine->connect();
        const auto outcome = [&](std::string sql) {
            std::promise<std::string> ended;
            session->execute(std::move(sql), [&](const api::Event& event) {
                if (const auto* done = std::get_if<api::Done>(&event)) ended.set_value(done->tag);
                if (const auto* failure = std::get_if<api::Failure>(&event))
                    ended.set_value(failure->sqlstate);
            });
            return ended.get_future().get();
        };
        QCOMPARE(
            outcome(repeated(1000, " UNION ", [](std::size_t i) { return fmt::format("SELECT {}", i); })),
            "SELECT 1000");
        QCOMPARE(outcome("SELECT " + repeated(1000, " + ", [](std::size_t) { return "x"; }) +
                         " FROM (VALUES (1)) v (x)"),
                 "SELECT 1");
        QCOMPARE(
            outcome("SELECT " + repeated(2 * sql::kMaxNestingDepth, " + ", [](std::size_t) { return "1"; })),
            "54001");
    }
};

TIDELINE_SUITE(EngineLimitsTest);

}  // namespace tideline::testing

#include "engine_limits_test.moc"
