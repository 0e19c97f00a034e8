#include <QProgressBar>
#include <QRandomGenerator>

#include "answers.h"
#include "clusters/replica_row.h"
#include "support/suites.h"

namespace tideline::widgets {

class DataflowTest : public QObject {
    Q_OBJECT

    static const Graph& graph(const Desk& desk) { return desk.panels().dataflow->view().graph(); }

    static QStringList edges(const Desk& desk) {
        QStringList texts;
        for (const Graph::Edge& edge : graph(desk).edges)
            texts << (graph(desk).nodes[edge.from].title + '>' + graph(desk).nodes[edge.to].title + ' ' +
                      edge.label)
                         .trimmed();
        return texts;
    }

    static bool comes_to(const Desk& desk, const std::function<bool()>& done) {
        return wait_until(desk.panels().dataflow, &DataflowPanel::refreshed, done);
    }

    static bool shows_all_updates(const Desk& desk, const QString& opening) {
        const DataflowPanel* panel = desk.panels().dataflow;
        return comes_to(desk, [&] {
            return panel->caption().startsWith(opening) && !panel->caption().contains("Reading");
        });
    }

private slots:
    void no_two_of_200_nodes_overlap_and_no_edge_crosses_one() {
        QRandomGenerator random(1);
        GraphShape shape{200};
        for (quint32 node = 10; node < shape.nodes; ++node) {
            for (int inputs = 1 + random.bounded(2); inputs > 0; --inputs)
                shape.edges.emplace_back(random.bounded(node), node);
        }
        const GraphLayout layout = lay_out_graph(shape, {100, 40}, {50, 10});
        const auto touched = [&](const QRectF& area) {
            return std::ranges::count_if(layout.nodes,
                                         [&](const QRectF& node) { return node.intersects(area); });
        };
        for (const QRectF& node : layout.nodes)
            QVERIFY(touched(node) == 1 && QRectF({}, layout.size).contains(node));
        for (std::size_t edge = 0; edge < shape.edges.size(); ++edge) {
            const QPolygonF& route = layout.routes[edge];
            QCOMPARE(route.front().x(), layout.nodes[shape.edges[edge].first].right());
            QCOMPARE(route.back().x(), layout.nodes[shape.edges[edge].second].left());
            for (qsizetype i = 1; i < route.size(); ++i) {
                QVERIFY(route[i].x() > route[i - 1].x());
                QCOMPARE(touched(QRectF(route[i - 1], route[i]).normalized().adjusted(1, -1, -1, 1)), 0);
            }
        }
    }

    void a_step_shows_the_updates_that_crossed_each_edge() {
        Desk desk;
        QVERIFY(
            desk.run_script("ALTER SYSTEM SET clock = 'manual'; CREATE SOURCE ticks FROM LOAD GENERATOR "
                            "COUNTER (TICK INTERVAL '100ms');"
                            "CREATE VIEW n AS SELECT count(*) FROM ticks; CREATE INDEX i ON n (count);"
                            "CREATE VIEW never AS SELECT * FROM ticks WHERE counter < 0; CREATE MATERIALIZED "
                            "VIEW m AS TABLE never; TABLE n;"));
        desk.press(Qt::CTRL | Qt::Key_2);
        desk.press(Qt::Key_F10);
        QVERIFY(shows_all_updates(desk, "The updates of the step"));
        QCOMPARE(edges(desk), QStringList({"ticks>n +1 −0", "n>i +1 −1", "ticks>never +1 −0", "never>m"}));
        QVERIFY(graph(desk).nodes.front().volatility == api::Volatility::Nonvolatile);
        QCOMPARE(graph(desk).nodes.front().figure, "1.0/s");

        const GraphView& view = desk.panels().dataflow->view();
        QTest::mouseClick(view.viewport(), Qt::LeftButton, {}, view.label_box_of(1).center().toPoint());
        QVERIFY(desk.wait_for_snapshot());
        const int before = shown_rows(desk.result().model()).front().toInt();
        const QStringList updates = open_tab(*desk.panels().answers, "Updates");
        QCOMPARE(updates.size(), 2);
        QVERIFY2(updates.filter("−").front().endsWith(QString("|%1").arg(before)),
                 qPrintable(updates.join('\n')));
    }

