// Each question about a row or a result, through the window.
#include <QLineEdit>
#include <QListView>

#include "answers.h"
#include "support/suites.h"

namespace tideline::widgets {

class QuestionsTest : public QObject {
    Q_OBJECT

    static const AnswerPanel& answers(const Desk& desk) { return *desk.panels().answers; }
    static ResultTable& answer_table(const Desk& desk) { return *answers(desk).current()->table(); }

    static bool comes_to_note(const Desk& desk, const QString& note) {
        return wait_until(&answers(desk), &AnswerPanel::refreshed,
                          [&] { return answers(desk).current()->note() == note; });
    }

    static bool shows_time(const Desk& desk, const QString& time) {
        return wait_until(&desk.result(), &ResultPage::refreshed, [&] {
            return desk.result().time_text() == "as of " + time && !desk.result().source().behind();
        });
    }

    static void choose_in_catalog(Desk& desk, const QString& name, const QString& entry) {
        auto& list = *desk.panels().catalog->findChild<QListView*>();
        choose_from_menu(*list.viewport(), list.visualRect(desk.wait_for_entry(name)).center(), entry);
    }

private slots:
    void the_rows_behind_a_row_are_live_and_can_be_asked_again() {
        Desk desk;
        QVERIFY(desk.run_script(QString(kShop) + "SUBSCRIBE towns;") && desk.wait_for_snapshot() &&
                desk.catch_up());
        ask_about(desk.result().table(), 1, "Rows behind this");
        QCOMPARE(answers(desk).title(), "Behind Oslo");
        QVERIFY(comes_to_have_tabs(answers(desk), {"people 2", "sales 2", "paid 2"}));
        QCOMPARE(open_tab(answers(desk), "sales"), QStringList({"10|1|5", "12|2|7"}));
        QCOMPARE(answer_table(desk).model()->headerData(2, Qt::Horizontal).toString(), "amount");

        desk.activate();
        QVERIFY(desk.run_script("INSERT INTO sales VALUES (15, 2, 1), (16, 3, 1)"));
        QVERIFY(comes_to_have_tabs(answers(desk), {"people 2", "sales 3", "paid 3"}));
        open_tab(answers(desk), "paid");
        ask_about(answer_table(desk), 1, "Rows behind this");
        QVERIFY(comes_to_have_tabs(answers(desk), {"sales 1"}));
        QCOMPARE(open_tab(answers(desk), "sales"), QStringList{"12|2|7"});

        desk.activate();
        click(answers(desk), "Open as SQL");
        QVERIFY(desk.run(Qt::Key_F5) && desk.wait_for_snapshot());
        QCOMPARE(shown_rows(desk.result().model()), QStringList{"12|2|7"});
        click(answers(desk), "Back to the question before");
        QVERIFY(comes_to_have_tabs(answers(desk), {"people 2", "sales 3", "paid 3"}));
    }

    void any_values_and_names_can_be_asked_about() {
        Desk desk;
        const QString script =
            "CREATE TABLE \"a'b\" (t text, j json, f real, n numeric, l int[]);"
            "INSERT INTO \"a'b\" VALUES ('$$ it''s', '{\"a\":  1}', 0.1, NULL, '{1}'), ('other', '{}', 1, 1, "
            "'{}');"
            "SELECT t, t, j, f, n, l, 1, 2 FROM \"a'b\" ORDER BY 1 -- All of it.";
        QVERIFY(desk.run_script(script) && desk.wait_for_snapshot() && desk.catch_up());
        desk.result().table().selectRow(0);
        desk.trigger(ActionId::RowsBehind);
        QVERIFY(comes_to_have_tabs(answers(desk), {"a'b 1"}));
        QVERIFY(open_tab(answers(desk), "a'b").front().startsWith("$$ it's"));
    }

    void in_the_past_the_answer_marks_what_that_time_changed() {
        Desk desk;
        QVERIFY(desk.run_script(QString(kLedger) + "SUBSCRIBE (SELECT sum(n) FROM s);") &&
                desk.wait_for_snapshot() && desk.catch_up());
        ask_about(desk.result().table(), 0, "Rows behind this");
        QVERIFY(comes_to_have_tabs(answers(desk), {"s 2"}));
        desk.workbench().context().cursor.move_to("source:s", 5);
        QVERIFY(comes_to_have_tabs(answers(desk), {"s 2 (+1)"}));
        QCOMPARE(open_tab(answers(desk), "s"), QStringList({"1|10", "+ 2|20"}));
    }

    void a_change_is_explained_by_just_the_updates_that_made_it() {
        Desk desk;
        QVERIFY(desk.run_script(
                    QString(kLedger) +
                    "CREATE VIEW big AS SELECT n FROM s WHERE n > 15; CREATE VIEW huge AS SELECT n FROM s "
                    "WHERE n > 99;"
                    "CREATE MATERIALIZED VIEW total AS SELECT sum(n) FROM (TABLE big UNION ALL TABLE huge) u;"
                    "SUBSCRIBE total AS OF 6;") &&
                desk.catch_up() && desk.wait_for_snapshot() && shows_time(desk, "9"));
        ask_about(desk.result().table(), desk.result().model().rowCount() - 1, "Why did it change?");
        QVERIFY(comes_to_have_tabs(answers(desk), {"s 1", "big 1"}));
        QCOMPARE(open_tab(answers(desk), "s"), QStringList{"3|30|1|lineage|NULL|NULL"});
    }

