// Under steady churn, the file and the memory level off.

#include <malloc.h>

#include "support/simulated_database.h"
#include "support/suites.h"

namespace tideline::testing {

class ChurnTest : public QObject {
    Q_OBJECT

private slots:
    void the_file_and_the_memory_level_off() {
        SimulatedDatabase database(1, {}, "churn.tideline");
        for (const char* sql :
             {"CREATE TABLE t (id int PRIMARY KEY, version int)",
              "INSERT INTO t SELECT generate_series(1, 200), 0", "CREATE INDEX ON t (version)",
              "CREATE MATERIALIZED VIEW v AS SELECT id, md5(version::text) FROM t"}) {
            QVERIFY(!database.run(sql).error);
        }
        constexpr int kSecondsPerPhase = 240;
        // The greatest of each during a phase, since both rise and fall with compaction.
        const auto churn = [&] {
            std::pair<std::size_t, std::size_t> peaks;
            for (int second = 0; second < kSecondsPerPhase; ++second) {
                database.run("UPDATE t SET version = version + 1");
                database.runtime.run_until(database.runtime.now() + 1000);
                const struct mallinfo2 heap = mallinfo2();
                peaks = {std::max(peaks.first, database.disk.size()),
                         std::max(peaks.second, heap.uordblks + heap.hblkhd)};
            }
            return peaks;
        };
        churn();
        const auto [file, memory] = churn();
        churn();
        const auto [later_file, later_memory] = churn();
        QVERIFY2(later_file <= file + file / 10,
                 fmt::format("the file grew from {} to {}", file, later_file).c_str());
        // A sanitizer has a heap of its own, which this does not see.
        QVERIFY2(later_memory <= memory + memory / 10,
                 fmt::format("memory grew from {} to {}", memory, later_memory).c_str());

        database.restart(true);
        QCOMPARE(
            database.run(fmt::format("SELECT count(*) FROM v WHERE md5 = md5('{}')", 4 * kSecondsPerPhase))
                .rows.at(0),
            "200");
    }
};

TIDELINE_SUITE(ChurnTest);

}  // namespace tideline::testing

#include "churn_test.moc"
