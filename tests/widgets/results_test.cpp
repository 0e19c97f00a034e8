#include <QApplication>
#include <QClipboard>
#include <QHeaderView>
#include <QScrollBar>

#include "desk.h"
#include "support/suites.h"

namespace tideline::widgets {

class ResultsTest : public QObject {
    Q_OBJECT

    static QStringList gutter(const ResultModel& model) {
        QStringList marks;
        for (int row = 0; row < model.rowCount(); ++row)
            marks << model.headerData(row, Qt::Vertical).toString();
        return marks;
    }

    static void click_header(const ResultPage& page, int column) {
        const QHeaderView* header = page.table().horizontalHeader();
        QTest::mouseClick(header->viewport(), Qt::LeftButton, {},
                          {header->sectionViewportPosition(column) + 20, 10});
        QVERIFY(settle(page));
    }

    static bool wait_for_total(const ResultPage& page, std::int64_t rows) {
        return wait_until(&page, &ResultPage::refreshed, [&] { return page.model().total_rows() == rows; });
    }

    static bool wait_for_end(const ResultPage& page) {
        return wait_until(&page.statement(), &Statement::state_changed,
                          [&] { return page.statement().finished(); });
    }

private slots:
    void shows_sorts_and_copies_a_query() {
        Desk desk;
        QVERIFY(desk.run_script(
            "SELECT * FROM (VALUES (10, ''), (9, NULL), (100, 'a'), (100, 'a')) v (n, s) ORDER BY s"));
        QVERIFY(desk.wait_for_snapshot());
        const ResultModel& model = desk.result().model();
        const QStringList as_given{"10|", "100|a", "100|a", "9|NULL"};
        QCOMPARE(shown_rows(model), as_given);
        QVERIFY(model.index(3, 1).data(ResultModel::kValueRole).isNull());
        QVERIFY(model.index(0, 0).data(Qt::TextAlignmentRole).toInt() & Qt::AlignRight);
        QVERIFY(desk.result().summary_text().startsWith("4 rows"));

        desk.result().table().setFocus();
        desk.result().table().selectRow(0);
        click_header(desk.result(), 0);
        QCOMPARE(shown_rows(model), QStringList({"9|NULL", "10|", "100|a", "100|a"}));
        click_header(desk.result(), 0);
        click_header(desk.result(), 0);
        QCOMPARE(shown_rows(model), as_given);

        desk.press(Qt::CTRL | Qt::Key_A);
        desk.press(Qt::CTRL | Qt::Key_C);
        QCOMPARE(QApplication::clipboard()->text(), "10\t\n100\ta\n100\ta\n9\t");
    }

    void flashes_a_change_and_then_lets_the_old_row_go() {
        Desk desk;
        QVERIFY(desk.run_script("CREATE TABLE t (a int); INSERT INTO t VALUES (1), (2); SUBSCRIBE t;"));
        QVERIFY(desk.wait_for_snapshot());
        const ResultPage& page = desk.result();
        QCOMPARE(gutter(page.model()), QStringList({"", ""}));

        QStringList flashed;
        connect(
            &page.model(), &ResultModel::layoutChanged, this, [&] { flashed = gutter(page.model()); },
            Qt::SingleShotConnection);
        QVERIFY(desk.run_script("UPDATE t SET a = 3 WHERE a = 1;"));
        QVERIFY(Desk::wait_for_change(page, {"1", "2"}));
        QCOMPARE(flashed, QStringList({"−", "", "+"}));
        QVERIFY(page.summary_text().startsWith("2 rows · +1 −1 at "));
        QVERIFY(page.time_text().startsWith("as of "));

        QVERIFY(wait_until(&page, &ResultPage::refreshed, [&] { return page.model().rowCount() == 2; }));
        QCOMPARE(gutter(page.model()), QStringList({"", ""}));
    }