    void a_cause_outside_the_lineage_is_named_data() {
        QTest::addColumn<QString>("query");
        QTest::addColumn<int>("time");
        QTest::addColumn<QString>("cause");
        QTest::addColumn<QString>("note");
        QTest::newRow("time") << "SELECT id FROM s WHERE mz_now() < id + 3" << 4 << "1|10|0|time"
                              << "Time passed the condition WHERE mz_now() < id + 3, in v for a row that did "
                                 "not change itself.";
        QTest::newRow("rival")
            << "SELECT id FROM (TABLE s UNION ALL VALUES (7, 70)) u ORDER BY n DESC LIMIT 2" << 5
            << "2|20|1|rival"
            << "A rival is not behind the row, but competes with it for a place under LIMIT 2, in v.";
        QTest::newRow("match")
            << "SELECT k FROM (VALUES (2), (7)) u (k) WHERE NOT EXISTS (SELECT FROM s WHERE id = k)" << 5
            << "2|20|1|match"
            << "A match is not behind the row, but decides whether it passes ";
    }

    void a_cause_outside_the_lineage_is_named() {
        QFETCH(const QString, query);
        QFETCH(const int, time);
        QFETCH(const QString, cause);
        QFETCH(const QString, note);
        Desk desk;
        QVERIFY(desk.run_script(kLedger + ("CREATE VIEW v AS " + query) + "; SUBSCRIBE v;") &&
                desk.catch_up() && desk.wait_for_snapshot());
        desk.workbench().context().cursor.move_to("source:s", time);
        QVERIFY(shows_time(desk, QString::number(time)));
        ask_about(desk.result().table(), 0, "Why did it change?");
        QVERIFY(
            wait_until(&answers(desk), &AnswerPanel::refreshed, [&] { return !answers(desk).is_working(); }));
        QVERIFY2(open_tab(answers(desk), "s").filter(cause).size() == 1,
                 qPrintable(open_tab(answers(desk), "s").join('\n')));
        QVERIFY2(answers(desk).current()->note().startsWith(note),
                 qPrintable(answers(desk).current()->note()));
    }

    void an_input_row_is_followed_to_its_results_or_its_stop() {
        Desk desk;
        QVERIFY(desk.run_script(QString(kShop) + "SUBSCRIBE sales;") && desk.wait_for_snapshot() &&
                desk.catch_up());
        ask_about(desk.result().table(), 0, "Where did this row go?");
        QVERIFY(comes_to_have_tabs(answers(desk), {"paid 1", "towns 1"}));
        QCOMPARE(open_tab(answers(desk), "towns"), QStringList{"Oslo|12"});

        ask_about(desk.result().table(), 4, "Where did this row go?");
        QVERIFY(comes_to_have_tabs(answers(desk), {"paid 1", "towns 0"}));
        open_tab(answers(desk), "towns");
        QVERIFY(comes_to_note(desk, "It is stopped at ON p.id = s.person, in towns."));
    }

    void a_missing_row_is_sought_from_the_values_expected() {
        Desk desk;
        QVERIFY(
            desk.run_script(QString(kShop) +
                            "INSERT INTO people VALUES (4, 'Pune'); INSERT INTO sales VALUES (17, 4, 0);") &&
            desk.catch_up());
        choose_in_catalog(desk, "towns", "Why is a row missing?…");
        const QWidget& dialog = *desk.window().findChild<QDialog*>();
        QTest::keyClicks(&widget_named<QLineEdit>(dialog, "town"), "Pune");
        click(dialog, "Find out");
        QVERIFY(
            wait_until(&answers(desk), &AnswerPanel::refreshed, [&] { return !answers(desk).is_working(); }));
        QCOMPARE(open_tab(answers(desk), "people"), QStringList{"4|Pune|towns|ON p.id = s.person"});
    }

    void a_view_in_error_leads_to_the_row() {
        Desk desk;
        QVERIFY(desk.run_script("CREATE TABLE t (a int, b int); INSERT INTO t VALUES (1, 1);"
                                "CREATE MATERIALIZED VIEW v AS SELECT a / b FROM t; SUBSCRIBE v;") &&
                desk.wait_for_snapshot());
        QVERIFY(desk.run_script("INSERT INTO t VALUES (7, 0)") && desk.catch_up());
        QVERIFY(wait_until(&desk.result(), &ResultPage::refreshed,
                           [&] { return desk.result().state_text().endsWith("Failed"); }));
        click(desk.result(), "Find the rows");
        QVERIFY(comes_to_have_tabs(answers(desk), {"t 1"}));
        QVERIFY(open_tab(answers(desk), "t").front().startsWith("7|0|v|"));

        click(answers(desk), "Close, and cancel what is running");
        desk.select("v");
        QVERIFY(wait_until(desk.panels().inspector, &Inspector::refreshed,
                           [&] { return desk.explanations().contains("in error"); }));
        click(*desk.panels().inspector, "Find the rows");
        QVERIFY(comes_to_have_tabs(answers(desk), {"t 1"}));
    }

