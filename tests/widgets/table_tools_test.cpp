// What can be done with a table: its three views, filtering, pausing, inspecting, exporting and editing.

#include <QComboBox>
#include <QHeaderView>
#include <QJsonDocument>
#include <QPlainTextEdit>

#include "desk.h"
#include "results/export_job.h"
#include "results/result_pane.h"
#include "results/value_dialog.h"
#include "support/suites.h"

namespace tideline::widgets {

class TableToolsTest : public QObject {
    Q_OBJECT

    static QByteArray exported(Desk& desk, const QString& name) {
        choose_next_file(desk.path_of(name));
        desk.trigger(ActionId::ExportResult);
        const bool is_written =
            wait_until(desk.panels().log, &LogView::textChanged, [&] { return desk.log().contains(name); });
        return is_written ? contents_of(desk.path_of(name)) : QByteArray();
    }

    static bool comes_to_be(const ResultPage& page, const QString& time) {
        return wait_until(&page, &ResultPage::refreshed, [&] { return page.time_text() == "as of " + time; });
    }

    static QPoint cell(const Desk& desk, int row, int column) {
        return desk.result().table().visualRect(desk.result().model().index(row, column)).center();
    }

private slots:
    void a_filter_and_a_pause_hold_while_the_data_moves() {
        Desk desk;
        QVERIFY(desk.run_script(QString(kLedger) + "SUBSCRIBE s;") && desk.wait_for_snapshot());
        ResultPage& page = desk.result();
        click(page, "Pause");
        QVERIFY(desk.run_script("CALL tideline.emit('s', '{\"id\": 13, \"n\": 0}', 11, 1); CALL "
                                "tideline.advance('s', 12);") &&
                desk.catch_up());
        page.table().setFocus();
        desk.press(Qt::CTRL | Qt::Key_F);
        desk.keys("3");
        QVERIFY(settle(page));
        QCOMPARE(shown_rows(page.model()), QStringList{"3|30"});
        QCOMPARE(page.state_text() + ' ' + page.time_text() + ", " + page.summary_text(),
                 "‖ Paused as of 9, 1 of 2 rows");

        click(page, "Pause");
        QVERIFY(comes_to_be(page, "11") && settle(page));
        QCOMPARE(shown_rows(page.model()), QStringList({"3|30", "13|0"}));
        desk.press(Qt::Key_Escape);
        QVERIFY(settle(page));
        QCOMPARE(page.model().total_rows(), 3);
    }

    /// No sheet can arrive until events are processed, so each arrangement here is still under way at Stop.
    void stop_gives_up_a_sort_or_a_filter_data() {
        QTest::addColumn<QString>("statement");
        QTest::addColumn<bool>("is_live");
        QTest::newRow("query") << "SELECT * FROM s ORDER BY id" << false;
        QTest::newRow("subscription") << "SUBSCRIBE s" << true;
    }

    void stop_gives_up_a_sort_or_a_filter() {
        QFETCH(const QString, statement);
        QFETCH(const bool, is_live);
        Desk desk;
        QVERIFY(desk.run_script(kLedger + statement) && settle(desk.result()));
        const ResultPage& page = desk.result();
        const QAction* stop = desk.window().action_list()[ActionId::Stop];
        page.table().sortByColumn(1, Qt::DescendingOrder);
        QVERIFY(stop->isEnabled());
        desk.trigger(ActionId::Stop);
        QVERIFY(settle(page));
        QCOMPARE(shown_rows(page.model()), QStringList({"2|20", "3|30"}));
        QCOMPARE(page.table().horizontalHeader()->sortIndicatorSection(), -1);

        page.table().sortByColumn(1, Qt::DescendingOrder);
        QVERIFY(settle(page));
        page.table().sortByColumn(0, Qt::AscendingOrder);
        page.bar().filter->setText("2");
        desk.trigger(ActionId::Stop);
        QVERIFY(settle(page));
        QCOMPARE(shown_rows(page.model()), QStringList({"3|30", "2|20"}));
        QCOMPARE(page.table().horizontalHeader()->sortIndicatorSection(), 1);
        QCOMPARE(page.bar().filter->text(), "");
        QCOMPARE(stop->isEnabled(), is_live);
    }

