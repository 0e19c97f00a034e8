// Dashboards: one time for all tiles, the grid, pictures, and travelling with the workspace.

#include <QApplication>
#include <QClipboard>
#include <QComboBox>
#include <QMimeData>
#include <QToolButton>

#include "dashboard/big_number.h"
#include "dashboard/tile_dialog.h"
#include "desk.h"
#include "support/suites.h"

namespace tideline::widgets {

class DashboardTest : public QObject {
    Q_OBJECT

    using enum Tile::Kind;

    static TileGrid& grid(const Desk& desk) { return desk.panels().dashboards->grid(); }
    static TileView& tile(const Desk& desk, int index) { return *grid(desk).views().at(index); }

    /// What a tile shows, as text.
    static QString shown(const TileView& view) {
        if (!view.message().isEmpty()) return view.message();
        for (const QWidget* part : view.findChildren<QWidget*>()) {
            if (!part->isVisible()) continue;
            if (const auto* number = qobject_cast<const BigNumber*>(part)) return number->text();
            if (const auto* chart = qobject_cast<const ChartCanvas*>(part))
                return plotted_points(chart->data());
            if (const auto* table = qobject_cast<const ResultTable*>(part))
                return shown_rows(table->result_model()).join(' ');
        }
        return {};
    }

    static bool shows_frame(const Desk& desk, const std::function<bool()>& done) {
        return wait_until(&grid(desk).pacer(), &TilePacer::frame_shown, done);
    }

    static bool shows_time(const Desk& desk, api::Time time) {
        return shows_frame(desk, [&] {
            return !grid(desk).views().empty() &&
                   std::ranges::all_of(grid(desk).views(),
                                       [&](const TileView* view) { return view->shown_time() == time; });
        });
    }

    static void add(Desk& desk, const std::vector<Tile>& tiles) {
        desk.trigger(ActionId::DashboardLayout);
        for (const Tile& each : tiles) desk.panels().dashboards->add_tile(each);
    }

    /// A number, a bar chart and a table, all of the ledger.
    static bool open_ledger(Desk& desk) {
        if (!desk.run_script(QString(kLedger) + "CREATE VIEW v AS SELECT 'no. ' || id AS name, n FROM s"))
            return false;
        add(desk, {{Number, "Total", "SELECT sum(n) FROM v"},
                   {Chart, "Each <b>", "TABLE v"},
                   {Table, "Rows", "TABLE v"}});
        return shows_time(desk, 9) && desk.catch_up();
    }

    static void drag(QWidget& part, const QPoint& by) {
        const QPoint start = part.mapToGlobal(QPoint(5, 5));
        for (const auto type : {QEvent::MouseButtonPress, QEvent::MouseMove, QEvent::MouseButtonRelease}) {
            const QPoint point = type == QEvent::MouseButtonPress ? start : start + by;
            QMouseEvent event(type, part.mapFromGlobal(point), point, Qt::LeftButton, Qt::LeftButton, {});
            QApplication::sendEvent(&part, &event);
        }
    }

    static bool click_mark(Desk& desk, int index, std::size_t point) {
        const ChartCanvas& chart = *tile(desk, index).findChild<ChartCanvas*>();
        const int tabs = desk.panels().results->tab_count();
        QTest::mouseClick(chart.viewport(), Qt::LeftButton, {}, chart.position_of(0, point));
        return wait_until(desk.panels().results, &ResultPanel::changed,
                          [&] { return desk.panels().results->tab_count() > tabs; }) &&
               desk.wait_for_snapshot();
    }

