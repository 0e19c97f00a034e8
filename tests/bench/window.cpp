// Measures the real window, at 1600×1000: opening, idling, a busy table, a busy dashboard, and moving the
// time cursor.

#include <QApplication>
#include <QDateTime>
#include <QProcess>
#include <QTemporaryDir>

#include <ctime>
#include <iostream>
#include <thread>

#include "bench/timing.h"
#include "window/panels.h"
#include "window/workbench.h"

namespace tideline::widgets {
namespace {

using namespace std::chrono_literals;

constexpr int kLanes = 200;

double milliseconds_on(clockid_t clock) {
    timespec now{};
    clock_gettime(clock, &now);
    return static_cast<double>(now.tv_sec) * 1e3 + static_cast<double>(now.tv_nsec) / 1e6;
}

double wall_time() {
    return milliseconds_on(CLOCK_MONOTONIC);
}

void print_spread(const char* name, const std::vector<double>& samples) {
    const auto at = [&](double percent) { return bench::percentile(samples, percent / 100); };
    std::printf("  %-34s median %5.1f, 99th percentile %5.1f, most %5.1f ms, of %zu\n", name, at(50), at(99),
                at(100), samples.size());
}

/// Notes when each turn of the event loop stops waiting, and whether it paints.
class TimedApplication final : public QApplication {
public:
    struct Turn {
        double wall = 0, processor = 0;
        bool painted = false;
    };

    using QApplication::QApplication;

    bool notify(QObject* receiver, QEvent* event) override {
        if (!woke_) woke_ = wall_time();
        painted_ |= event->type() == QEvent::Paint;
        return QApplication::notify(receiver, event);
    }

    Turn take_turn() {
        woke_.reset();
        painted_ = false;
        const double processor = milliseconds_on(CLOCK_THREAD_CPUTIME_ID);
        processEvents(QEventLoop::WaitForMoreEvents);
        return {wall_time() - woke_.value_or(wall_time()),
                milliseconds_on(CLOCK_THREAD_CPUTIME_ID) - processor, painted_};
    }

    std::vector<Turn> run_until(const std::function<bool()>& done) {
        std::vector<Turn> turns;
        while (!done()) turns.push_back(take_turn());
        return turns;
    }

    std::vector<Turn> run_for(std::chrono::milliseconds duration) {
        return run_until([end = QDeadlineTimer(duration)] { return end.hasExpired(); });
    }

private:
    std::optional<double> woke_;
    bool painted_ = false;
};

class Bench {
public:
    explicit Bench(TimedApplication& application) : application_(application) {
        workbench_.window().resize(1600, 1000);
        workbench_.window().show();
        while (!application_.take_turn().painted) {
        }
    }

    void measure_idling() {
        run("CREATE TABLE t (a int); INSERT INTO t SELECT generate_series(1, 1000);" + lanes_over("t") +
            "SUBSCRIBE t;");
        print_idling("200 lanes and a subscription");
    }

