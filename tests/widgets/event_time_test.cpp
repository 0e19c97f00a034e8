// Watermarks, late rows, windows and replays, as the window shows them.
#include <QMenu>
#include <QProgressBar>

#include "desk.h"
#include "editor/completion.h"
#include "frontiers/lane_text.h"
#include "inspector/event_time_explanations.h"
#include "support/suites.h"
#include "theme/wording.h"

namespace tideline::widgets {

class EventTimeTest : public QObject {
    Q_OBJECT

    /// The first minute closes with two clicks, and then a third comes late for it.
    static constexpr const char* kClicks = R"(
CREATE TABLE clicks (at timestamp, WATERMARK FOR at AS at - INTERVAL '10 seconds') WITH (RETAIN HISTORY FOR '1 hour');
CREATE MATERIALIZED VIEW running AS SELECT window_start, count(*) FROM TUMBLE(clicks, at, INTERVAL '1 minute') GROUP BY 1;
CREATE MATERIALIZED VIEW closing AS
  SELECT window_end, count(*) FROM TUMBLE(clicks, at, INTERVAL '1 minute') GROUP BY 1 EMIT ON WINDOW CLOSE;
ALTER SYSTEM SET clock = 'manual';
INSERT INTO clicks VALUES ('2001-01-01 09:00:05'), ('2001-01-01 09:00:50');
CALL tideline.step('1 second');
INSERT INTO clicks VALUES ('2001-01-01 09:01:30');
CALL tideline.step('1 second');
INSERT INTO clicks VALUES ('2001-01-01 09:00:59');
CALL tideline.step('1 second');
)";

    static bool plots(const Desk& desk, const std::function<bool(const EventScene&)>& has_come) {
        const EventTimePanel& panel = *desk.panels().events;
        return wait_until(&panel, &EventTimePanel::plotted,
                          [&] { return has_come(panel.plot().scene()) && !panel.behind(); });
    }

    /// Such as "09:00 closed 2+1", with the rows on time and late.
    static QStringList bands_of(const EventScene& scene) {
        QStringList bands;
        for (const EventScene::Band& band : scene.bands) {
            bands << format_date_time(band.start).section(' ', 1) + (band.closed_at ? " closed" : " open") +
                         (band.rows ? QString(" %1+%2").arg(band.rows->first).arg(band.rows->second) : "");
        }
        return bands;
    }

    static QStringList lanes_of(const Desk& desk) {
        QStringList names;
        for (const LaneGroup& group : desk.panels().frontiers->groups()) {
            for (const api::Object* object : group.objects) names << display_name(*object);
        }
        return names;
    }

    static const api::Object& named(const Desk& desk, const std::string& name) {
        return *std::ranges::find(desk.overview().objects, name, &api::Object::name);
    }

    static void choose_pace(const Desk& desk, const QString& pace) {
        QMenu* menu = widget_named<QToolButton>(*desk.panels().replay, "Pace").menu();
        emit menu->aboutToShow();
        const QList<QAction*> actions = menu->actions();
        const auto action = std::ranges::find(actions, pace, &QAction::text);
        QVERIFY2(action != actions.end(), qPrintable(pace));
        (*action)->trigger();
    }

private slots:
    void plots_rows_the_watermark_and_windows_and_follows_the_cursor() {
        Desk desk;
        QVERIFY(desk.run_script(kClicks) && desk.catch_up());
        desk.select("running");
        desk.press(Qt::CTRL | Qt::Key_4);
        EventPlot& plot = desk.panels().events->plot();
        QVERIFY(plots(
            desk, [](const EventScene& scene) { return scene.late_rows == 1 && scene.bands.size() == 2; }));
        QCOMPARE(plot.accessibleDescription(), "3 on time, 1 late, watermark 2001-01-01 09:01:20");
        QCOMPARE(bands_of(plot.scene()), QStringList({"09:00 closed 2+1", "09:01 open 1+0"}));
        const Arrival late = plot.scene().late.front();
        const api::Time first = plot.scene().on_time.front().time;
        const api::Time closing = plot.scene().on_time.back().time;
        QCOMPARE(plot.scene().bands.front().closed_at, closing);
        QVERIFY(plot.describe(plot.position_of(late.time, late.event).toPoint())
                    .startsWith("Late\nat: 2001-01-01 09:00:59"));

        QTest::mouseClick(plot.viewport(), Qt::LeftButton, {},
                          plot.position_of((first + closing) / 2, late.event).toPoint());
        QVERIFY(plots(desk, [](const EventScene& scene) { return scene.cursor.has_value(); }));
        QCOMPARE(plot.scene().cursor, desk.workbench().context().cursor.moment("system")->time);
        QCOMPARE(plot.accessibleDescription(), "2 on time, 0 late, watermark 2001-01-01 09:00:40");
        QCOMPARE(bands_of(plot.scene()), QStringList{"09:00 open 2+0"});

        desk.trigger(ActionId::BackToLive);
        desk.select("closing");
        QVERIFY(plots(desk, [](const EventScene& scene) { return !scene.cursor && !scene.bands.empty(); }));
        QCOMPARE(bands_of(plot.scene()), QStringList{"09:00 closed 2+1"});
    }