    static QRect place_of(Desk& desk, const QWidget& part) {
        return {part.mapTo(&desk.window(), QPoint()), part.size()};
    }

private slots:
    /// Money only moves between accounts, so any two tiles at different times would show more or less than
    /// there is.
    void every_frame_of_a_bank_adds_up() {
        Desk desk;
        QVERIFY(desk.run_script(
                    "CREATE SOURCE bank FROM LOAD GENERATOR BANK (TICK INTERVAL '5ms'); CREATE CLUSTER side;"
                    "CREATE MATERIALIZED VIEW thirds IN CLUSTER side AS SELECT id, balance FROM accounts "
                    "WHERE id % 3 = 2") &&
                desk.catch_up());
        add(desk, {{Number, "First", "SELECT sum(balance) FROM accounts WHERE id % 3 = 0"},
                   {Table, "Second", "SELECT id, balance FROM accounts WHERE id % 3 = 1"},
                   {Chart, "Third", "SELECT 'all' AS part, balance FROM thirds"},
                   {Number, "All", "SELECT sum(balance) FROM accounts"}});
        const auto amount = [&](int index) {
            return shown(tile(desk, index)).section('=', -1).remove(',').toLongLong();
        };
        QStringList faults;
        QSet<qint64> firsts;
        api::Time earlier = 0;
        const auto check_frame = [&] {
            if (!std::ranges::all_of(grid(desk).views(),
                                     [](const TileView* view) { return view->shown_time().has_value(); }))
                return false;
            const qint64 third =
                qRound64(tile(desk, 2).findChild<ChartCanvas*>()->data().series.at(0).points.at(0).y);
            const qint64 sum =
                amount(0) + column_total(tile(desk, 1).findChild<ResultTable*>()->result_model(), 1) + third;
            if (sum != amount(3)) faults << QString("%1 of %2").arg(sum).arg(amount(3));
            for (const TileView* view : grid(desk).views()) {
                if (view->shown_time() != tile(desk, 0).shown_time())
                    faults << view->tile().title + " shows another time";
            }
            firsts << amount(0);
            return true;
        };
        QVERIFY(shows_frame(desk, [&] {
            if (check_frame() && firsts.size() == 10) earlier = *tile(desk, 0).shown_time();
            return firsts.size() == 20;
        }));
        desk.workbench().context().cursor.move_to("system", earlier);
        QVERIFY(shows_frame(desk, [&] { return check_frame() && tile(desk, 0).shown_time() == earlier; }));
        QCOMPARE(faults, QStringList());
        QVERIFY(desk.panels().status->activity_text().startsWith("Looking at the past: every tile shows"));
    }

