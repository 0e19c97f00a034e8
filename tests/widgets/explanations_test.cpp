#include "desk.h"
#include "support/suites.h"

namespace tideline::widgets {

class ExplanationsTest : public QObject {
    Q_OBJECT

    static bool comes_to_say(const Desk& desk, const QString& phrase, bool wanted = true) {
        return wait_until(desk.panels().inspector, &Inspector::refreshed,
                          [&] { return desk.explanations().contains(phrase) == wanted; });
    }

    static bool concludes(const Desk& desk) {
        const Inspector* inspector = desk.panels().inspector;
        return inspector->inquiry() != nullptr && wait_until(inspector, &Inspector::refreshed, [&] {
                   return inspector->inquiry()->is_complete();
               });
    }

private slots:
    void a_lag_is_traced_to_a_cluster_with_no_replica_and_fixed() {
        Desk desk;
        QVERIFY(desk.run_script("CREATE TABLE t (a int); CREATE CLUSTER \"Side\";"
                                "CREATE MATERIALIZED VIEW near IN CLUSTER \"Side\" AS SELECT count(*) FROM t;"
                                "CREATE MATERIALIZED VIEW far AS SELECT * FROM near; SUBSCRIBE far;") &&
                desk.wait_for_snapshot());
        QVERIFY(desk.run_script("DROP CLUSTER REPLICA \"Side\".r1; INSERT INTO t VALUES (1);"));
        desk.select("far");
        QVERIFY(comes_to_say(desk, "Why is it behind? | Cluster Side has no replica."));
        QVERIFY(wait_until(&desk.result(), &ResultPage::refreshed,
                           [&] { return desk.result().state_text().endsWith("Stalled"); }));
        desk.select("t");
        QVERIFY2(desk.explanations().contains("It is held there by near. Cluster Side has no replica."),
                 qPrintable(desk.explanations()));

        click(*desk.panels().inspector, "Add a replica");
        QVERIFY(Desk::wait_for_change(desk.result(), {"0"}));
        QCOMPARE(shown_rows(desk.result().model()), QStringList{"1"});
    }

    void a_subscription_that_waits_for_a_replaced_view_says_so() {
        Desk desk;
        QVERIFY(
            desk.run_script("CREATE TABLE t (a bigint); INSERT INTO t VALUES (1000000000000);"
                            "CREATE MATERIALIZED VIEW v AS SELECT max(g) FROM t, generate_series(1, a) g;"
                            "SUBSCRIBE v;"));
        desk.select("subscription to v");
        QVERIFY(comes_to_say(desk, "The dataflow of v is busy"));
        QVERIFY(desk.run_script("CREATE OR REPLACE MATERIALIZED VIEW v AS SELECT max(a) FROM t"));
        desk.select("subscription to v");
        QVERIFY(comes_to_say(desk, "The dataflow of v (old) is busy"));
        QVERIFY(desk.explanations().contains("a definition that has gone"));
    }

    void a_view_in_error_says_so_until_it_heals() {
        Desk desk;
        QVERIFY(
            desk.run_script("CREATE TABLE t (a int); INSERT INTO t VALUES (0);"
                            "CREATE MATERIALIZED VIEW v AS SELECT 1 / a FROM t;"));
        desk.select("v");
        QVERIFY(comes_to_say(desk, "Why is it in error?"));
        QVERIFY2(desk.explanations().contains("division by zero"), qPrintable(desk.explanations()));
        QVERIFY(desk.run_script("DELETE FROM t"));
        QVERIFY(comes_to_say(desk, "Why is it in error?", false));
    }

    void a_waiting_query_names_the_paused_source_and_resumes_it() {
        Desk desk;
        QVERIFY(desk.run_script(
            "CREATE SOURCE ticks FROM LOAD GENERATOR COUNTER; SELECT 1 FROM ticks LIMIT 0;"
            "CREATE MATERIALIZED VIEW n AS SELECT count(*) FROM ticks; ALTER SOURCE ticks PAUSE;"));
        desk.type("SELECT * FROM n");
        desk.press(Qt::Key_F5);
        QVERIFY(comes_to_say(desk, "Why does my query wait? | The source ticks is paused"));
        QVERIFY(button_in(*desk.panels().status, "Cancel").isEnabled());
        click(*desk.panels().inspector, "Resume ticks");
        QVERIFY(comes_to_say(desk, "Why does my query wait?", false));
        const StatementQueue& queue = desk.workbench().queue();
        QVERIFY(wait_until(&queue, &StatementQueue::busy_changed, [&] { return !queue.busy(); }));
        QCOMPARE(desk.panels().results->tab_count(), 2);
    }