    void plots_many_rows_with_no_more_marks_than_fit() {
        Desk desk;
        desk.trigger(ActionId::ShowEventTime);
        QVERIFY(desk.panels().events->plot().message().contains("WATERMARK"));
        QVERIFY(desk.run_script(R"(
            CREATE TABLE "Big log" ("At" bigint, WATERMARK FOR "At" AS "At" - 10) WITH (RETAIN HISTORY FOR '1 hour');
            INSERT INTO "Big log" SELECT generate_series(100001, 200000);
            INSERT INTO "Big log" SELECT generate_series(1, 50000);)"));
        QVERIFY(plots(desk, [](const EventScene& scene) { return scene.late_rows > 0; }));
        const EventPlot& plot = desk.panels().events->plot();
        QCOMPARE(plot.accessibleDescription(), "100,000 on time, 50,000 late, watermark 199990");
        QVERIFY(std::ssize(plot.scene().on_time) + std::ssize(plot.scene().late) <
                plot.frame_size().height());
    }

    void a_log_keeps_only_its_latest_rows() {
        Desk desk;
        Lookup lookup;
        std::optional<Answer> rows;
        lookup.ask(desk.workbench().context().engine, {"SELECT 'o', n::float8 FROM generate_series(1, 6) n"},
                   [&](const Answer& answer) { rows = answer; });
        QVERIFY(desk.wait_for_overview([&] { return rows.has_value(); }));
        ArrivalLog log(10);
        log.add_rows({1, rows->rows});
        QVERIFY(log.is_whole());
        log.add_rows({2, rows->rows});
        QCOMPARE(log.rows().size(), 10U);
        const EventScene scene = compose_scene(log, {.size = {100, 100}, .cursor = 1});
        QVERIFY(!scene.is_whole);
        QCOMPARE(scene.on_time_rows, 4);
    }

    void a_relation_shows_its_watermark_and_late_rows_in_place_of_its_parts() {
        Desk desk;
        QVERIFY(desk.run_script(kClicks) && desk.catch_up());
        QCOMPARE(lanes_of(desk), QStringList({"clicks", "running", "closing"}));
        const CatalogModel& catalog = desk.panels().catalog->model();
        QVERIFY(!catalog.index_of(named(desk, "clicks_late").id).isValid());
        desk.trigger(ActionId::ShowDataflow);
        QCOMPARE(desk.panels().dataflow->view().graph().nodes.size(), 3U);
        QVERIFY(lane_description(named(desk, "clicks"), true, {}, 1)
                    .contains("Watermark: 2001-01-01 09:01:20\nLate rows: 1"));

        desk.select("clicks");
        const FactList::Facts& facts = desk.panels().inspector->facts();
        QVERIFY(std::ranges::count(facts, std::pair<QString, QString>("Watermark", "2001-01-01 09:01:20")) ==
                1);
        QVERIFY(std::ranges::count(facts, std::pair<QString, QString>("Late rows", "1")) == 1);
        click(*desk.panels().inspector, "Show them");
        QVERIFY(desk.wait_for_entry("clicks_late").isValid() && desk.catch_up() && desk.wait_for_snapshot());
        QCOMPARE(shown_rows(desk.result().model()), QStringList{"2001-01-01 09:00:59"});

        desk.panels().catalog->model().set_filter("water");
        QVERIFY(catalog.index_of(named(desk, "clicks_watermark").id).isValid());
    }

    void says_why_a_window_has_not_closed() {
        Desk desk;
        QVERIFY(desk.run_script(QString(kClicks) + "SUBSCRIBE running;") && desk.wait_for_snapshot() &&
                desk.catch_up());
        desk.select("closing");
        QVERIFY2(desk.explanations().contains(
                     "Why has this window not closed? | A window closes when the watermark reaches "
                     "its end. The watermark of clicks is 2001-01-01 09:01:20."),
                 qPrintable(desk.explanations()));

        ResultTable& table = desk.result().table();
        choose_from_menu(*table.viewport(), table.visualRect(table.model()->index(1, 0)).center(),
                         "Why has this window not closed?");
        QVERIFY2(desk.explanations().contains("its end, 2001-01-01 09:02. The watermark of clicks is "
                                              "2001-01-01 09:01:20, which is 40.0 s short."),
                 qPrintable(desk.explanations()));
        QVERIFY(desk.run_script("INSERT INTO clicks VALUES ('2001-01-01 09:02:10')") && desk.catch_up());
        QVERIFY2(desk.explanations().startsWith("This window has closed"), qPrintable(desk.explanations()));
    }

    void names_the_input_and_the_partition_that_hold_a_window_back() {
        api::Overview overview{
            .objects = {
                {.id = 1,
                 .schema = "public",
                 .name = "ahead",
                 .event_time = api::EventTime{.column = "at", .watermark = "2001-01-02 00:00:00+00"}},
                {.id = 2,
                 .schema = "public",
                 .name = "behind",
                 .event_time =
                     api::EventTime{
                         .column = "at", .watermark = "2001-01-01 00:00:00+00", .held_by = "partition 3"}},
                {.id = 3, .schema = "public", .name = "joined", .windows = api::Windows{.inputs = {1, 2}}}}};
        const auto answer = [&] { return explain_window(overview, overview.objects[2], {}); };
        QVERIFY2(answer().body.contains("watermark of behind is 2001-01-01 00:00") &&
                     answer().body.contains("held back by partition 3"),
                 qPrintable(answer().body));
        QCOMPARE(answer().data, "behind: 2001-01-01 00:00\nahead: 2001-01-02 00:00");

        overview.objects[0].event_time->watermark.clear();
        overview.objects[0].status = "paused";
        QVERIFY2(answer().body.contains("ahead has no watermark yet"), qPrintable(answer().body));
        QCOMPARE(answer().fix->statement, "ALTER SOURCE ahead RESUME");

        overview.objects[2].windows->inputs.clear();
        QVERIFY(answer().body.contains("Declare WATERMARK FOR"));
        QVERIFY(!explain_open_windows(overview, overview.objects[2]));
    }

    void a_replay_is_paced_paused_and_started_again() {
        Desk desk;
        const QString path = desk.append_to_file(
            "log.csv", "at\n2001-01-01 09:00\n2001-01-01 09:01\n2001-01-01 09:02\n2001-01-01 19:00\n");
        const ReplayBar& bar = *desk.panels().replay;
        QVERIFY(bar.isHidden());
        QVERIFY(desk.run_script(
            "ALTER SYSTEM SET clock = 'manual'; CREATE SOURCE log (WATERMARK FOR at AS at) FROM FILE '" +
            path + "' WITH (replay_speed = 60);"));
        desk.trigger(ActionId::ShowEventTime);
        const auto reads = [&](const QString& text) {
            return desk.wait_for_overview([&] { return bar.progress_text().contains(text); });
        };
        QVERIFY(reads("at 2001-01-01 09:00") && desk.run_script("CALL tideline.step('2500 ms')"));
        QVERIFY2(reads("at 2001-01-01 09:02"), qPrintable(bar.progress_text()));
        QCOMPARE(bar.title(), "Replay log");

        click(bar, "Pause");
        QVERIFY(reads("paused"));
        choose_pace(desk, "86,400×, a day a second");
        QVERIFY(desk.wait_for_overview([&] { return named(desk, "log").replay->speed == 86'400; }) &&
                desk.catch_up());
        click(bar, "Resume");
        QVERIFY(desk.wait_for_overview([&] { return named(desk, "log").status == "running"; }));
        QVERIFY(desk.run_script("CALL tideline.step('1 second')") && reads("ended"));
        QCOMPARE(bar.findChild<QProgressBar*>()->value(), 100);
        QVERIFY(plots(desk, [](const EventScene& scene) { return scene.on_time_rows == 4; }));

        choose_pace(desk, "1×, real time");
        QVERIFY(desk.wait_for_overview([&] { return named(desk, "log").replay->speed == 1; }));
        click(bar, "Start again");
        QVERIFY(reads("at 2001-01-01 09:00") && desk.run_script("CALL tideline.step('1 second')"));
        QVERIFY(plots(desk, [](const EventScene& scene) { return scene.on_time_rows == 1; }));
        QVERIFY2(!desk.log().contains("✗"), qPrintable(desk.log()));
    }

    void a_replays_progress_counts_the_rows_given() {
        Desk desk;
        const QString path = desk.append_to_file("log.csv", "n\n" + QByteArray("1\n").repeated(1000));
        QVERIFY(desk.run_script("ALTER SYSTEM SET clock = 'manual'; CREATE SOURCE log FROM FILE '" + path +
                                "' WITH (rows_per_second = 100); TABLE log; CALL tideline.step('2550 ms');"));
        const ReplayBar& bar = *desk.panels().replay;
        QVERIFY(desk.wait_for_overview([&] { return bar.findChild<QProgressBar*>()->value() >= 25; }));
        QCOMPARE(bar.progress_text(), "25%");
    }

    void a_logs_own_timeline_is_not_taken_for_the_clock() {
        Desk desk;
        const QString early = desk.append_to_file("early.csv", "at\n2001-01-01\n2001-01-02\n");
        const QString late = desk.append_to_file("late.csv", "at\n2001-01-01\n2001-03-01\n");
        QVERIFY(
            desk.run_script(QString("CREATE SOURCE early (WATERMARK FOR at AS at) FROM FILE '%1' WITH (tail "
                                    "= true, timeline = 'y') TIMESTAMP BY at;"
                                    "CREATE SOURCE late FROM FILE '%2' WITH (timeline = 'y') TIMESTAMP BY at;"
                                    "SELECT * FROM late; SELECT * FROM early;")
                                .arg(early, late)) &&
            desk.catch_up());
        const LaneGroup& group = desk.panels().frontiers->groups().front();
        const TimeScale scale = desk.panels().frontiers->scale_of(group);
        QCOMPARE(format_time(group.earliest, true), "2001-01-01 00:00");
        QVERIFY(scale.x(group.earliest) >= scale.left() &&
                scale.x(group.earliest) < (scale.left() + scale.right()) / 2);
        QCOMPARE(tick_label(group.earliest, scale.round_step(100, true), *group.timeline), "2001-01-01");
        QCOMPARE(lane_status(*named(desk, "early").frontiers, *group.timeline), "upper 2001-01-02 00:00");
        QCOMPARE(desk.panels().catalog->model().entry(desk.wait_for_entry("early")).note, "");

        desk.panels().editors->add_script("wait.sql", "SELECT * FROM early AS OF timestamp '2001-02-01'");
        desk.press(Qt::Key_F5);
        QVERIFY(wait_until(desk.panels().inspector, &Inspector::refreshed,
                           [&] { return desk.explanations().contains("Why does my query wait?"); }));
        QVERIFY2(desk.explanations().contains("only as far as its watermark, which is 2001-01-02 00:00"),
                 qPrintable(desk.explanations()));
    }

    void a_long_logs_axis_starts_at_its_first_date() {
        Desk desk;
        QVERIFY(desk.run_script(
                    QString("COPY (SELECT timestamp '2001-01-01' + n * INTERVAL '1 second' AS at "
                            "FROM generate_series(0, 210000) n) TO '%1' (FORMAT csv, HEADER);"
                            "CREATE SOURCE log FROM FILE '%1' TIMESTAMP BY at; SELECT count(*) FROM log;")
                        .arg(desk.path_of("log.csv"))) &&
                desk.catch_up());
        QCOMPARE(format_time(desk.panels().frontiers->groups().front().earliest, true), "2001-01-01 00:00");
    }

    void a_last_day_chart_follows_the_cursor_through_a_log() {
        Desk desk;
        const QString path = desk.append_to_file(
            "log.csv", "at,page\n2001-01-01,a\n2001-01-01,b\n2001-01-01,b\n2001-01-09,c\n");
        QVERIFY(desk.run_script("CREATE SOURCE log FROM FILE '" + path +
                                "' TIMESTAMP BY at; TABLE log;"
                                "SUBSCRIBE (SELECT page, count(*) FROM log WHERE mz_now() < at + INTERVAL '1 "
                                "day' GROUP BY 1);") &&
                desk.catch_up());
        ResultPage& page = desk.result();
        QVERIFY(wait_until(&page, &ResultPage::refreshed, [&] { return page.statement().finished(); }) &&
                settle(page));
        click(page, "Chart");
        desk.trigger(ActionId::ShowFrontiers);
        desk.press(Qt::Key_Home);
        QVERIFY(
            wait_until(&page, &ResultPage::refreshed, [&] { return page.source().moment().has_value(); }) &&
            settle(page));
        QCOMPARE(page.time_text(), "as of 2001-01-01 00:00");
        QCOMPARE(plotted_points(page.chart().data()), "a=1 b=2");
    }

    void completes_the_words_of_event_time() {
        const api::Overview overview{
            .objects = {{.schema = "public", .name = "clicks", .columns = {{"at", "date"}}}}};
        const auto first_choice = [&](std::string_view statement) {
            return complete(statement, statement.size(), overview, {}).choices.at(0).text;
        };
        QCOMPARE(first_choice("SELECT * FROM tum"), "TUMBLE");
        QCOMPARE(first_choice("SELECT * FROM TUMBLE("), "clicks");
        QCOMPARE(first_choice("SELECT 1 FROM HOP(clicks, at, 1, 2) GROUP BY window_s"), "window_start");
        QCOMPARE(first_choice("SELECT 1 FROM clicks em"), "EMIT ON WINDOW CLOSE");
        QCOMPARE(first_choice("CREATE TABLE t (at date, wat"), "WATERMARK FOR");
    }
};

TIDELINE_SUITE(EventTimeTest);

}  // namespace tideline::widgets

#include "event_time_test.moc"
