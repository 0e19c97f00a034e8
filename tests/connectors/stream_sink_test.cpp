// What a sink writes while its object fails, is replaced or outruns it, and when the power is cut.
#include <random>

#include "scratch_file.h"
#include "support/seeds.h"
#include "support/simulated_database.h"
#include "support/suites.h"

namespace tideline::testing {

namespace {

class Desk {
public:
    explicit Desk(unsigned seed = 1, adapter::Limits limits = {}) : db(seed, limits, "w.tideline") {
        run("CREATE TABLE t (id int, n int) WITH (volatility = 'nonvolatile')");
    }

    /// The error's message; empty if there was none.
    QString refusal(const std::string& sql) {
        const Outcome outcome = db.run(sql);
        if (!outcome.finished) return "it is still running";
        return outcome.error ? QString::fromStdString(outcome.error->message) : "";
    }
    void run(const std::string& sql) { QCOMPARE(refusal(sql), ""); }
    std::string sink(std::string_view relation, std::string_view clauses) const {
        return fmt::format("CREATE SINK k FROM {} INTO FILE '{}' {}", relation, file.path(), clauses);
    }
    QString written() {
        run("CALL tideline.flush()");
        return contents();
    }
    QString contents() const {
        std::ostringstream text;
        text << std::ifstream(file.path()).rdbuf();
        return QString::fromStdString(text.str());
    }
    /// As the sink would write it in CSV, without the header.
    QStringList history(Time first, Time last) {
        QStringList lines;
        for (const std::string& row :
             db.run(fmt::format("SUBSCRIBE t AS OF {} UP TO {}", first, last + 1)).rows)
            lines << QString::fromStdString(row).replace(" | ", ",").remove('+');
        return lines;
    }
    void check_holds_the_history() {
        QStringList lines = written().split('\n', Qt::SkipEmptyParts).mid(1);
        QVERIFY(lines.size() > 10);
        const auto time_of = [](const QString& line) { return line.section(',', 0, 0).toULongLong(); };
        const Time now = std::stoull(db.run("SELECT mz_now(), count(*) FROM t").rows.at(0));
        QStringList expected = history(time_of(lines.front()), now);
        lines.sort();
        expected.sort();
        QCOMPARE(lines, expected);
    }

    connectors::ScratchFile file;
    SimulatedDatabase db;
};

}  // namespace

class StreamSinkTest : public QObject {
    Q_OBJECT

private slots:
    void refuses_what_it_cannot_do() {
        Desk desk;
        desk.run("CREATE TABLE lossy (\"a b\" int, mz_diff int)");
        const auto says = [&](std::string_view relation, std::string_view clauses, const char* phrase) {
            const QString refusal = desk.refusal(desk.sink(relation, clauses));
            QVERIFY2(refusal.contains(phrase), qPrintable(refusal));
        };
        says("lossy", "WITH (exactly_once = true) FORMAT JSON ENVELOPE DEBEZIUM", "lossy is volatile");
        says("lossy", "FORMAT JSON", "adds a column \"mz_diff\"");
        says("lossy", "FORMAT AVRO ENVELOPE DEBEZIUM", "cannot name a field \"a b\"");
        says("t", "FORMAT JSON ENVELOPE UPSERT", "needs a key");
        says("t", "KEY (missing) FORMAT JSON", "\"missing\"");
        says("t", "KEY (id) FORMAT JSON ENVELOPE MATERIALIZE", "takes no key");
        says("t", "WITH (exactly = true) FORMAT JSON", "unknown option");
        desk.file.write("precious");
        says("t", "FORMAT CSV", "already exists");
        QCOMPARE(desk.contents(), "precious");
        desk.run(desk.sink("t", "WITH (overwrite = true) FORMAT CSV"));
        QCOMPARE(desk.written(), "mz_timestamp,mz_diff,id,n\n");
    }

