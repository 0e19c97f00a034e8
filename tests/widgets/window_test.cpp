// What is around the panels: the palette, themes, layout, the session's settings, and serving.

#include <QHeaderView>
#include <QProcess>
#include <QScrollBar>
#include <QSignalSpy>

#include "desk.h"
#include "support/suites.h"

namespace tideline::widgets {

class WindowTest : public QObject {
    Q_OBJECT

    static int lightness_of(QWidget& widget) {
        const QImage image = widget.grab().toImage();
        return image.pixelColor(image.width() - 30, image.height() - 8).lightness();
    }

private slots:
    void cleanup() { apply_theme(Scheme::Light); }

    void the_palette_runs_a_command_or_subscribes() {
        Desk desk;
        QVERIFY(desk.run_script("CREATE TABLE towns (a int); INSERT INTO towns VALUES (4);") &&
                desk.catch_up());
        desk.press(Qt::CTRL | Qt::SHIFT | Qt::Key_P);
        desk.keys("shdataf\n");
        QCoreApplication::sendPostedEvents();
        QVERIFY(desk.panels().dataflow->isVisible());

        desk.press(Qt::CTRL | Qt::Key_K);
        desk.keys("towns\n");
        const ResultPanel* results = desk.panels().results;
        QVERIFY(
            wait_until(results, &ResultPanel::states_changed, [&] { return results->live_count() == 1; }) &&
            desk.wait_for_snapshot());
        QCOMPARE(shown_rows(desk.result().model()), QStringList{"4"});
    }

    void the_dark_theme_reaches_every_panel_and_is_remembered_with_the_layout() {
        const QTemporaryDir settings;
        {
            Desk desk(settings.path());
            QVERIFY(desk.run_script(QString(kLedger) + "SUBSCRIBE s;") && desk.wait_for_snapshot());
            const QList<QWidget*> parts{desk.editor().viewport(),
                                        desk.result().table().viewport(),
                                        desk.panels().frontiers->viewport(),
                                        desk.panels().catalog,
                                        desk.panels().inspector,
                                        desk.panels().log};
            for (QWidget* part : parts) QVERIFY2(lightness_of(*part) > 200, part->metaObject()->className());
            desk.trigger(ActionId::DarkTheme);
            for (QWidget* part : parts) QVERIFY2(lightness_of(*part) < 80, part->metaObject()->className());
            desk.window().work_area().conceal(desk.panels().catalog);
            QVERIFY(desk.catch_up());
            answer_next_question("Discard");
            QVERIFY(desk.window().close());
        }
        QCOMPARE(Preferences(settings.path()).scheme(), Scheme::Dark);
        Desk desk(settings.path());
        QVERIFY(!desk.panels().catalog->isVisible());
        desk.trigger(ActionId::ResetLayout);
        QVERIFY(desk.panels().catalog->isVisible());
    }

    void it_fits_a_small_screen_and_names_every_control() {
        Desk desk;
        QVERIFY(desk.run_script(QString(kLedger) + "SUBSCRIBE s; SUBSCRIBE (TABLE s);") && desk.catch_up());
        desk.press(Qt::CTRL | Qt::Key_Backslash);
        desk.press(Qt::CTRL | Qt::Key_3);
        QCoreApplication::sendPostedEvents();
        QCOMPARE(desk.window().size(), QSize(1366, 768));
        for (const QWidget* control : desk.window().findChildren<QWidget*>()) {
            const bool takes_input = control->inherits("QLineEdit") || control->inherits("QComboBox") ||
                                     control->inherits("QTableView");
            QVERIFY2(!takes_input || !control->accessibleName().isEmpty(),
                     control->metaObject()->className());
        }
    }

    void the_toolbar_shows_and_sets_the_sessions_cluster() {
        Desk desk;
        QVERIFY(desk.run_script("CREATE CLUSTER side; SET transaction_isolation = 'serializable';") &&
                desk.catch_up());
        QCOMPARE(button_in(desk.window(), "Isolation").text(), "serializable ▾");
        auto& chip = static_cast<QToolButton&>(button_in(desk.window(), "Cluster"));
        emit chip.menu()->aboutToShow();
        chip.menu()->actions().back()->trigger();
        QVERIFY(desk.wait_for_overview([&] { return chip.text() == "side ▾"; }));
        QVERIFY(desk.run_script("SHOW cluster") && desk.wait_for_snapshot());
        QCOMPARE(shown_rows(desk.result().model()), QStringList{"side"});
    }

    void a_subscription_has_the_settings_that_are_in_force() {
        Desk desk;
        QVERIFY(desk.run_script(
                    "CREATE CLUSTER side; CREATE CLUSTER undone; CREATE TABLE t (a int); SET cluster = side;"
                    "BEGIN; SET cluster = undone; ROLLBACK; BEGIN; SET LOCAL cluster = undone; COMMIT; "
                    "SUBSCRIBE t") &&
                desk.wait_for_snapshot());
        QCOMPARE(desk.result().source().result().cluster, "side");
    }

