// Each kind of change, with the disk filling or failing at each of its writes in turn.

#include <fmt/ranges.h>

#include <QFile>
#include <filesystem>

#include "support/simulated_database.h"
#include "support/suites.h"

namespace tideline::testing {

class FullDiskTest : public QObject {
    Q_OBJECT

private slots:
    void a_change_happens_whole_or_leaves_no_trace_data() {
        QTest::addColumn<QString>("script");
        for (const char* script : {
                 "CREATE TABLE u AS TABLE t",
                 "CREATE MATERIALIZED VIEW again AS TABLE total",
                 "CREATE MATERIALIZED SOURCE other (x int) FROM MANUAL",
                 "CREATE OR REPLACE VIEW big AS SELECT * FROM t WHERE n > 15",
                 "CREATE UNIQUE INDEX ON t (n)",
                 "CREATE SCHEMA s",
                 "CREATE TIMELINE log",
                 "CREATE CLUSTER other (SIZE = 'small')",
                 "ALTER CLUSTER side SET (REPLICATION FACTOR = 2)",
                 "ALTER SOURCE hand PAUSE",
                 "ALTER VIEW big RENAME TO large",
                 "ALTER TABLE t ADD COLUMN note text DEFAULT 'none', DROP CONSTRAINT t_pkey",
                 "ALTER TABLE t RENAME n TO amount",
                 "ALTER SYSTEM SET history_budget = '3MB'",
                 "DROP INDEX by_n",
                 "DROP MATERIALIZED VIEW total",
                 "DROP SOURCE hand",
                 "DROP CLUSTER side CASCADE",
                 "DROP TABLE t CASCADE",
                 "TRUNCATE t",
                 R"(BEGIN; DROP VIEW big CASCADE; CREATE TABLE big (x int); INSERT INTO big VALUES (1);
                    DELETE FROM t WHERE id = 1; COMMIT)",
             })
            QTest::newRow(script) << script;
    }

    void a_change_happens_whole_or_leaves_no_trace() {
        QFETCH(const QString, script);
        const std::string before = describe(*prepared());
        const auto with_room = prepared();
        QCOMPARE(run(*with_room, script), "");
        const std::string after = describe(*with_room);
        QVERIFY(after != before);

        unsigned writes = 0;
        for (bool has_failed = true; has_failed; ++writes) {
            const auto database = prepared();
            database->disk.fills_after = writes;
            const std::string error = run(*database, script);
            has_failed = !error.empty();
            QVERIFY2(!has_failed || error == "53100", error.c_str());
            database->disk.fills_after.reset();
            database->disk.is_full = false;
            QCOMPARE(describe(*database).c_str(), (has_failed ? before : after).c_str());
            database->restart(true);
            QCOMPARE(describe(*database).c_str(), (has_failed ? before : after).c_str());
        }
        QVERIFY(writes > 1);
    }

    void a_crash_halfway_through_a_migration_leaves_the_workspace_whole() {
        const std::string whole = describe_sample(*crashed_in_migration({}).first);
        QVERIFY2(whole.find("größe") != std::string::npos, whole.c_str());
        unsigned writes = 0;
        for (bool has_crashed = true; has_crashed; ++writes) {
            std::unique_ptr<SimulatedDatabase> database;
            std::tie(database, has_crashed) = crashed_in_migration(writes);
            QCOMPARE(describe_sample(*database).c_str(), whole.c_str());
        }
        QVERIFY(writes > 10);
    }

private:
    /// Opens the sample of the first format and writes to it, and then opens it again after a power cut. Says
    /// too whether the disk had failed by then.
    static std::pair<std::unique_ptr<SimulatedDatabase>, bool> crashed_in_migration(
        std::optional<unsigned> writes) {
        QFile sample(QFINDTESTDATA("../workspaces/version1.tideline"));
        if (!sample.open(QFile::ReadOnly)) throw std::runtime_error("the sample is missing");
        auto database = std::make_unique<SimulatedDatabase>(writes.value_or(0));
        database->path = std::filesystem::absolute("sample.tideline");
        database->disk.put(database->path, sample.readAll().toStdString());
        bool has_failed = true;
        try {
            database->restart(false, writes);
            has_failed = !run(*database, "CREATE SCHEMA later").empty();
        } catch (const Error& error) {
            if (error.state != sqlstate::kIoError) throw;
        }
        database->restart(true);
        return {std::move(database), has_failed};
    }

    static std::string describe_sample(SimulatedDatabase& database) {
        return describe(database, {"SELECT name, definition, cluster, error FROM tideline.objects",
                                   "SHOW CLUSTERS", "TABLE shop.every_type", "TABLE total", "TABLE inverse",
                                   "TABLE ticks", "SELECT count(DISTINCT line) FROM compressed"});
    }

    /// Gives the SQLSTATE of the first failure.
    static std::string run(SimulatedDatabase& database, const QString& script) {
        for (const QString& statement : script.split(';')) {
            const Outcome outcome = database.run(statement.toStdString());
            if (!outcome.finished) return "unfinished";
            if (!outcome.error) continue;
            database.run("ROLLBACK");
            return std::string(outcome.error->state.code);
        }
        return "";
    }

    static std::unique_ptr<SimulatedDatabase> prepared() {
        auto database = std::make_unique<SimulatedDatabase>(1, adapter::Limits{}, "full.tideline");
        const std::string error = run(*database, R"(
            CREATE TABLE t (id int PRIMARY KEY, n int);
            INSERT INTO t VALUES (1, 10), (2, 20);
            CREATE VIEW big AS SELECT * FROM t WHERE n > 5;
            CREATE MATERIALIZED VIEW total AS SELECT sum(n) FROM big;
            CREATE CLUSTER side (SIZE = 'small');
            CREATE INDEX by_n IN CLUSTER side ON t (n);
            CREATE SOURCE hand (x int) FROM MANUAL;
            TABLE total)");
        if (!error.empty()) throw std::runtime_error("the workspace could not be prepared: " + error);
        return database;
    }

    static std::string describe(SimulatedDatabase& database) {
        return describe(database,
                        {"SELECT name, definition, status = 'paused' FROM tideline.objects", "SHOW SCHEMAS",
                         "SELECT name FROM tideline.timelines", "SELECT cluster, name FROM tideline.replicas",
                         "SHOW history_budget", "TABLE t", "TABLE big", "TABLE total"});
    }

    static std::string describe(SimulatedDatabase& database, const std::vector<std::string>& queries) {
        std::string text;
        for (const std::string& query : queries) {
            Outcome outcome = database.run(query);
            std::ranges::sort(outcome.rows);
            text += fmt::format("{}{}\n", outcome.rows, outcome.error ? outcome.error->message : "");
        }
        return text;
    }
};

TIDELINE_SUITE(FullDiskTest);

}  // namespace tideline::testing

#include "full_disk_test.moc"