    void a_busy_operator_is_named_and_the_status_bar_cancels_it() {
        Desk desk;
        QVERIFY(desk.run_script("CREATE TABLE t (a bigint); INSERT INTO t VALUES (1000000000000);"));
        desk.type("SELECT sum(g) FROM t, generate_series(1, a) g");
        desk.press(Qt::Key_F5);
        QVERIFY(comes_to_say(desk, "The dataflow of a query is busy in this operator: "));
        click(*desk.panels().status, "Cancel");
        QVERIFY(wait_until(desk.panels().log, &LogView::textChanged,
                           [&] { return desk.log().contains("stopped"); }));
    }

    void a_missing_count_is_named() {
        Desk desk;
        const QString path =
            desk.append_to_file("cdc.json", R"({"updates": [{"data": {"id": 1}, "time": 2, "diff": 1}]}
{"progress": {"lower": [0], "upper": [5], "counts": [{"time": 2, "count": 2}]}}
)");
        QVERIFY(desk.run_script("CREATE SOURCE c (id int) FROM FILE '" + path +
                                "' WITH (tail = true) FORMAT JSON ENVELOPE MATERIALIZE;"
                                "CREATE MATERIALIZED VIEW n AS SELECT count(*) FROM c;"));
        desk.select("n");
        QVERIFY(comes_to_say(desk, "The source c has stalled: time 2 has 1 of its 2 updates"));
        QVERIFY(desk.catch_up());
        QCOMPARE(desk.panels().catalog->model().entry(desk.wait_for_entry("c")).note, "stalled");
    }

    void a_source_fails_at_a_record_that_it_cannot_decode() {
        Desk desk;
        QVERIFY(desk.run_script("CREATE SOURCE s (n int) FROM FILE '" +
                                desk.append_to_file("n.csv", "n\n1\n") +
                                "' WITH (tail = true) FORMAT CSV WITH HEADER; SELECT * FROM s"));
        desk.select("s");
        desk.append_to_file("n.csv", "two\n");
        QVERIFY(comes_to_say(desk, "Why has it failed? | Could not decode 1 record: line 3"));
        QVERIFY(desk.explanations().contains("on_error = 'skip'"));
        QCOMPARE(desk.panels().catalog->model().entry(desk.wait_for_entry("s")).note, "failed");
    }

    void a_sink_shows_its_status_and_cause() {
        Desk desk;
        QVERIFY(desk.run_script(
            "CREATE TABLE t (a int); CREATE SINK outlet FROM t INTO POSTGRES CONNECTION 'port=1 "
            "password=dummy host=" +
            desk.path_of("") + "' TABLE 't';"));
        desk.select("outlet");
        QVERIFY(comes_to_say(desk, "Why has it stalled?"));
        QVERIFY2(desk.explanations().contains("connect"), qPrintable(desk.explanations()));
    }

    void a_badge_shows_the_paths_to_all_that_are_responsible() {
        Desk desk;
        QVERIFY(
            desk.run_script("CREATE TABLE a (x bigint); CREATE TABLE b (x bigint); CREATE SOURCE ticks FROM "
                            "LOAD GENERATOR COUNTER;"
                            "CREATE VIEW v AS SELECT x FROM a UNION SELECT counter FROM ticks; CREATE VIEW w "
                            "AS SELECT * FROM v NATURAL JOIN b;"));
        desk.select("w");
        QVERIFY(desk.explanations().startsWith("Why volatile?"));
        QStringList paths = desk.explanations().section(" | ", 2).split('\n');
        paths.sort();
        QCOMPARE(paths, QStringList({"w → b", "w → v → a"}));
    }

    void verify_agrees_with_a_view_and_reports_a_difference() {
        Desk desk;
        QVERIFY(desk.run_script(
                    QString(kLedger) +
                    "CREATE MATERIALIZED VIEW m AS SELECT id FROM s; CREATE INDEX ON m (id); SUBSCRIBE m;") &&
                desk.wait_for_snapshot());
        click(desk.result(), "Verify");
        QVERIFY(concludes(desk));
        QCOMPARE(desk.explanations(),
                 "✓ No difference | Worked out afresh as of 9, with no index or materialized view, the query "
                 "gives 2 rows, exactly as shown. | ");

        QVERIFY(desk.run_script("SELECT id, random() FROM s") && desk.wait_for_snapshot());
        desk.trigger(ActionId::Verify);
        QVERIFY(concludes(desk));
        QVERIFY(desk.explanations().startsWith("✗ They differ"));
        click(*desk.panels().inspector, "Close");
        QVERIFY(desk.panels().inspector->inquiry() == nullptr);
    }
};

TIDELINE_SUITE(ExplanationsTest);

}  // namespace tideline::widgets

#include "explanations_test.moc"