    void tiles_wait_for_the_slowest_source_of_their_timeline() {
        Desk desk;
        QVERIFY(desk.run_script(R"(CREATE TIMELINE l;
            CREATE SOURCE a (n int) FROM MANUAL WITH (timeline = 'l'); CREATE SOURCE b (n int) FROM MANUAL WITH (timeline = 'l');
            CALL tideline.advance('a', 3); CALL tideline.advance('b', 3))") &&
                desk.catch_up());
        add(desk, {{Number, "A", "SELECT count(*) FROM a"}, {Number, "B", "SELECT count(*) FROM b"}});
        QVERIFY(shows_time(desk, 2));
        QVERIFY(desk.run_script(
            R"(CALL tideline.emit('a', '{"n": 1}', 4, 1); CALL tideline.emit('a', '{"n": 2}', 7, 1);
            CALL tideline.advance('a', 9); CALL tideline.advance('b', 6))"));
        QVERIFY(shows_time(desk, 5));
        QCOMPARE(shown(tile(desk, 0)), "1");
        QCOMPARE(desk.panels().status->activity_text(), "Every tile shows 5");
    }

    void a_tile_that_falls_behind_the_clock_shows_no_rows_and_holds_up_nobody() {
        Desk desk;
        QVERIFY(
            desk.run_script("ALTER SYSTEM SET clock = 'manual'; CREATE TABLE t (a int); CREATE CLUSTER side;"
                            "CREATE MATERIALIZED VIEW m IN CLUSTER side AS TABLE t") &&
            desk.catch_up());
        add(desk, {{Number, "Table", "SELECT count(*) FROM t"}, {Number, "View", "SELECT count(*) FROM m"}});
        QVERIFY(shows_frame(desk, [&] { return tile(desk, 0).shown_time() && tile(desk, 1).shown_time(); }));
        QVERIFY(desk.run_script(
            "DROP CLUSTER REPLICA side.r1; INSERT INTO t VALUES (1); CALL tideline.step('10 seconds')"));
        QVERIFY(shows_frame(desk, [&] { return shown(tile(desk, 0)) == "1"; }));
        QVERIFY2(shown(tile(desk, 1)).startsWith("It has fallen behind"), qPrintable(shown(tile(desk, 1))));
    }

    void tiles_follow_the_cursor_and_outlast_their_view() {
        Desk desk;
        QVERIFY(open_ledger(desk));
        desk.workbench().context().cursor.move_to("source:s", 5);
        QVERIFY(shows_time(desk, 5));
        QCOMPARE(shown(tile(desk, 0)) + ", " + shown(tile(desk, 1)), "30, no. 1=10 no. 2=20");
        desk.trigger(ActionId::BackToLive);

        QVERIFY(desk.run_script(
            "CREATE OR REPLACE VIEW v AS SELECT 'id ' || id AS label, n * 2 AS twice, id FROM s"));
        QVERIFY(shows_frame(desk, [&] {
            return tile(desk, 1).caption() == "twice by label" &&
                   shown(tile(desk, 0)).contains("does not exist");
        }));
        QCOMPARE(shown(tile(desk, 1)), "id 2=40 id 3=60");
        QVERIFY(desk.run_script("CREATE OR REPLACE VIEW v AS SELECT 'x' AS name, n FROM s"));
        QVERIFY(shows_frame(desk, [&] { return tile(desk, 0).shown_time().has_value(); }));
        QCOMPARE(shown(tile(desk, 0)), "50");
    }

    void the_plot_of_event_time_is_of_the_same_time_as_the_rest() {
        Desk desk;
        QVERIFY(desk.run_script("CREATE TABLE e (at timestamp, WATERMARK FOR at AS at - INTERVAL '1 day')") &&
                desk.catch_up());
        add(desk, {{Number, "Rows", "SELECT count(*) FROM e"}, {EventTime, "Plot", "TABLE e"}});
        const auto plotted = [&] {
            const auto* plot = tile(desk, 1).findChild<EventPlot*>();
            return plot != nullptr && plot->scene().cursor ? QString::number(plot->scene().on_time_rows)
                                                           : QString();
        };
        QVERIFY(shows_frame(desk, [&] { return plotted() == "0" && shown(tile(desk, 0)) == "0"; }));
        QStringList differences;
        connect(&grid(desk).pacer(), &TilePacer::frame_shown, &grid(desk), [&] {
            if (plotted() != shown(tile(desk, 0))) differences << plotted() + " and " + shown(tile(desk, 0));
        });
        QVERIFY(desk.run_script(QString("INSERT INTO e VALUES ('2001-01-01');").repeated(300)));
        QVERIFY(shows_frame(desk, [&] { return shown(tile(desk, 0)) == "300"; }));
        QCOMPARE(differences, QStringList());
    }

    void a_mark_leads_to_its_rows() {
        Desk desk;
        QVERIFY(open_ledger(desk));
        const ChartCanvas& chart = *tile(desk, 1).findChild<ChartCanvas*>();
        QCOMPARE(chart.describe(chart.position_of(0, 1)), "no. 3\nn: 30\nClick to see its row");
        const QRect place = place_of(desk, chart);
        QVERIFY(click_mark(desk, 1, 1));
        QCOMPARE(shown_rows(desk.result().model()), QStringList{"no. 3|30"});
        QCOMPARE(desk.result().windowTitle(), "no. 3");
        QVERIFY(desk.result().isVisible() && grid(desk).isVisible());
        QCoreApplication::processEvents();
        QCOMPARE(place_of(desk, chart), place);
        QVERIFY(!place_of(desk, desk.result()).intersects(place));

        desk.trigger(ActionId::WriteLayout);
        desk.trigger(ActionId::DashboardLayout);
        QVERIFY(desk.result().isVisible());
    }

    void a_reopened_dashboard_is_not_covered_by_the_rows_of_a_mark() {
        const QTemporaryDir folder;
        {
            Desk desk({}, folder.filePath("w.tideline"));
            QVERIFY(open_ledger(desk) && click_mark(desk, 1, 1) && desk.result().isVisible());
            QVERIFY(desk.window().close());
        }
        const Desk desk({}, folder.filePath("w.tideline"));
        QVERIFY(wait_until(desk.panels().results, &ResultPanel::changed,
                           [&] { return desk.panels().results->tab_count() == 1; }));
        QVERIFY(grid(desk).isVisible() && !desk.panels().results->isVisible());
    }

    void the_rows_of_a_mark_follow_their_column_data() {
        QTest::addColumn<QString>("columns");
        QTest::addColumn<QString>("row");
        QTest::newRow("renamed") << "'no. ' || id AS label, n" << "no. 3|30";
        QTest::newRow("moved") << "'no. 2' AS other, n, 'no. ' || id AS name" << "no. 2|30|no. 3";
    }
    void the_rows_of_a_mark_follow_their_column() {
        QFETCH(const QString, columns);
        QFETCH(const QString, row);
        Desk desk;
        QVERIFY(open_ledger(desk) && click_mark(desk, 1, 1));
        const QPointer<ResultPage> before = &desk.result();
        QVERIFY(desk.run_script("CREATE OR REPLACE VIEW v AS SELECT " + columns + " FROM s"));
        QVERIFY2(wait_until(desk.panels().results, &ResultPanel::changed,
                            [&] { return &desk.result() != before; }) &&
                     desk.wait_for_snapshot(),
                 qPrintable(desk.log()));
        QCOMPARE(shown_rows(desk.result().model()), QStringList{row});
        QCOMPARE(desk.result().windowTitle(), "no. 3");
        QCOMPARE(desk.panels().results->tab_count(), 1);
    }

    void a_new_bar_tile_has_room_for_ten_named_bars() {
        Desk desk;
        add(desk,
            {{Chart, "Ten", "SELECT 'no. ' || n AS name, 1000 + n AS n FROM generate_series(10, 19) n"}});
        QVERIFY(shows_frame(desk, [&] { return shown(tile(desk, 0)).contains("no. 10"); }));
        QCOMPARE(tile(desk, 0).caption(), "n by name");
        for (int height = 700; height < 800; height += 12) {
            desk.window().resize(1366, height);
            QCoreApplication::processEvents();
            QVERIFY(tile(desk, 0).picture().save(desk.path_of("ten.svg")).isEmpty());
            const QByteArray svg = contents_of(desk.path_of("ten.svg"));
            QCOMPARE(svg.count(">no. 1"), 10);
            QCOMPARE(svg.count(">1,01"), 10);
        }
    }

    void tiles_and_tabs_keep_their_search_path_and_time_zone() {
        const QTemporaryDir folder;
        const QString row = "2001-01-02|2001-01-02 08:30:00+09";
        {
            Desk desk({}, folder.filePath("w.tideline"));
            QVERIFY(
                desk.run_script(
                    R"(CREATE SCHEMA east; CREATE TABLE t (at timestamptz); CREATE TABLE east.t (at timestamptz);
                INSERT INTO east.t VALUES ('2001-01-01 23:30+00'); SET search_path = east; SET TIME ZONE 'Asia/Tokyo';
                SELECT at::date::text AS day, at FROM t; RESET ALL)") &&
                desk.wait_for_snapshot() && desk.catch_up());
            desk.trigger(ActionId::AddToDashboard);
            QVERIFY(shows_frame(desk, [&] { return tile(desk, 0).shown_time().has_value(); }));
            QCOMPARE(shown(tile(desk, 0)), row);

            desk.trigger(ActionId::Verify);
            QVERIFY2(desk.wait_for_overview([&] { return desk.explanations().contains("No difference"); }),
                     qPrintable(desk.explanations()));
            desk.trigger(ActionId::DashboardLayout);
            QVERIFY(desk.window().close());
        }
        const Desk desk({}, folder.filePath("w.tideline"));
        QVERIFY(shows_frame(desk, [&] { return !grid(desk).views().empty() && tile(desk, 0).shown_time(); }));
        QCOMPARE(shown(tile(desk, 0)), row);
        QVERIFY(wait_until(desk.panels().results, &ResultPanel::changed,
                           [&] { return desk.panels().results->tab_count() == 1; }));
        desk.panels().results->bring_forward(desk.result());
        QVERIFY(desk.wait_for_snapshot());
        QCOMPARE(shown_rows(desk.result().model()), QStringList{row});
    }

    void a_file_that_was_opened_before_the_workspace_was_saved_travels_with_it() {
        const QTemporaryDir original;
        const QTemporaryDir elsewhere;
        {
            Desk desk;
            QVERIFY(QFile::copy(desk.append_to_file("towns.csv", "name\nAlder\n"),
                                original.filePath("towns.csv")));
            desk.panels().editors->open(original.filePath("towns.csv"));
            QVERIFY(desk.run(Qt::Key_F5) && desk.wait_for_snapshot());
            choose_next_file(original.filePath("w.tideline"));
            desk.trigger(ActionId::SaveWorkspace);
            QVERIFY(desk.wait_for_overview([&] { return !desk.overview().workspace.empty(); }));
            QVERIFY2(desk.editor().text().contains("FROM FILE 'towns.csv'"),
                     qPrintable(desk.editor().text()));
            desk.activate();
            QVERIFY(desk.run(Qt::Key_F5) && desk.log().contains("is unchanged") && desk.window().close());
        }
        QVERIFY(QDir().rename(original.path(), elsewhere.filePath("moved")));
        QFile towns(elsewhere.filePath("moved/towns.csv"));
        QVERIFY(towns.open(QFile::Append) && towns.write("Birch\n") > 0 && towns.flush());
        Desk desk({}, elsewhere.filePath("moved/w.tideline"));
        QVERIFY(wait_until(desk.panels().results, &ResultPanel::changed,
                           [&] { return desk.panels().results->tab_count() == 1; }));
        QVERIFY(desk.run_script("SELECT count(*) FROM towns") && desk.wait_for_snapshot());
        QCOMPARE(shown_rows(desk.result().model()), QStringList{"2"});
    }

    void idle_progress_is_held_back_but_never_lost_or_reordered() {
        QStringList passed;
        IdleProgress idle([&](const api::Event& event) {
            const auto* progress = std::get_if<api::Progress>(&event);
            passed << (progress != nullptr ? QString::number(progress->upper) : "other");
        });
        const IdleProgress::Sender send = idle.sender();
        idle.rest();
        for (const api::Event& event :
             {api::Event(api::Progress{1}), {api::Notice{}}, {api::Progress{2}}, {api::Progress{3}}})
            send(event);
        QCOMPARE(passed.first(2), QStringList({"1", "other"}));
        QTRY_COMPARE_WITH_TIMEOUT(passed.back(), "3", 60'000);
    }

    void tiles_are_dragged_and_resized_and_never_overlap() {
        Desk desk;
        QVERIFY(open_ledger(desk));
        const QPoint cell(grid(desk).viewport()->width() / 12, grid(desk).viewport()->height() / 12);
        const auto cells = [&] {
            return QList{tile(desk, 0).tile().cells, tile(desk, 1).tile().cells, tile(desk, 2).tile().cells};
        };
        QCOMPARE(cells(), (QList<QRect>{{0, 0, 3, 2}, {3, 0, 6, 5}, {0, 5, 6, 5}}));
        drag(tile(desk, 0).heading(), {9 * cell.x(), 0});
        drag(*tile(desk, 2).findChild<QWidget*>("corner"), {40 * cell.x(), -cell.y()});
        QCOMPARE(cells(), (QList<QRect>{{9, 0, 3, 2}, {3, 0, 6, 5}, {0, 5, 12, 4}}));
        drag(tile(desk, 2).heading(), {0, -5 * cell.y()});
        QCOMPARE(cells(), (QList<QRect>{{9, 4, 3, 2}, {3, 4, 6, 5}, {0, 0, 12, 4}}));
        tile(desk, 1).setFocus();
        desk.press(Qt::Key_Left);
        desk.press(Qt::SHIFT | Qt::Key_Down);
        QCOMPARE(tile(desk, 1).tile().cells, QRect(2, 4, 6, 6));
    }

    void the_dialog_previews_a_tile_and_a_result_becomes_one() {
        Desk desk;
        QVERIFY(desk.run_script(QString(kLedger) + "SUBSCRIBE (SELECT count(*) FROM s)") &&
                desk.wait_for_snapshot());
        desk.press(Qt::CTRL | Qt::SHIFT | Qt::Key_D);
        desk.trigger(ActionId::NewTile);
        auto& dialog = *desk.window().findChild<TileDialog*>();
        QVERIFY(!button_in(dialog, "Add").isEnabled());
        dialog.findChild<SqlEditor*>()->setText("s");
        click(dialog, "Chart");
        QVERIFY(wait_until(&dialog.pacer(), &TilePacer::frame_shown,
                           [&] { return dialog.preview().shown_time().has_value(); }));
        QCOMPARE(shown(dialog.preview()), "2=20 3=30");
        click(dialog, "Add");
        QVERIFY(shows_time(desk, 9));
        QCOMPARE(tile(desk, 0).tile().title + ": " + shown(tile(desk, 0)), "count of s: 2");
        QCOMPARE(tile(desk, 1).tile().title + ": " + shown(tile(desk, 1)), "s: 2=20 3=30");
    }

    void a_dashboard_is_saved_and_copied_as_a_picture() {
        Desk desk;
        QVERIFY(open_ledger(desk));
        for (const char* name : {"d.png", "d.svg", "d.pdf"}) {
            choose_next_file(desk.path_of(name));
            desk.trigger(ActionId::ExportDashboard);
        }
        QVERIFY(!QImage(desk.path_of("d.png")).allGray());
        const QByteArray svg = contents_of(desk.path_of("d.svg"));
        QVERIFY(svg.contains("Each &lt;b&gt;") && svg.contains(">no. 3<") && svg.contains(">50<"));
        QVERIFY(contents_of(desk.path_of("d.pdf")).startsWith("%PDF"));
        choose_from_chip(tile(desk, 1).menu_chip(), "Copy as a picture");
        const QMimeData& copied = *QApplication::clipboard()->mimeData();
        QVERIFY(copied.hasImage() && copied.data("image/svg+xml").contains(">no. 2<") &&
                copied.data("application/pdf").startsWith("%PDF"));
    }

    void a_copy_of_the_folder_shows_the_same_and_locates_a_missing_file() {
        const QTemporaryDir original;
        const QTemporaryDir copy;
        std::vector<Tile> tiles;
        {
            Desk desk({}, original.filePath("w.tideline"));
            QVERIFY(QFile::copy(desk.append_to_file("towns.csv", "name,size\nAlder,3\n"),
                                original.filePath("towns.csv")) &&
                    desk.catch_up());
            desk.panels().editors->open(original.filePath("towns.csv"));
            QVERIFY(desk.run(Qt::Key_F5) && desk.wait_for_snapshot());
            add(desk, {{.kind = Chart, .title = "Sizes", .query = "TABLE towns", .cells = {2, 0, 7, 6}}});
            QVERIFY(shows_frame(desk, [&] { return tile(desk, 0).shown_time().has_value(); }));
            tiles = grid(desk).tiles();
            QVERIFY(desk.window().close());
        }
        QVERIFY(QFile::copy(original.filePath("w.tideline"), copy.filePath("w.tideline")));
        Desk desk({}, copy.filePath("w.tideline"));
        QVERIFY(shows_frame(desk, [&] { return !grid(desk).views().empty() && tile(desk, 0).shown_time(); }));
        QVERIFY(grid(desk).tiles() == tiles);
        QCOMPARE(shown(tile(desk, 0)), "Alder=3");
        QVERIFY(desk.editor().text().contains("FROM FILE 'towns.csv'"));

        click(*desk.panels().banner, "Trust and start");
        const auto chips = desk.panels().banner->findChildren<QToolButton*>();
        const QToolButton* offer = *std::ranges::find(chips, "Locate…", &QToolButton::text);
        QVERIFY(desk.wait_for_overview([&] { return offer->isVisible(); }));
        QVERIFY(QFile::copy(desk.append_to_file("t.csv", "name,size\nAlder,3\nBirch,5\n"),
                            copy.filePath("moved.csv")));
        choose_next_file(copy.filePath("moved.csv"));
        click(*desk.panels().banner, "Locate…");
        QVERIFY(shows_frame(desk, [&] { return shown(tile(desk, 0)).contains("Birch=5"); }));
        QVERIFY(desk.editor().text().contains("FROM FILE 'moved.csv'"));
    }

    void files_that_moved_together_are_located_together_and_their_rows_are_kept_meanwhile() {
        Desk desk;
        const QTemporaryDir elsewhere;
        QString script;
        for (const QString name : {"a", "b"})
            script += QString("CREATE SOURCE %1 FROM FILE '%2' FORMAT CSV WITH HEADER;")
                          .arg(name, desk.append_to_file(name + ".csv", "n\n1\n"));
        QVERIFY(desk.run_script(script + "SUBSCRIBE (SELECT count(*) FROM a, b)") &&
                desk.wait_for_snapshot() && desk.catch_up());
        for (const QString name : {"a.csv", "b.csv"})
            QVERIFY(QFile::rename(desk.path_of(name), elsewhere.filePath(name)));

        desk.select("a");
        click(*desk.panels().replay, "Start again");
        QVERIFY2(desk.log().contains("a cannot start again"), qPrintable(desk.log()));

        const auto chips = desk.panels().banner->findChildren<QToolButton*>();
        const QToolButton* offer = *std::ranges::find(chips, "Locate…", &QToolButton::text);
        QVERIFY(desk.wait_for_overview([&] { return offer->isVisible(); }));
        choose_next_file(elsewhere.filePath("a.csv"));
        click(*desk.panels().banner, "Locate…");
        QVERIFY(desk.wait_for_overview([&] { return !offer->isVisible(); }));
        QVERIFY(desk.editor().text().contains(elsewhere.filePath("b.csv")));
    }

    void any_saved_grid_comes_out_in_order() {
        const QJsonObject wild{{"x", 99}, {"y", -4}, {"width", 1e9}, {"height", "tall"}, {"kind", 7}};
        const std::vector<Dashboard> read =
            dashboards_from_json({QJsonObject{{"tiles", QJsonArray{wild, wild, 3}}}, "no dashboard"});
        QList<QRect> cells;
        for (const Tile& each : read.at(0).tiles) cells << each.cells;
        QCOMPARE(cells, (QList<QRect>{{0, 0, 12, 2}, {0, 2, 12, 2}, {0, 4, 2, 2}}));
    }
};

TIDELINE_SUITE(DashboardTest);

}  // namespace tideline::widgets

#include "dashboard_test.moc"