    void writes_no_time_that_has_an_error_or_a_repeated_key() {
        Desk desk;
        desk.run("CREATE VIEW v AS SELECT id, 10 / n AS n FROM t");
        desk.run(desk.sink("v", "KEY (id) FORMAT CSV ENVELOPE UPSERT"));
        desk.run("INSERT INTO t VALUES (1, 1)");
        QCOMPARE(desk.written(), "mz_state,id,n\nupsert,1,10\n");
        const auto cause = [&] {
            return desk.refusal("CALL tideline.flush()").isEmpty()
                       ? ""
                       : desk.db.run("SELECT error FROM tideline.objects WHERE name = 'k'").rows.at(0);
        };
        desk.run("INSERT INTO t VALUES (2, 0), (3, 2)");
        QCOMPARE(cause(), "division by zero");
        desk.run("UPDATE t SET id = 1, n = 10 WHERE id = 2");
        desk.db.runtime.run_until(desk.db.runtime.now() + 10);
        QCOMPARE(cause(), "more than one row has the sink's key, (id)=(1)");
        desk.db.restart(true);
        desk.run("DELETE FROM t WHERE n = 1");
        desk.db.runtime.run_until(desk.db.runtime.now() + 2000);
        QCOMPARE(desk.written(), "mz_state,id,n\nupsert,1,10\nupsert,1,1\nupsert,3,5\n");
    }

    void goes_on_when_its_view_is_replaced() {
        Desk desk;
        desk.run("INSERT INTO t VALUES (1, 1), (2, 2), (3, 3)");
        desk.run("CREATE MATERIALIZED VIEW v AS SELECT * FROM t WHERE id < 3");
        desk.run(desk.sink("v", "KEY (id) WITH (exactly_once = true) FORMAT CSV ENVELOPE UPSERT"));
        desk.run("CREATE OR REPLACE MATERIALIZED VIEW v AS SELECT * FROM t WHERE id > 1");
        desk.run("CREATE OR REPLACE MATERIALIZED VIEW v AS SELECT * FROM t WHERE id > 2");
        QVERIFY(desk.refusal("CREATE OR REPLACE MATERIALIZED VIEW v AS SELECT id FROM t").contains("sink k"));
        const QString replaced = "mz_state,id,n\nupsert,1,1\nupsert,2,2\ndelete,1,\nupsert,3,3\ndelete,2,\n";
        QCOMPARE(desk.written(), replaced);
        desk.db.restart(true);
        desk.run("INSERT INTO t VALUES (4, 4)");
        QCOMPARE(desk.written(), replaced + "upsert,4,4\n");
    }

    void writes_a_replacement_while_the_clock_is_frozen() {
        Desk desk;
        desk.run("ALTER SYSTEM SET clock = 'manual'");
        desk.run("INSERT INTO t VALUES (1, 1), (2, 2)");
        desk.run("CREATE VIEW v AS SELECT * FROM t WHERE id = 1");
        desk.run(desk.sink("v", "KEY (id) FORMAT CSV ENVELOPE UPSERT"));
        QCOMPARE(desk.written(), "mz_state,id,n\nupsert,1,1\n");
        desk.run("CREATE OR REPLACE VIEW v AS SELECT * FROM t WHERE id = 2");
        QCOMPARE(desk.written(), "mz_state,id,n\nupsert,1,1\ndelete,1,\nupsert,2,2\n");
    }

