// How results are ordered, rounded, updated and charted.

#include <QApplication>
#include <QClipboard>
#include <QComboBox>
#include <QHeaderView>
#include <ranges>

#include "desk.h"
#include "support/suites.h"

namespace tideline::widgets {

class ChartsTest : public QObject {
    Q_OBJECT

    static bool open_chart(Desk& desk, const QString& script) {
        if (!desk.run_script(script) || !desk.wait_for_snapshot()) return false;
        click(desk.result(), "Chart");
        return true;
    }

    static const ChartData& data(const Desk& desk) { return desk.result().chart().data(); }

private slots:
    void a_live_table_and_its_chart_follow_order_by_data() {
        QTest::addColumn<QString>("subscription");
        QTest::addColumn<QString>("order");
        QTest::newRow("a view's") << "busiest" << "c b a";
        QTest::newRow("its own") << "(SELECT * FROM t ORDER BY n DESC)" << "d c b a";
        QTest::newRow("nulls last") << "(SELECT * FROM t ORDER BY n DESC NULLS LAST)" << "c b a d";
        QTest::newRow("nulls first") << "(SELECT * FROM t ORDER BY n NULLS FIRST)" << "d a b c";
        QTest::newRow("an expression")
            << "(SELECT name, n % 2 AS odd FROM t ORDER BY n % 2, name DESC)" << "b c a d";
        QTest::newRow("a key that is not shown") << "(SELECT name, 1 AS one FROM t ORDER BY -n)" << "c b a d";
        QTest::newRow("the same, falling") << "(SELECT name, 1 AS one FROM t ORDER BY n DESC)" << "d c b a";
    }
    void a_live_table_and_its_chart_follow_order_by() {
        QFETCH(const QString, subscription);
        QFETCH(const QString, order);
        Desk desk;
        QVERIFY(desk.run_script(
                    "CREATE TABLE t (name text, n int); INSERT INTO t VALUES ('a', 1), ('c', 3), ('d', NULL);"
                    "CREATE MATERIALIZED VIEW busiest AS SELECT name, sum(n) AS total FROM t WHERE n > 0 "
                    "GROUP BY name ORDER BY total DESC LIMIT 5;"
                    "SUBSCRIBE " +
                    subscription) &&
                desk.wait_for_snapshot());
        const QStringList before = shown_rows(desk.result().model());
        QVERIFY(desk.run_script("INSERT INTO t VALUES ('b', 2)") &&
                Desk::wait_for_change(desk.result(), before));
        QStringList names;
        for (const QString& row : shown_rows(desk.result().model())) names << row.left(1);
        QCOMPARE(names.join(' '), order);
        click(desk.result(), "Chart");
        QCOMPARE(data(desk).categories.join(' '), order);
    }

    void an_update_keeps_its_row_and_marks_its_cells() {
        Desk desk;
        QVERIFY(desk.run_script("CREATE TABLE t (name text, n int); INSERT INTO t VALUES ('a', 1), ('b', 1);"
                                "SUBSCRIBE (SELECT count(*), min(n), name FROM t GROUP BY name); SUBSCRIBE "
                                "(SELECT count(*) FROM t)") &&
                desk.wait_for_snapshot());
        desk.press(Qt::CTRL | Qt::Key_Backslash);
        const ResultPage& groups = *desk.panels().results->pages().front();
        QVERIFY(settle(groups));
        groups.table().selectRow(0);
        QStringList seen;
        for (const ResultModel* model : {&groups.model(), &desk.result().model()}) {
            connect(
                model, &ResultModel::layoutChanged, this,
                [&seen, model] {
                    seen << marked_rows(*model).join(' ') + " was " +
                                model->index(0, 0).data(ResultModel::kFormerRole).toString() +
                                model->index(0, 1).data(ResultModel::kFormerRole).toString();
                },
                Qt::SingleShotConnection);
        }
        QVERIFY(desk.run_script("INSERT INTO t VALUES ('a', 5)"));
        QVERIFY(Desk::wait_for_change(groups, {"1|1|a", "1|1|b"}) &&
                Desk::wait_for_change(desk.result(), {"2"}));
        seen.sort();
        QCOMPARE(seen, QStringList({"2|1|a 1|1|b was 1", "3 was 2"}));
        QVERIFY(groups.table().selectionModel()->isRowSelected(0));
    }

