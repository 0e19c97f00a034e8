#include <QImage>
#include <QScrollBar>
#include <QWheelEvent>
#include <QXmlStreamReader>

#include "desk.h"
#include "support/suites.h"

namespace tideline::widgets {

class TimeTravelTest : public QObject {
    Q_OBJECT

    /// In the first lane.
    static QPoint point_at(const Desk& desk, api::Time time) {
        const FrontierView& lanes = *desk.panels().frontiers;
        const LaneGroup& group = lanes.groups().front();
        return {qRound(lanes.scale_of(group).x(time)), group.lane_top(0) + 10};
    }

    static void drag(const Desk& desk, api::Time from, api::Time to, Qt::KeyboardModifiers modifiers = {}) {
        QWidget* lanes = desk.panels().frontiers->viewport();
        QTest::mousePress(lanes, Qt::LeftButton, modifiers, point_at(desk, from));
        QTest::mouseMove(lanes, point_at(desk, to));
        QTest::mouseRelease(lanes, Qt::LeftButton, modifiers, point_at(desk, to));
    }

    static bool arrives(const ResultPage& page, const Moment& moment) {
        return wait_until(&page, &ResultPage::refreshed, [&] { return page.source().moment() == moment; }) &&
               settle(page);
    }

    static bool open_ledger(Desk& desk, const QString& rest) {
        return desk.run_script(kLedger + rest) && desk.wait_for_snapshot() && desk.catch_up();
    }

    static const api::Object& named(const Desk& desk, const std::string& name) {
        return *std::ranges::find(desk.overview().objects, name, &api::Object::name);
    }

private slots:
    void a_drag_takes_every_table_and_chart_to_one_moment_at_once() {
        Desk desk;
        QVERIFY(open_ledger(desk, "SUBSCRIBE s; SUBSCRIBE (SELECT sum(n) FROM s);"));
        ResultPage& total = desk.result();
        desk.press(Qt::CTRL | Qt::Key_Backslash);
        ResultPage& rows = *desk.panels().results->pages().front();
        QVERIFY(rows.isVisible() && total.isVisible() && settle(rows));
        click(total, "Chart");

        // Whatever is on screen between two events must be of one time.
        QStringList disagreements;
        connect(
            &rows, &ResultPage::refreshed, &desk.workbench(),
            [&] {
                if (rows.time_text() != total.time_text())
                    disagreements << rows.time_text() + ", " + total.time_text();
            },
            Qt::QueuedConnection);
        drag(desk, 3, 5);
        QVERIFY(arrives(rows, {5}) && arrives(total, {5}));
        QCOMPARE(marked_rows(rows.model()), QStringList({"1|10", "+ 2|20"}));
        QCOMPARE(rows.summary_text(), "2 rows · +1 −0 at this time");
        QCOMPARE(total.chart().data().series.at(0).points.back().y, 30.0);
        QCOMPARE(total.time_text(), "as of 5");
        QCOMPARE(desk.panels().status->activity_text(),
                 "Looking at the past: every table on source:s shows 5");
        QCOMPARE(disagreements, QStringList());

        QVERIFY(desk.run_script(
            "CALL tideline.emit('s', '{\"id\": 4, \"n\": 1}', 11, 1); CALL tideline.advance('s', 12);"));
        QCOMPARE(shown_rows(rows.model()), QStringList({"1|10", "2|20"}));
        click(rows, "Back to live");
        QVERIFY(wait_until(&rows, &ResultPage::refreshed, [&] { return rows.time_text() == "as of 11"; }));
        QCOMPARE(shown_rows(rows.model()), QStringList({"2|20", "3|30", "4|1"}));
    }

    void keys_jump_from_change_to_change() {
        Desk desk;
        QVERIFY(open_ledger(desk, "SUBSCRIBE s;"));
        desk.select("s");
        desk.press(Qt::CTRL | Qt::Key_1);
        desk.press(Qt::Key_Left);
        QVERIFY(arrives(desk.result(), {8}));
        QCOMPARE(marked_rows(desk.result().model()), QStringList({"− 1|10", "2|20", "+ 3|30"}));
        desk.press(Qt::Key_Left);
        desk.press(Qt::ALT | Qt::Key_Left);
        QVERIFY(arrives(desk.result(), {2}));
        desk.press(Qt::SHIFT | Qt::Key_Right);
        QVERIFY(arrives(desk.result(), {5, 2}));
        desk.press(Qt::Key_Right);
        desk.press(Qt::Key_Right);
        QVERIFY(wait_until(&desk.result(), &ResultPage::refreshed,
                           [&] { return !desk.result().source().moment(); }));
        QCOMPARE(desk.result().time_text(), "as of 9");
    }