    void keeps_a_difference_that_it_could_not_write_before_a_crash() {
        Desk desk;
        desk.run("INSERT INTO t VALUES (1, 1), (2, 2)");
        desk.run("CREATE VIEW v AS SELECT * FROM t WHERE id = 1");
        desk.run(desk.sink("v", "KEY (id) FORMAT CSV ENVELOPE UPSERT"));
        const QString before = desk.written();
        std::filesystem::rename(desk.file.path(), desk.file.path() + ".away");
        desk.run("UPDATE t SET n = 5 WHERE id = 1");
        desk.db.runtime.run_until(desk.db.runtime.now() + 100);
        desk.run("CREATE OR REPLACE VIEW v AS SELECT * FROM t WHERE id = 2");
        for (int crash = 0; crash < 2; ++crash) {
            desk.db.runtime.run_until(desk.db.runtime.now() + 100'000);
            desk.db.restart(true);
        }
        desk.run("UPDATE t SET n = 6 WHERE id = 2");
        std::filesystem::rename(desk.file.path() + ".away", desk.file.path());
        desk.db.runtime.run_until(desk.db.runtime.now() + 5000);
        QCOMPARE(desk.written(), before + "upsert,1,5\ndelete,1,\nupsert,2,2\nupsert,2,6\n");
    }

    void leaves_its_file_alone_when_a_difference_is_lost() {
        Desk desk;
        desk.run("CREATE SOURCE ticks FROM LOAD GENERATOR COUNTER");
        desk.run("CREATE VIEW v AS SELECT counter FROM ticks");
        desk.run(desk.sink("v", "FORMAT CSV"));
        desk.run("ALTER SOURCE ticks PAUSE");
        const QString before = desk.written();
        desk.run("CREATE OR REPLACE VIEW v AS SELECT -counter AS counter FROM ticks");
        desk.db.restart(true);
        desk.run("ALTER SOURCE ticks RESUME");
        QCONTAINS(desk.refusal("CALL tideline.flush()"), "sink k is not up to date");
        QCOMPARE(desk.contents(), before);
    }

    void goes_on_with_a_built_in_relation_by_its_difference() {
        Desk desk;
        desk.run("CREATE VIEW v AS SELECT name FROM tideline.objects WHERE kind = 'table'");
        desk.run(desk.sink("v", "KEY (name) FORMAT CSV ENVELOPE UPSERT"));
        QCOMPARE(desk.written(), "mz_state,name\nupsert,t\n");
        desk.run("ALTER TABLE t RENAME TO u");
        desk.db.restart(true);
        desk.db.runtime.run_until(desk.db.runtime.now() + 1000);
        QCOMPARE(desk.written(), "mz_state,name\nupsert,t\ndelete,t\nupsert,u\n");
    }

    void a_canceled_drop_says_whether_it_happened() {
        for (int tasks = 0; tasks < 40; ++tasks) {
            Desk desk;
            desk.run(desk.sink("t", "FORMAT JSON"));
            const auto drop = desk.db.start("DROP SINK k");
            for (int task = 0; task < tasks; ++task) desk.db.runtime.step();
            desk.db.client("").cancel();
            desk.db.finish(*drop);
            QCOMPARE(desk.db.run("SHOW SINKS").rows.size(), drop->error ? 1U : 0U);
        }
    }

    void writes_a_history_that_ends_only_once() {
        Desk desk;
        desk.run("CREATE VIEW v AS SELECT 1 AS id");
        desk.run(desk.sink("v", "FORMAT JSON ENVELOPE MATERIALIZE"));
        const QString whole = desk.written();
        QCONTAINS(desk.contents(), R"({"progress":{"lower":[0],"upper":[],"counts":[{"time":)");
        QCONTAINS(desk.refusal("CREATE OR REPLACE VIEW v AS SELECT 2 AS id"), "the end of its times");
        desk.db.restart(true);
        QCOMPARE(desk.written(), whole);
    }

    void loses_nothing_when_it_falls_behind() {
        Desk desk(1, {.history_bytes = 0, .unread_bytes = 4096});
        desk.run(desk.sink("t", "KEY (id) FORMAT CSV ENVELOPE UPSERT"));
        QString expected = desk.written();
        std::filesystem::rename(desk.file.path(), desk.file.path() + ".away");
        for (int id = 0; id < 200; ++id) {
            desk.run(fmt::format("INSERT INTO t VALUES ({}, 0)", id));
            desk.db.runtime.run_until(desk.db.runtime.now() + 100);
            expected += QString("upsert,%1,0\n").arg(id);
        }
        QCOMPARE(desk.db.run("SELECT count(*) FROM tideline.operators").rows.at(0), "0");
        std::filesystem::rename(desk.file.path() + ".away", desk.file.path());
        desk.db.runtime.run_until(desk.db.runtime.now() + 5000);
        QCOMPARE(desk.written(), expected);
    }

    void holds_each_update_once_whenever_the_power_is_cut() {
        for (const unsigned seed : seeds(10)) {
            Desk desk(seed);
            desk.run("CREATE MATERIALIZED VIEW v AS TABLE t");
            desk.run(desk.sink(seed % 2 == 0 ? "t" : "v", "WITH (exactly_once = true) FORMAT CSV"));
            std::mt19937 random(seed);
            for (int round = 0; round < 20; ++round) {
                desk.db.disk.fails_after = random() % 150;
                for (int i = 0; i < 3; ++i) {
                    desk.db.run(fmt::format("INSERT INTO t VALUES ({}, {})", random() % 5, round));
                    desk.db.run(fmt::format("DELETE FROM t WHERE id = {}", random() % 5));
                    desk.db.runtime.run_until(desk.db.runtime.now() + random() % 300);
                }
                desk.db.restart(true);
            }
            desk.check_holds_the_history();
            QVERIFY2(!QTest::currentTestFailed(), qPrintable(QString("seed %1").arg(seed)));
        }
    }
};

TIDELINE_SUITE(StreamSinkTest);

}  // namespace tideline::testing

#include "stream_sink_test.moc"