    void numbers_are_rounded_and_days_are_days_but_copies_are_exact() {
        Desk desk;
        QVERIFY(desk.run_script("SELECT 22 / 7.0 AS pi, 1.250 AS kept, 0.000123456::float8 AS small, "
                                "12345678901234567.891234 AS big,"
                                "timestamp '2001-01-03' AS day, timestamp '2001-01-03 04:05' AS at") &&
                desk.wait_for_snapshot());
        const ResultModel& model = desk.result().model();
        QCOMPARE(shown_rows(model),
                 QStringList{"3.14|1.250|0.000123|12345678901234567.891234|2001-01-03|2001-01-03 04:05:00"});
        QVERIFY(model.index(0, 0).data(Qt::ToolTipRole).toString().contains("3.1428571428571429"));
        desk.result().table().copy(false);
        QVERIFY(QApplication::clipboard()->text().startsWith("3.1428571428571429\t1.250\t0.000123456\t"));
        QVERIFY(desk.run_script("SELECT 1 AS n") && desk.wait_for_snapshot());
        QVERIFY(desk.result().table().columnWidth(0) < 100);
    }

    void a_chart_states_its_aggregate_and_splits_by_a_column() {
        Desk desk;
        QVERIFY(open_chart(desk,
                           "SELECT day::timestamp, origin, avg_delay, n FROM (VALUES ('2001-01-01', 'A', 1, "
                           "5), ('2001-01-01', 'B', 3, 6),"
                           "('2001-01-02', 'A', 8, 7)) v (day, origin, avg_delay, n)"));
        QCOMPARE(data(desk).caption, "n by day, split by origin");
        QCOMPARE(plotted_points(data(desk)), "A: 2001-01-01=5 2001-01-02=7 B: 2001-01-01=6");
        widget_named<QComboBox>(desk.result(), "Split by").setCurrentText("nothing");
        choose_from_chip(button_in(desk.result(), "Values"), "avg_delay");
        QCOMPARE(data(desk).caption, "sum of n, avg_delay by day");
        widget_named<QComboBox>(desk.result(), "Aggregate").setCurrentText("avg of");
        QCOMPARE(plotted_points(data(desk)),
                 "n: 2001-01-01=5.5 2001-01-02=7 avg_delay: 2001-01-01=2 2001-01-02=8");
        widget_named<QComboBox>(desk.result(), "Aggregate").setCurrentText("max of");
        QCOMPARE(plotted_points(data(desk)),
                 "n: 2001-01-01=6 2001-01-02=7 avg_delay: 2001-01-01=3 2001-01-02=8");
        click(desk.result(), "Scatter");
        QCOMPARE(data(desk).caption, "n, avg_delay by day");
        QCOMPARE(data(desk).series.at(1).points.size(), 3U);
    }

    void a_time_is_plotted_at_its_instant_in_any_zone() {
        Desk desk;
        for (const char* zone : {"UTC", "Asia/Tokyo", "Asia/Kolkata", "America/Lima"}) {
            QVERIFY(desk.run_script(QString("SET TIME ZONE '%1'").arg(zone)));
            QVERIFY(open_chart(desk, "SELECT to_timestamp(n + 0.5) AS at, n FROM generate_series(1, 2) n"));
            QCOMPARE(data(desk).note, "");
            QCOMPARE(data(desk).series.at(0).points.at(0).x, 1500);
        }
    }