    /// The view changes as the busy table does. One tile shows all its rows, and another plots them all.
    void measure_a_dashboard() {
        using enum Tile::Kind;
        using Drawn = ChartSpec::Kind;
        run(versioned_rows(20'000, 40).section("SUBSCRIBE", 0, 0) +
            "CREATE MATERIALIZED VIEW v AS SELECT id, name, grp, version FROM items JOIN groups USING (grp); "
            "SELECT 1");
        const auto chart = [](Drawn kind, const QString& query, const QString& x, const QString& split = {}) {
            return Tile{.kind = Chart, .query = query, .chart = {kind, x, {"y"}, {}, split, {x, split, "y"}}};
        };
        const std::vector<Tile> tiles{
            {Number, {}, "SELECT sum(version) FROM v"},
            {Number, {}, "SELECT avg(version) FROM v"},
            {Number, {}, "SELECT sum(version) FROM v WHERE grp % 2 = 0"},
            {Number, {}, "SELECT count(*) FROM v WHERE version % 2 = 0"},
            chart(Drawn::Line, "SELECT sum(version % 7) AS y FROM v", {}),
            chart(Drawn::Line,
                  "SELECT id / 200 AS x, grp % 3 AS part, sum(version % 5 * (id % 11)) AS y FROM v GROUP BY "
                  "1, 2",
                  "x", "part"),
            chart(Drawn::Area, "SELECT grp AS x, version % 9 AS y FROM v", "x"),
            chart(Drawn::Bar,
                  "SELECT 'group ' || grp AS x, sum(version % 13) AS y FROM v GROUP BY grp ORDER BY y DESC",
                  "x"),
            chart(Drawn::Bar, "SELECT grp AS x, sum(version % 13) AS y FROM v GROUP BY grp", "x"),
            chart(Drawn::Scatter, "SELECT id AS x, (id + version * 17) % 101 AS y FROM v WHERE id <= 400",
                  "x"),
            {Table, {}, "TABLE v"},
            {Table, {}, "SELECT grp, sum(version), avg(version) FROM v GROUP BY grp"}};
        DashboardPanel& dashboard = *workbench_.panels().dashboards;
        workbench_.window().reveal(&dashboard);
        for (int place = 0; Tile tile : tiles) {
            tile.title = QString("Tile %1").arg(place + 1);
            tile.cells =
                place < 4 ? QRect(place * 3, 0, 3, 2) : QRect(place % 4 * 3, place / 4 * 5 - 3, 3, 5);
            dashboard.add_tile(tile);
            ++place;
        }
        const std::vector<TileView*>& views = dashboard.grid().views();
        application_.run_until([&] {
            return std::ranges::all_of(views,
                                       [](const TileView* view) { return view->shown_time().has_value(); });
        });
        print_idling("twelve tiles");

        const std::jthread writer([this](const std::stop_token& stop) { update_groups(stop, 40, 10ms); });
        application_.run_for(3s);
        int frames = 0;
        const QObject scope;
        QObject::connect(&dashboard.grid().pacer(), &TilePacer::frame_shown, &scope, [&frames] { ++frames; });
        const ResultSource& all_rows = *views[10]->feed().source();
        const std::int64_t before = changes_shown(all_rows);
        const std::vector<TimedApplication::Turn> turns = application_.run_for(20s);
        std::printf(
            "Twelve tiles, showing %lld changes and %.1f frames a second, and at the end %lld ms behind\n",
            static_cast<long long>(changes_shown(all_rows) - before) / 20, frames / 20.0,
            QDateTime::currentMSecsSinceEpoch() -
                static_cast<long long>(views[10]->shown_time().value_or(0)));
        print_turns(turns);
    }

    /// Each update of a group replaces 500 rows, which are scattered evenly through the table.
    void measure_a_busy_table() {
        run("CREATE SOURCE ticks FROM LOAD GENERATOR COUNTER (TICK INTERVAL '100ms');" + lanes_over("ticks") +
            versioned_rows(1'000'000, 2000));
        const auto logged = [this] { return changes_shown(page().source()); };
        const std::jthread writer([this](const std::stop_token& stop) { update_groups(stop, 2000, 10ms); });
        application_.run_for(3s);
        const std::int64_t before = logged();
        const double start = wall_time();
        const std::vector<TimedApplication::Turn> turns = application_.run_for(20s);
        std::printf("%lld rows and %zu lanes, showing %.0f changes a second, and at the end %lld ms behind\n",
                    static_cast<long long>(page().model().total_rows()),
                    workbench_.panels().frontiers->groups().front().objects.size(),
                    static_cast<double>(logged() - before) * 1000 / (wall_time() - start),
                    QDateTime::currentMSecsSinceEpoch() - static_cast<long long>(*page().source().as_of()));
        print_turns(turns);
    }

    void measure_the_cursor() {
        run(versioned_rows(10'000, 200));
        const api::Time first = *page().source().as_of();
        const std::jthread writer([this](const std::stop_token& stop) { update_groups(stop, 200, 100ms); });
        application_.run_for(11s);
        std::vector<double> times;
        for (api::Time step = 0; step < 100; ++step) {
            const Moment moment{first + 100 * (step * 37 % 100) + 1};
            const double start = wall_time();
            workbench_.context().cursor.move_to("system", moment.time);
            application_.run_until(
                [&] { return page().source().moment() == moment && page().model().total_rows() == 10'000; });
            workbench_.window().repaint();
            times.push_back(wall_time() - start);
        }
        std::puts("A cursor move, until a 10,000-row table and all the window are painted");
        print_spread("wall time:", times);
    }

private:
    static void print_turns(const std::vector<TimedApplication::Turn>& turns) {
        for (const bool only_painting : {false, true}) {
            std::vector<double> wall;
            std::vector<double> processor;
            for (const TimedApplication::Turn& turn : turns) {
                if (only_painting && !turn.painted) continue;
                wall.push_back(turn.wall);
                processor.push_back(turn.processor);
            }
            print_spread(only_painting ? "turns that paint, processor time:" : "all turns, processor time:",
                         processor);
            print_spread(only_painting ? "turns that paint, wall time:" : "all turns, wall time:", wall);
        }
    }

    static std::int64_t changes_shown(const ResultSource& source) {
        return source.sheet()->dropped_changes() +
               static_cast<std::int64_t>(source.sheet()->unfiltered(SheetPart::Changes).size());
    }

    void print_idling(const char* contents) {
        application_.run_for(5s);
        const double processor = milliseconds_on(CLOCK_PROCESS_CPUTIME_ID);
        const double start = wall_time();
        application_.run_for(10s);
        std::printf("Idle, with %s: %.2f%% of a core, engine included\n", contents,
                    100 * (milliseconds_on(CLOCK_PROCESS_CPUTIME_ID) - processor) / (wall_time() - start));
    }

    static QString lanes_over(const QString& input) {
        QString script;
        for (int lane = 0; lane < kLanes; ++lane)
            script += QString("CREATE MATERIALIZED VIEW lane_%1 AS SELECT count(*) + %1 AS n FROM %2;\n")
                          .arg(lane)
                          .arg(input);
        return script;
    }

    static QString versioned_rows(int rows, int groups) {
        return QString(
                   "CREATE TABLE items (id int, grp int, name text); CREATE TABLE groups (grp int PRIMARY "
                   "KEY, version int);\n"
                   "INSERT INTO items SELECT i, i % %2, 'item ' || i FROM generate_series(1, %1) i;\n"
                   "INSERT INTO groups SELECT i, 0 FROM generate_series(0, %2 - 1) i;\n"
                   "SUBSCRIBE (SELECT id, name, grp, version FROM items JOIN groups USING (grp));")
            .arg(rows)
            .arg(groups);
    }

    ResultPage& page() const { return *workbench_.panels().results->current(); }

    void run(const QString& script) {
        workbench_.panels().editors->add_script("benchmark.sql", script);
        workbench_.window().action_list()[ActionId::RunAll]->trigger();
        application_.run_until([this] { return !workbench_.queue().busy(); });
        if (workbench_.panels().results->current() == nullptr)
            qFatal("%s", qPrintable(workbench_.panels().log->toPlainText()));
        application_.run_until([this] { return page().model().sheet()->is_loaded(); });
    }

    void update_groups(const std::stop_token& stop, int groups, std::chrono::milliseconds interval) {
        const auto session = engine_->connect();
        auto due = std::chrono::steady_clock::now();
        for (int count = 0; !stop.stop_requested(); ++count) {
            session->execute(
                "UPDATE groups SET version = version + 1 WHERE grp = " + std::to_string(count * 7 % groups),
                [](const api::Event& /*event*/) {});
            std::this_thread::sleep_until(due += interval);
        }
    }

    TimedApplication& application_;
    QTemporaryDir settings_;
    std::unique_ptr<api::Engine> engine_ = api::Engine::start();
    Workbench workbench_{*engine_, settings_.path()};
};

/// From starting a process until it has painted its window.
void measure_opening() {
    std::vector<double> times;
    for (int run = 0; run < 5; ++run) {
        QProcess child;
        const double start = wall_time();
        child.start(QCoreApplication::applicationFilePath(), {"child"});
        if (!child.waitForReadyRead()) qFatal("The window did not open");
        times.push_back(wall_time() - start);
        child.waitForFinished();
    }
    std::puts("Opening");
    print_spread("wall time:", times);
}

}  // namespace
}  // namespace tideline::widgets

int main(int argc, char** argv) {
    using namespace tideline::widgets;
    if (qEnvironmentVariableIsEmpty("DISPLAY") && qEnvironmentVariableIsEmpty("QT_QPA_PLATFORM"))
        qputenv("QT_QPA_PLATFORM", "offscreen");
    TimedApplication application(argc, argv);
    apply_theme(Scheme::Light);
    const QStringList chosen = QCoreApplication::arguments().mid(1);
    const auto wants = [&](const char* name) { return chosen.isEmpty() || chosen.contains(name); };
    if (chosen.contains("child")) {
        const Bench opened(application);
        std::cout << "painted\n" << std::flush;
        return 0;
    }
    if (wants("open")) measure_opening();
    if (wants("idle")) Bench(application).measure_idling();
    if (wants("cursor")) Bench(application).measure_the_cursor();
    if (wants("busy")) Bench(application).measure_a_busy_table();
    if (wants("dashboard")) Bench(application).measure_a_dashboard();
}