    void never_shows_part_of_a_transaction() {
        Desk desk;
        QVERIFY(
            desk.run_script("CREATE TABLE a (id int, balance int); CREATE TABLE b (id int, balance int);\n"
                            "INSERT INTO a SELECT i, 100 FROM generate_series(1, 3000) i;\n"
                            "INSERT INTO b SELECT -id, 0 FROM a;\n"
                            "SUBSCRIBE (SELECT * FROM a UNION ALL SELECT * FROM b);"));
        QVERIFY(desk.wait_for_snapshot());
        const ResultModel& model = desk.result().model();
        QSet<std::int64_t> totals;
        connect(&model, &ResultModel::layoutChanged, this, [&] { totals << column_total(model, 1); });

        const QString transfer =
            "BEGIN; UPDATE a SET balance = balance - 1; UPDATE b SET balance = balance + 1; COMMIT;\n";
        QVERIFY(desk.run_script(transfer.repeated(5) + "INSERT INTO b VALUES (0, 0);"));
        QVERIFY(wait_for_total(desk.result(), 6001));
        QCOMPARE(shown_rows(model).constLast(), "3000|95");
        QCOMPARE(totals.values(), QList<std::int64_t>{300'000});
    }

    void a_line_appended_to_a_file_changes_a_join() {
        Desk desk;
        const QString towns = desk.append_to_file("towns.csv", "code,name\nA,Alder\nB,Birch\n");
        const QString trips = desk.append_to_file("trips.csv", "origin,seats\nA,5\n");
        QVERIFY(desk.run_script(
            QString("CREATE SOURCE towns FROM FILE '%1' FORMAT CSV WITH HEADER;\n"
                    "CREATE SOURCE trips FROM FILE '%2' WITH (tail = true) FORMAT CSV WITH HEADER;\n"
                    "SUBSCRIBE (SELECT name, seats FROM trips JOIN towns ON code = origin);")
                .arg(towns, trips)));
        QVERIFY2(desk.wait_for_snapshot(), qPrintable(desk.log()));
        QCOMPARE(shown_rows(desk.result().model()), QStringList{"Alder|5"});

        desk.append_to_file("trips.csv", "B,7\n");
        QVERIFY(Desk::wait_for_change(desk.result(), {"Alder|5"}));
        QCOMPARE(shown_rows(desk.result().model()), QStringList({"Alder|5", "Birch|7"}));
    }

    void selection_and_scroll_stay_with_their_rows() {
        Desk desk;
        QVERIFY(desk.run_script(
            "CREATE TABLE t (a int); INSERT INTO t SELECT generate_series(1, 100000); SUBSCRIBE t;"));
        QVERIFY(desk.wait_for_snapshot());
        ResultTable& table = desk.result().table();
        click_header(desk.result(), 0);
        click_header(desk.result(), 0);
        table.selectRow(502);
        table.verticalScrollBar()->setValue(500);
        QCOMPARE(table.indexAt({5, 5}).data().toString(), "99500");

        QVERIFY(desk.run_script("INSERT INTO t SELECT generate_series(100001, 101000);"));
        QVERIFY(wait_for_total(desk.result(), 101'000));
        QCOMPARE(table.indexAt({5, 5}).data().toString(), "99500");
        QCOMPARE(table.selectionModel()->selectedIndexes().value(0).data().toString(), "99498");

        table.selectAll();
        QVERIFY(desk.run_script("INSERT INTO t VALUES (0);"));
        QVERIFY(wait_for_total(desk.result(), 101'001));
        QCOMPARE(table.selectionModel()->selection().value(0).height(), 101'001);
    }

    void a_row_with_a_billion_copies_takes_one_line() {
        Desk desk;
        QVERIFY(
            desk.run_script("CREATE TABLE t (a int); INSERT INTO t SELECT 1 FROM generate_series(1, 1000);\n"
                            "SUBSCRIBE (SELECT x.a FROM t x, t y, t z);"));
        QVERIFY(desk.wait_for_snapshot());
        QCOMPARE(gutter(desk.result().model()), QStringList{"×1,000,000,000"});
        QCOMPARE(desk.result().summary_text(), "1,000,000,000 rows");
        desk.result().table().copy(true);
        QCOMPARE(QApplication::clipboard()->text(), "copies\ta\n1000000000\t1");
    }

    void a_repeated_row_is_copied_each_time() {
        Desk desk;
        QVERIFY(
            desk.run_script("CREATE TABLE t (a int); INSERT INTO t VALUES (7), (7), (7), (8); SUBSCRIBE t") &&
            desk.wait_for_snapshot());
        desk.result().table().copy(false);
        QCOMPARE(QApplication::clipboard()->text(), "7\n7\n7\n8");
    }

    void without_a_snapshot_the_first_change_is_still_a_change() {
        Desk desk;
        QVERIFY(desk.run_script(
            "CREATE TABLE t (a int); INSERT INTO t VALUES (1); SUBSCRIBE t WITH (SNAPSHOT = false);"));
        QVERIFY(desk.wait_for_snapshot());
        QVERIFY(desk.run_script("INSERT INTO t VALUES (2);"));
        QVERIFY(Desk::wait_for_change(desk.result(), {}));
        QVERIFY(desk.result().summary_text().startsWith("1 change · +1 −0"));
    }

    void tells_live_from_failed_stopped_and_ended() {
        Desk desk;

        QVERIFY(desk.run_script("CREATE TABLE t (a int); SUBSCRIBE (SELECT 1 / a FROM t);"));
        QVERIFY(desk.wait_for_snapshot());
        QVERIFY(desk.result().state_text().endsWith("Live"));
        QVERIFY(desk.run_script("INSERT INTO t VALUES (0);") && wait_for_end(desk.result()));
        QVERIFY(desk.result().state_text().endsWith("Failed"));
        QCOMPARE(desk.result().findChild<Callout*>()->title(), "division by zero");

        QVERIFY(desk.run_script("TAIL t;") && desk.wait_for_snapshot());
        desk.press(Qt::CTRL | Qt::Key_Period);
        QVERIFY(desk.result().state_text().endsWith("Stopped"));

        QVERIFY(desk.run_script("SUBSCRIBE (SELECT 1);") && desk.wait_for_snapshot() &&
                wait_for_end(desk.result()));
        QVERIFY(desk.result().state_text().endsWith("Ended"));
    }

    void a_subscription_has_the_editors_settings() {
        Desk desk;
        QVERIFY(desk.run_script("CREATE TABLE t (a int); SET statement_timeout = '300ms'; SUBSCRIBE t;"));
        QVERIFY(wait_for_end(desk.result()));
        QCOMPARE(desk.result().statement().failure().sqlstate, "57014");
    }
};

TIDELINE_SUITE(ResultsTest);

}  // namespace tideline::widgets

#include "results_test.moc"