    void an_envelope_shows_as_changes_over_the_true_rows() {
        Desk desk;
        QVERIFY(desk.run_script(QString(kLedger) + "SUBSCRIBE s ENVELOPE UPSERT (KEY (id)) AS OF 3;") &&
                comes_to_be(desk.result(), "9"));
        QCOMPARE(marked_rows(desk.result().model()),
                 QStringList({"8|delete|1|NULL", "8|upsert|3|30", "5|upsert|2|20"}));
        click(desk.result(), "Rows");
        QCOMPARE(shown_rows(desk.result().model()), QStringList({"2|20", "3|30"}));
    }

    void the_change_log_says_how_many_it_dropped() {
        Desk desk;
        QVERIFY(desk.run_script("CREATE TABLE t (a int); SUBSCRIBE t;") && desk.wait_for_snapshot());
        click(desk.result(), "Changes");
        QVERIFY(desk.run_script("INSERT INTO t SELECT generate_series(1, 100007);"));
        QVERIFY(wait_until(&desk.result(), &ResultPage::refreshed,
                           [&] { return desk.result().model().rowCount() > 0; }));
        QVERIFY2(desk.result().summary_text().startsWith("100,000 changes · 7 older dropped"),
                 qPrintable(desk.result().summary_text()));
    }

    void a_chart_plots_bars_by_name_and_a_line_over_time() {
        Desk desk;
        QVERIFY(desk.run_script(QString(kLedger) +
                                "SUBSCRIBE (SELECT 'no. ' || id AS name, n FROM s) AS OF 3;") &&
                comes_to_be(desk.result(), "9"));
        const auto points = [&] { return plotted_points(desk.result().chart().data()); };
        click(desk.result(), "Chart");
        QVERIFY(button_in(desk.result(), "Bar").isChecked());
        QCOMPARE(points(), "no. 2=20 no. 3=30");
        click(desk.result(), "Line");
        widget_named<QComboBox>(desk.result(), "By").setCurrentText("virtual time");
        QCOMPARE(points(), "3=10 5=30 8=50 9=50");
        QVERIFY(!desk.result().chart().grab().toImage().allGray());
    }

    void json_is_inspected_without_losing_a_digit() {
        Desk desk;
        QVERIFY(
            desk.run_script("SELECT '{\"b\": [], \"a\": [12345678901234567890.10, \"x\\\", {\"]}'::json") &&
            desk.wait_for_snapshot());
        QTest::mouseClick(desk.result().table().viewport(), Qt::LeftButton, {}, cell(desk, 0, 0));
        desk.press(Qt::Key_Space);
        QCOMPARE(desk.window().findChild<ValueDialog*>()->findChild<QPlainTextEdit*>()->toPlainText(),
                 "{\n  \"b\": [],\n  \"a\": [\n    12345678901234567890.10,\n    \"x\\\", {\"\n  ]\n}");
    }

    void exports_keep_text_as_text() {
        Desk desk;
        QVERIFY(desk.run_script("SELECT * FROM (VALUES ('=1+1', -2.50, true), (' @a|\"b\"', NULL, NULL), "
                                "('', 'NaN', false)) v (\"+s\", n, b)") &&
                desk.wait_for_snapshot());
        QCOMPARE(exported(desk, "a.csv"), "'+s,n,b\n'=1+1,-2.50,t\n\"' @a|\"\"b\"\"\",,\n\"\",NaN,f\n");
        QCOMPARE(exported(desk, "a.md"),
                 "| +s | n | b |\n| --- | --: | --- |\n| =1+1 | -2.50 | t |\n|  @a\\|\"b\" | *NULL* | *NULL* "
                 "|\n|  | NaN | f |\n");
        const QByteArray json = exported(desk, "a.json");
        QVERIFY(json.contains("-2.50"));
        QCOMPARE(QJsonDocument::fromJson(json).toJson(QJsonDocument::Compact),
                 "[{\"+s\":\"=1+1\",\"b\":true,\"n\":-2.5},{\"+s\":\" "
                 "@a|\\\"b\\\"\",\"b\":null,\"n\":null},{\"+s\":\"\",\"b\":false,\"n\":\"NaN\"}]");
    }