    void each_kind_is_drawn_where_its_marks_are_data() {
        QTest::addColumn<QString>("kind");
        QTest::addColumn<QString>("by");
        for (const char* kind : {"Line", "Area", "Bar", "Scatter"}) {
            for (const char* by : {"name", "x"}) QTest::addRow("%s by %s", kind, by) << kind << by;
        }
    }
    void each_kind_is_drawn_where_its_marks_are() {
        QFETCH(const QString, kind);
        QFETCH(const QString, by);
        Desk desk;
        QVERIFY(open_chart(
            desk,
            "SELECT * FROM (VALUES ('<i>a', 1, 4), ('b', 2, 9), ('c', 4, -3), ('d', 5, 2)) v (name, x, y)"));
        click(desk.result(), kind);
        widget_named<QComboBox>(desk.result(), "By").setCurrentText(by);
        const ChartCanvas& canvas = desk.result().chart().canvas();
        const QImage image = canvas.viewport()->grab().toImage();
        for (const std::size_t point : {1, 2}) {
            const QColor color = image.pixelColor(canvas.position_of(0, point));
            QVERIFY2(color.blue() > color.red() + 40, qPrintable(color.name()));
        }
    }

    void the_last_label_of_an_axis_is_whole() {
        Desk desk;
        QVERIFY(open_chart(desk, "SELECT x, 1 AS y FROM generate_series(0, 4000000000, 1000000000) x"));
        click(desk.result(), "Line");
        const QImage image = desk.result().chart().canvas().viewport()->grab().toImage();
        const auto has_ink = [&](int x) {
            return std::ranges::any_of(std::views::iota(image.height() - 30, image.height()),
                                       [&](int y) { return image.pixelColor(x, y) != theme().surface; });
        };
        int last = image.width() - 1;
        while (last > 0 && !has_ink(last)) --last;
        const int centre = desk.result().chart().canvas().position_of(0, 4).x();
        const int label = QFontMetrics(ui_font(12)).horizontalAdvance("4,000,000,000");
        QCOMPARE_GE(last, centre + label / 2 - 3);
    }

    void a_file_has_a_badge_that_explains_itself() {
        Desk desk;
        QVERIFY(desk.run_script("CREATE SOURCE f FROM FILE '" + desk.append_to_file("f.csv", "n\n1\n") +
                                "'; TABLE f") &&
                desk.wait_for_snapshot());
        QVERIFY(widget_named<QWidget>(desk.result(), "undeclared").toolTip().contains("replay"));
    }

    void awkward_numbers_and_many_rows_are_plotted_or_explained() {
        Desk desk;
        QVERIFY(open_chart(desk,
                           "SELECT x, y::float8 FROM (VALUES (1, '1e308'), (2, '-1e308'), (3, 'NaN'), (NULL, "
                           "NULL)) v (x, y)"));
        QCOMPARE(data(desk).note, "2 rows not plotted");
        for (const char* kind : {"Line", "Area", "Scatter"}) click(desk.result(), kind);

        QVERIFY(open_chart(
            desk,
            "SELECT i, CASE i WHEN 31337 THEN 1000 ELSE i % 7 END AS y FROM generate_series(1, 100000) i"));
        click(desk.result(), "Line");
        QVERIFY(wait_until(&desk.result().chart(), &ChartView::plotted, [&] {
            return !data(desk).empty() && data(desk).spec.kind == ChartSpec::Kind::Line;
        }));
        QCOMPARE(data(desk).note, "thinned from 100,000 points");
        QVERIFY(plotted_points(data(desk)).contains(" 31337=1000 "));
    }

    void a_chart_is_exported_as_the_picture_that_its_name_says() {
        Desk desk;
        QVERIFY(open_chart(desk, "SELECT 'a<b' AS name, 2 AS n"));
        for (const char* name : {"chart.png", "chart.svg", "chart.pdf"}) {
            choose_next_file(desk.path_of(name));
            desk.trigger(ActionId::ExportResult);
        }
        QVERIFY(contents_of(desk.path_of("chart.png")).startsWith("\x89PNG"));
        QVERIFY(contents_of(desk.path_of("chart.svg")).contains(">a&lt;b<"));
        QVERIFY(contents_of(desk.path_of("chart.pdf")).startsWith("%PDF"));
        click(desk.result(), "Rows");
        desk.result().export_to(desk.path_of("rows.png"));
        QVERIFY(desk.log().contains("only a chart") && !QFile::exists(desk.path_of("rows.png")));
    }
};

TIDELINE_SUITE(ChartsTest);

}  // namespace tideline::widgets

#include "charts_test.moc"