    void a_range_shows_the_net_difference() {
        Desk desk;
        QVERIFY(open_ledger(desk, "SUBSCRIBE s;"));
        drag(desk, 9, 1, Qt::ShiftModifier);
        QVERIFY(arrives(desk.result(), {9, 1}));
        QCOMPARE(marked_rows(desk.result().model()), QStringList({"+ 2|20", "+ 3|30"}));
        QCOMPARE(desk.result().summary_text(), "2 rows · +2 −0 net since 1");
        click(desk.result(), "Changes");
        QCOMPARE(marked_rows(desk.result().model()),
                 QStringList({"− 8|1|10", "+ 8|3|30", "+ 5|2|20", "+ 2|1|10"}));
    }

    void a_query_and_a_hidden_tab_travel_too_but_not_another_timeline() {
        Desk desk;
        QVERIFY(open_ledger(desk, "SELECT id FROM s ORDER BY id DESC; CREATE TABLE t (a int); SUBSCRIBE t;"));
        desk.workbench().context().cursor.move_to("source:s", 6);
        QVERIFY(desk.result().state_text().endsWith("Live"));
        desk.press(Qt::CTRL | Qt::SHIFT | Qt::Key_W);
        QVERIFY(arrives(desk.result(), {6}));
        QCOMPARE(shown_rows(desk.result().model()), QStringList({"2", "1"}));
    }

    void a_time_that_cannot_be_read_shows_why_and_no_rows() {
        Desk desk;
        QVERIFY(open_ledger(desk, "SUBSCRIBE (SELECT 1 / (id - 1) FROM s);"));
        drag(desk, 5, 5);
        QVERIFY(arrives(desk.result(), {5}));
        QCOMPARE(desk.result().findChild<Callout*>()->title(), "division by zero");
        QCOMPARE(desk.result().model().rowCount(), 0);
        drag(desk, 8, 8);
        QVERIFY(arrives(desk.result(), {8}));
        QCOMPARE(shown_rows(desk.result().model()), QStringList({"0", "1"}));
    }

    void the_cursor_holds_history_while_the_clock_runs_on() {
        Desk desk;
        QVERIFY(desk.run_script(
                    "ALTER SYSTEM SET clock = 'manual'; CREATE TABLE t (a int); INSERT INTO t VALUES (1);"
                    "CALL tideline.step('1 second'); SUBSCRIBE t;") &&
                desk.catch_up());
        const api::Time since = named(desk, "t").frontiers->since;
        const api::Time held = desk.overview().timelines.front().now - 500;
        drag(desk, held, held);
        const Moment moment = *desk.workbench().context().cursor.moment("system");
        QVERIFY(desk.run_script("DELETE FROM t; CALL tideline.step('10 minutes');"));
        QVERIFY(desk.wait_for_overview([&] { return named(desk, "t").frontiers->since > since; }));
        QVERIFY(named(desk, "t").frontiers->since <= moment.baseline());
        QVERIFY(arrives(desk.result(), moment));
        QCOMPARE(shown_rows(desk.result().model()), QStringList{"1"});

        desk.select("t");
        QVERIFY2(desk.explanations().contains("It is held there by the time cursor."),
                 qPrintable(desk.explanations()));
        click(*desk.panels().inspector, "Back to live");
        QVERIFY(desk.wait_for_overview([&] { return named(desk, "t").frontiers->since > moment.time; }));
    }

    void the_bank_total_is_never_shown_wrong_data() {
        QTest::addColumn<bool>("is_split");
        QTest::newRow("whole transactions") << false;
        QTest::newRow("split, to show that this can tell") << true;
    }