    void running_a_script_again_replaces_its_live_tables_and_keeps_the_selection() {
        Desk desk;
        QVERIFY(desk.run_script(
            "CREATE TABLE t (a int); CREATE VIEW v AS SELECT 1 AS a FROM t; CREATE TABLE u (a int)"));
        desk.select("v");
        QVERIFY(desk.run_script("SUBSCRIBE t; SUBSCRIBE u"));
        desk.press(Qt::CTRL | Qt::Key_Backslash);
        QVERIFY(
            desk.run_script("CREATE OR REPLACE VIEW v AS SELECT 2 AS b FROM t; SUBSCRIBE t; SUBSCRIBE u") &&
            desk.catch_up());
        const ResultPanel& results = *desk.panels().results;
        QCOMPARE(results.tab_count(), 2);
        QCOMPARE(results.pane_number(*results.pages().back()), 1);
        QVERIFY2(desk.explanations().contains("v → t"), qPrintable(desk.explanations()));
    }

    void a_workspace_reopens_with_its_scripts_and_live_tables() {
        const QTemporaryDir settings;
        const QString workspace = settings.filePath("w.tideline");
        {
            Desk desk(settings.path(), workspace);
            QVERIFY(desk.run_script(
                "CREATE TABLE t (a int); INSERT INTO t VALUES (7); CREATE CLUSTER side; SUBSCRIBE t;"
                "SELECT 1; SET cluster = side; SUBSCRIBE (SELECT a + 1 FROM t)"));
            desk.press(Qt::CTRL | Qt::Key_Backslash);
            click(desk.result(), "Chart");
            QVERIFY(desk.wait_for_snapshot());
            click(desk.result(), "Bar");
            choose_from_chip(button_in(desk.result(), "Values"), "count of rows");
            choose_next_file(settings.filePath("mine.sql"));
            desk.trigger(ActionId::Save);
            QVERIFY(desk.catch_up() && desk.window().close());
        }
        Desk desk(settings.path(), workspace);
        const ResultPanel& results = *desk.panels().results;
        QVERIFY(wait_until(&results, &ResultPanel::changed, [&] { return results.tab_count() == 3; }));
        const ResultPage& chart = *results.pages().back();
        QVERIFY(settle(chart));
        QCOMPARE(desk.panels().editors->paths(), QStringList{settings.filePath("mine.sql")});
        QCOMPARE(results.pane_number(chart), 1);
        QCOMPARE(chart.source().result().cluster, "side");
        QCOMPARE(shown_rows(chart.model()), QStringList{"8"});
        QCOMPARE(chart.view(), ResultPage::View::Chart);
        QCOMPARE(chart.chart().spec().kind, ChartSpec::Kind::Bar);
        QCOMPARE(chart.chart().data().caption, "count of rows over time");
    }

    void the_status_bar_follows_the_transaction() {
        Desk desk;
        const StatusStrip& status = *desk.panels().status;
        QVERIFY(desk.run_script("BEGIN"));
        QCOMPARE(status.activity_text(), "A transaction is open");
        QVERIFY(desk.run_script("SELECT 'password=<secret>'"));  // Refused before it reaches the session.
        QCOMPARE(status.activity_text(), "A transaction is open");
        QVERIFY(desk.run_script("SELECT 1 / 0"));
        QCOMPARE(status.activity_text(), "The transaction has failed: run ROLLBACK");
        QVERIFY(desk.run_script("ROLLBACK"));
        QCOMPARE(status.activity_text(), "");
    }

    void the_catalog_marks_what_is_behind() {
        Desk desk;
        QVERIFY(
            desk.run_script("ALTER SYSTEM SET clock = 'manual'; CREATE TABLE t (a int); CREATE MATERIALIZED "
                            "VIEW m AS TABLE t;"
                            "CREATE CLUSTER side; CREATE MATERIALIZED VIEW after IN CLUSTER side AS TABLE m;"
                            "DROP CLUSTER REPLICA main.r1; CALL tideline.step('5 seconds')") &&
            desk.catch_up());
        QCOMPARE(desk.panels().catalog->model().entry(desk.wait_for_entry("after")).note, "behind");
        QCOMPARE(desk.panels().catalog->model().entry(desk.wait_for_entry("t")).note, "");
    }