    void an_index_is_browsed_by_key() {
        Desk desk;
        QVERIFY(desk.run_script(QString(kShop) + "CREATE INDEX by_town ON people (town);") &&
                desk.catch_up());
        choose_in_catalog(desk, "by_town", "Browse by key");
        QCOMPARE(open_tab(answers(desk), "Keys"), QStringList({"Lima|1", "Oslo|2"}));
        ask_about(answer_table(desk), 1, "Rows with this key");
        QCOMPARE(open_tab(answers(desk), "people"), QStringList({"1|Oslo", "2|Oslo"}));
    }

    void closing_cancels_a_question_that_would_never_end() {
        Desk desk;
        QVERIFY(desk.run_script("CREATE TABLE t (a bigint); INSERT INTO t VALUES (1000000000000);"
                                "CREATE VIEW v AS SELECT a FROM t, generate_series(1, a) g WHERE g < 0;") &&
                desk.catch_up());
        choose_in_catalog(desk, "v", "Which rows are dropped?");
        QVERIFY(comes_to_have_tabs(answers(desk), {"t …"}));
        click(answers(desk), "Close, and cancel what is running");
        desk.activate();
        QVERIFY(desk.run_script("SELECT count(*) FROM t, t u") && desk.wait_for_snapshot());
        QCOMPARE(shown_rows(desk.result().model()), QStringList{"1"});
    }

    void a_failed_check_leads_to_the_rows_that_a_join_lost() {
        Desk desk;
        QVERIFY(
            desk.run_script(QString(kShop) +
                            "DELETE FROM sales WHERE id = 14; CREATE CHECK adds_up AS SELECT * FROM (SELECT "
                            "sum(amount) FROM paid) a, "
                            "(SELECT sum(sum) AS counted FROM towns) b WHERE sum <> counted;"
                            "CALL tideline.flush(); INSERT INTO sales VALUES (20, 8, 4); CALL "
                            "tideline.flush(); INSERT INTO people VALUES (8, 'Lima');"));
        QVERIFY(desk.wait_for_overview([&] {
            const std::vector<api::Object>& objects = desk.overview().objects;
            return !objects.empty() && objects.back().check &&
                   objects.back().check->status == api::CheckRecord::Status::Failed;
        }));
        QCOMPARE(desk.panels().catalog->model().entry(desk.wait_for_entry("adds_up")).note, "✕ failed");
        const api::Time failed_at = *desk.overview().objects.back().check->first_failed_at;

        desk.trigger(ActionId::DebugLayout);
        desk.trigger(ActionId::ShowFrontiers);
        FrontierView& lanes = *desk.panels().frontiers;
        lanes.set_filter("adds_up");
        const LaneGroup& group = lanes.groups().front();
        QTest::mouseClick(lanes.viewport(), Qt::LeftButton, {},
                          {qRound(lanes.scale_of(group).x(failed_at)) - 3, group.lane_top(0) + 8});
        QCOMPARE(desk.workbench().context().cursor.moment("system"), std::optional(Moment{failed_at}));
        QCOMPARE(open_tab(answers(desk), "adds_up"), QStringList{"+ 21|17"});
        QCOMPARE(open_tab(answers(desk), "towns"), QStringList({"+ Lima|5", "+ Oslo|12"}));

        ask_about(answer_table(desk), 0, "Which rows are dropped?");
        QCOMPARE(open_tab(answers(desk), "paid"), QStringList{"+ 20|8|4|towns|ON p.id = s.person"});
        QCOMPARE(answers(desk).current()->note(), "1 stopped at ON p.id = s.person, in towns.");

        click(*desk.panels().inspector, "Reset");
        QVERIFY(
            desk.wait_for_overview([&] { return !desk.overview().objects.back().check->first_failed_at; }));
    }

    void a_check_that_pauses_puts_the_cursor_at_its_failure() {
        Desk desk;
        QVERIFY(
            desk.run_script("CREATE TABLE t (a int); CREATE CHECK small WITH (on_failure = 'pause') AS "
                            "SELECT * FROM t WHERE a > 9;"
                            "INSERT INTO t VALUES (10);"));
        const TimeCursor& cursor = desk.workbench().context().cursor;
        QVERIFY(desk.wait_for_overview([&] { return cursor.moment("system").has_value(); }));
        QVERIFY(desk.overview().clock.frozen);
        QCOMPARE(desk.panels().inspector->title(), "small");
        click(*desk.panels().inspector, "Show the offending rows");
        QCOMPARE(open_tab(answers(desk), "t"), QStringList{"+ 10"});
        desk.trigger(ActionId::PauseClock);
        QVERIFY(desk.wait_for_overview([&] { return !cursor.moment("system"); }));
    }
};

TIDELINE_SUITE(QuestionsTest);

}  // namespace tideline::widgets

#include "questions_test.moc"