    void the_bank_total_is_never_shown_wrong() {
        QFETCH(const bool, is_split);
        Desk desk;
        QVERIFY(desk.run_script(
            QString(
                "CREATE SOURCE bank FROM LOAD GENERATOR BANK (TICK INTERVAL '20ms', TRANSFERS PER TICK 3%1);"
                "SUBSCRIBE accounts;")
                .arg(is_split ? ", SPLIT TRANSACTIONS" : "")));
        QVERIFY(desk.wait_for_snapshot());
        const ResultModel& model = desk.result().model();
        QSet<std::int64_t> totals;
        int frames = 0;
        connect(&model, &ResultModel::layoutChanged, this, [&] {
            if (model.sheet()->is_loaded()) totals << column_total(model, 2);
            ++frames;
        });
        QVERIFY(wait_until(&model, &ResultModel::layoutChanged, [&] { return frames >= 20; }));

        // Half a tick apart, so that a split transfer is caught between its halves.
        QVERIFY(desk.run_script("ALTER SYSTEM SET clock = 'manual';"));
        for (int step = 0; step < 4; ++step) QVERIFY(desk.run_script("CALL tideline.step('10 ms');"));
        QVERIFY(desk.catch_up());
        const api::Time latest = desk.overview().timelines.front().now - 1;
        for (api::Time time = latest; time > latest - 100; time -= 5) {
            desk.workbench().context().cursor.move_to("system", time);
            QVERIFY(arrives(desk.result(), {time}));
        }
        QVERIFY(totals.contains(10'000));
        QCOMPARE(totals.size() > 1, is_split);
    }

    void the_toolbar_pauses_steps_and_slows_the_clock() {
        Desk desk;
        QVERIFY(desk.catch_up());
        click(desk.window(), "Pause");
        QVERIFY(desk.wait_for_overview([&] { return desk.overview().clock.frozen; }));
        const api::Time paused = desk.overview().timelines.front().now;
        click(desk.window(), "Step");
        QVERIFY(desk.wait_for_overview([&] { return desk.overview().clock.last_step.has_value(); }));
        QCOMPARE(desk.overview().timelines.front().now, paused + 100);

        QMenu* rates = static_cast<QToolButton&>(button_in(desk.window(), "Clock rate and step")).menu();
        emit rates->aboutToShow();
        const QList<QAction*> choices = rates->actions();
        (*std::ranges::find(choices, "Run at 0.25×", &QAction::text))->trigger();
        QVERIFY(desk.catch_up());
        click(desk.window(), "Resume");
        QVERIFY(desk.wait_for_overview(
            [&] { return desk.panels().status->place_text().contains("runs at 0.25×"); }));
    }

    void the_axis_zooms_about_the_pointer_pans_and_fits() {
        Desk desk;
        QVERIFY(
            open_ledger(desk, "CREATE MATERIALIZED VIEW m AS SELECT id FROM s; SELECT * FROM s AS OF 5;"));
        FrontierView& lanes = *desk.panels().frontiers;
        const QPoint five = point_at(desk, 5);
        const int unit = point_at(desk, 6).x() - five.x();
        QVERIFY2(lanes.describe(five).contains("At 5: readable, 1 update"), qPrintable(lanes.describe(five)));
        QVERIFY(lanes.describe(five).contains("Read as of 5 by SELECT * FROM s AS OF 5"));

        QWheelEvent wheel(five, five, {}, {0, 360}, Qt::NoButton, {}, Qt::NoScrollPhase, false);
        QApplication::sendEvent(lanes.viewport(), &wheel);
        QVERIFY(std::abs(point_at(desk, 5).x() - five.x()) <= 1);
        QVERIFY(point_at(desk, 6).x() - five.x() > unit * 3 / 2);
        QVERIFY(!button_in(desk.window(), "Follow").isChecked());

        const int before = point_at(desk, 5).x();
        desk.press(Qt::CTRL | Qt::Key_1);
        desk.press(Qt::CTRL | Qt::Key_Left);
        QCOMPARE(point_at(desk, 5).x(), before + 80);
        click(desk.window(), "Fit");
        QCOMPARE(point_at(desk, 5), five);

        desk.press(Qt::Key_Up);
        QCOMPARE(desk.panels().inspector->title(), "s");
        lanes.set_filter("M");
        QCOMPARE(lanes.groups().front().objects.size(), 1U);
    }

    void the_timeline_and_the_graph_export_as_pictures() {
        Desk desk;
        QVERIFY(open_ledger(desk, "CREATE MATERIALIZED VIEW \"<m>\" AS SELECT id FROM s; SUBSCRIBE s;"));
        for (const ActionId action : {ActionId::ExportFrontiers, ActionId::ExportDataflow}) {
            const QString name = desk.path_of(QString::number(static_cast<int>(action)));
            for (const QString& path : {name, name + ".png"}) {
                choose_next_file(path);
                desk.trigger(action);
            }
            QStringList texts;
            QXmlStreamReader svg(contents_of(name + ".svg"));
            while (!svg.atEnd())
                texts << (svg.readNext() == QXmlStreamReader::Characters ? svg.text().toString() : "");
            QVERIFY2(!svg.hasError() && texts.contains("<m>"), qPrintable(desk.log()));
            QVERIFY(!QImage(name + ".png").allGray());
        }
    }
};

TIDELINE_SUITE(TimeTravelTest);

}  // namespace tideline::widgets

#include "time_travel_test.moc"