    void edges_follow_the_cursor_and_the_graph_narrows_to_a_lineage() {
        Desk desk;
        QVERIFY(desk.run_script(QString(kLedger) +
                                "CREATE VIEW v AS SELECT id FROM s; CREATE VIEW w AS SELECT n FROM s;") &&
                desk.catch_up());
        desk.press(Qt::CTRL | Qt::Key_2);
        desk.workbench().context().cursor.move_to("source:s", 8);
        QVERIFY(shows_all_updates(desk, "The updates at 8."));
        QCOMPARE(edges(desk), QStringList({"s>v +1 −1", "s>w +1 −1"}));
        desk.select("w");
        click(desk.window(), "Focus");
        QCOMPARE(edges(desk), QStringList{"s>w +1 −1"});
        desk.press(Qt::Key_Left);
        QCOMPARE(desk.panels().inspector->title(), "s");
    }

    void a_view_opens_into_its_operators() {
        Desk desk;
        QVERIFY(desk.run_script("CREATE TABLE t (a int); INSERT INTO t SELECT generate_series(1, 1500);"
                                "CREATE MATERIALIZED VIEW m AS SELECT a, count(*) FROM t GROUP BY a; SELECT "
                                "count(*) FROM m;") &&
                desk.catch_up());
        desk.press(Qt::CTRL | Qt::Key_2);
        const GraphView& view = desk.panels().dataflow->view();
        QTest::mouseDClick(view.viewport(), Qt::LeftButton, {}, view.box_of(1).center().toPoint());
        QVERIFY(comes_to(desk, [&] {
            return !graph(desk).nodes.empty() && graph(desk).nodes.back().note == "1,500 out";
        }));
        QCOMPARE(graph(desk).nodes.front().title + ", " + graph(desk).nodes.front().detail, "t, table");
        QVERIFY(std::ranges::any_of(graph(desk).nodes, [](const Graph::Node& node) {
            return node.title == "Aggregate" && node.figure.contains("KiB");
        }));
        QCOMPARE(graph(desk).edges.size(), graph(desk).nodes.size() - 1);
        desk.press(Qt::Key_Escape);
        QCOMPARE(edges(desk), QStringList{"t>m"});
    }

    void replicas_are_added_resized_and_dropped_with_a_click() {
        Desk desk;
        QVERIFY(desk.run_script("CREATE TABLE t (a bigint); CREATE INDEX ON t (a);") && desk.catch_up());
        desk.press(Qt::CTRL | Qt::Key_3);
        const ClustersPanel& panel = *desk.panels().clusters;
        const auto comes_to_have = [&](const QString& wanted) {
            return wait_until(&panel, &ClustersPanel::refreshed, [&] {
                QStringList replicas;
                for (const api::Replica& each : desk.overview().clusters.front().replicas)
                    replicas << QString::fromStdString(each.name + ' ' + each.size);
                return replicas.join(", ") == wanted;
            });
        };
        click(panel, "Add a replica");
        QVERIFY(comes_to_have("r1 small, r2 small"));
        click(*panel.findChildren<ReplicaRow*>().back(), "medium");
        QVERIFY(comes_to_have("r1 small, r2 medium"));
        click(*panel.findChildren<ReplicaRow*>().front(), "Drop");
        QVERIFY(comes_to_have("r2 medium"));

        // A view that will never get through its first time.
        QVERIFY(
            desk.run_script("INSERT INTO t VALUES (1000000000000); CREATE MATERIALIZED VIEW m AS SELECT "
                            "sum(g) FROM t, generate_series(1, a) g;"));
        const auto says = [&](const QString& text) {
            return std::ranges::count(panel.findChildren<QWidget*>(), text, &QWidget::accessibleName) > 0;
        };
        QVERIFY(wait_until(&panel, &ClustersPanel::refreshed,
                           [&] { return says("Hydrating: 1 of 2 dataflows"); }));
        QCOMPARE(panel.findChild<QProgressBar*>()->value(), 50);
    }
};

TIDELINE_SUITE(DataflowTest);

}  // namespace tideline::widgets

#include "dataflow_test.moc"