    void an_export_outlives_its_tab() {
        Desk desk;
        QVERIFY(desk.run_script("SELECT 1 AS a") && desk.wait_for_snapshot());
        desk.result().export_to(desk.path_of("kept.csv"));
        desk.window().findChild<ResultPane*>()->close_page(desk.result());
        QCoreApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
        QVERIFY(wait_until(desk.panels().log, &LogView::textChanged,
                           [&] { return desk.log().contains("kept.csv"); }));
        QCOMPARE(contents_of(desk.path_of("kept.csv")), "a\n1\n");
    }

    void a_cancelled_export_leaves_no_file() {
        Desk desk;
        QVERIFY(
            desk.run_script("CREATE TABLE t (a int); INSERT INTO t SELECT 1 FROM generate_series(1, 1000);"
                            "SUBSCRIBE (SELECT x.a FROM t x, t y, t z);") &&
            desk.wait_for_snapshot());
        desk.result().export_to(desk.path_of("endless.csv"));
        auto* job = desk.window().findChild<ExportJob*>();
        job->show();
        click(*job, "Cancel");
        QVERIFY(wait_until(desk.panels().log, &LogView::textChanged,
                           [&] { return desk.log().contains("cancelled"); }));
        QCOMPARE(QDir(desk.path_of("")).entryList({"endless*"}), QStringList());
    }

    void rows_of_a_table_are_edited_in_place() {
        Desk desk;
        QVERIFY(desk.run_script(
            "CREATE TABLE \"T\" (n numeric, s text, j json, b boolean);"
            "INSERT INTO \"T\" VALUES (1.0, NULL, '{}', true), (1.00, NULL, '{}', true); SUBSCRIBE \"T\";"));
        QVERIFY(desk.wait_for_snapshot() && desk.catch_up());
        ResultPage& page = desk.result();
        const auto rows = [&] {
            QStringList texts = shown_rows(page.model());
            texts.sort();
            return texts;
        };
        const auto row_of = [&](const QString& opening) {
            int row = 0;
            while (page.model().line(row).copies == 0 || page.model().index(row, 0).data() != opening) ++row;
            return row;
        };
        const auto changes = [&](const std::function<void()>& act) {
            const QStringList before = shown_rows(page.model());
            act();
            return Desk::wait_for_change(page, before);
        };
        QVERIFY(changes([&] {
            QTest::mouseClick(page.table().viewport(), Qt::LeftButton, {}, cell(desk, row_of("1.0"), 1));
            desk.press(Qt::Key_F2);
            desk.keys("it's; --\n");
        }));
        QCOMPARE(rows(), QStringList({"1.00|NULL|{}|t", "1.0|it's; --|{}|t"}));
        QVERIFY(changes([&] {
            choose_from_menu(*page.table().viewport(), cell(desk, row_of("1.00"), 3), "Set to NULL");
        }));
        QVERIFY(changes([&] {
            choose_from_menu(*page.table().viewport(), cell(desk, row_of("1.0"), 0), "Delete the row");
        }));
        QCOMPARE(rows(), QStringList{"1.00|NULL|{}|NULL"});

        desk.activate();
        QVERIFY(desk.run_script("SUBSCRIBE (SELECT n + 1 AS n, s, j, b FROM \"T\");") &&
                desk.wait_for_snapshot());
        QVERIFY(!desk.result().model().index(0, 0).flags().testFlag(Qt::ItemIsEditable));
    }
};

TIDELINE_SUITE(TableToolsTest);

}  // namespace tideline::widgets

#include "table_tools_test.moc"