    void a_reopened_workspace_answers_at_once_and_marks_what_is_loading() {
        const QTemporaryDir folder;
        const QString workspace = folder.filePath("slow.tideline");
        {
            Desk desk({}, workspace);
            QVERIFY(desk.run_script(
                "CREATE TABLE t (a bigint); INSERT INTO t VALUES (1e15);"
                "CREATE MATERIALIZED VIEW endless AS SELECT count(*) FROM t, generate_series(1, a)"));
        }
        Desk desk({}, workspace);
        const auto note_of = [&](const QString& name) {
            return desk.panels().catalog->model().entry(desk.wait_for_entry(name)).note;
        };
        const auto says = [&](const QString& text) {
            return desk.wait_for_overview([&] { return desk.panels().status->activity_text() == text; });
        };
        QVERIFY(says("Loading endless"));
        QCOMPARE(note_of("endless"), "loading");
        QCOMPARE(note_of("t"), "");
        QVERIFY(desk.run_script("TABLE t") && settle(desk.result()));
        QCOMPARE(shown_rows(desk.result().model()), QStringList{"1000000000000000"});
        QVERIFY(desk.run_script("DROP MATERIALIZED VIEW endless") && says(""));
    }

    void presenting_enlarges_every_panel_and_the_lanes_still_take_clicks() {
        Desk desk;
        QVERIFY(desk.run_script(QString(kLedger) + "CREATE TABLE t (a int); SUBSCRIBE s") && desk.catch_up());
        const Panels& panels = desk.panels();
        const auto sizes = [&] {
            return QList{panels.log->fontMetrics().height(), desk.result().table().fontMetrics().height(),
                         desk.result().table().horizontalHeader()->sizeHint().height(),
                         panels.catalog->findChild<QAbstractItemView*>()->fontMetrics().height(),
                         panels.inspector->findChild<QLabel*>()->fontMetrics().height()};
        };
        const QList<int> usual = sizes();
        desk.trigger(ActionId::Present);
        QVERIFY(std::ranges::equal(sizes(), usual, std::greater()));
        QLabel& label = *panels.inspector->findChild<QLabel*>();
        set_ink(label, Ink::Bad);
        QVERIFY(label.fontMetrics().height() > usual.back());

        const QSignalSpy selections(panels.frontiers, &FrontierView::object_selected);
        const LaneGroup& group = panels.frontiers->groups().back();
        const api::Id lane = group.objects.front()->id;
        const int y = group.lane_top(0) + kLaneHeight / 2 - panels.frontiers->verticalScrollBar()->value();
        QTest::mouseClick(panels.frontiers->viewport(), Qt::LeftButton, {}, QPoint(20, y) * 1.3);
        QCOMPARE(selections.value(0), QVariantList{QVariant::fromValue(lane)});
        desk.trigger(ActionId::Present);
        QCOMPARE(sizes(), usual);
    }

    void a_saved_workspace_is_offered_again() {
        const QTemporaryDir settings;
        const QString path = settings.filePath("a&b.tideline");
        {
            Desk desk(settings.path());
            choose_next_file(path);
            desk.trigger(ActionId::SaveWorkspace);
            QVERIFY(desk.wait_for_overview(
                [&] { return desk.window().windowTitle().startsWith("a&b.tideline"); }));
        }
        Desk desk(settings.path());
        const QSignalSpy requests(&desk.workbench().workspaces(), &WorkspaceCommands::requested);
        QMenu* recent = desk.window().action_list()[ActionId::RecentWorkspaces]->menu();
        emit recent->aboutToShow();
        recent->actions().front()->trigger();
        for (const QString& chosen : {path, settings.filePath("new")}) {
            choose_next_file(chosen);
            desk.trigger(ActionId::NewWorkspace);
        }
        QCOMPARE(requests, QList<QVariantList>({{path}, {settings.filePath("new.tideline")}}));
        QVERIFY(desk.log().contains("exists already"));
    }

    void a_switch_serves_the_workspace_to_psql() {
        const auto psql = [](const QString& sql) {
            return QProcess::execute(
                "psql", {"-Xq", "-h", qEnvironmentVariable("XDG_RUNTIME_DIR"), "-p", "6875", "-c", sql});
        };
        Desk desk;
        QVERIFY(desk.run_script("CREATE TABLE t (a int); SUBSCRIBE t;") && desk.wait_for_snapshot());
        desk.trigger(ActionId::Serve);
        QVERIFY(desk.panels().status->place_text().contains("psql -h"));
        QCOMPARE(psql("INSERT INTO t VALUES (5)"), 0);
        QVERIFY(Desk::wait_for_change(desk.result(), {}));

        Desk second;
        second.trigger(ActionId::Serve);
        QVERIFY(second.log().contains("another server is using it"));
        QVERIFY(!second.window().action_list()[ActionId::Serve]->isChecked());
        desk.trigger(ActionId::Serve);
        QVERIFY(psql("SELECT 1") != 0);
    }
};

TIDELINE_SUITE(WindowTest);

}  // namespace tideline::widgets

#include "window_test.moc"
