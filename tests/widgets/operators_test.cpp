// Inside a view's dataflow, through the window: edges, operators, their SQL and their cost.
#include <QMenu>
#include <QToolButton>

#include "answers.h"
#include "editor/clause_marks.h"
#include "support/suites.h"

namespace tideline::widgets {

class OperatorsTest : public QObject {
    Q_OBJECT

    static DataflowPanel& panel(const Desk& desk) { return *desk.panels().dataflow; }
    static const Graph& graph(const Desk& desk) { return panel(desk).view().graph(); }

    static bool comes_to(const Desk& desk, const std::function<bool()>& done) {
        return wait_until(&panel(desk), &DataflowPanel::refreshed, done);
    }

    static std::size_t place_of(const Desk& desk, const QString& title) {
        const std::vector<Graph::Node>& nodes = graph(desk).nodes;
        return std::ranges::find(nodes, title, &Graph::Node::title) - nodes.begin();
    }

    static void click_at(const Desk& desk, const QRectF& box) {
        QTest::mouseClick(panel(desk).view().viewport(), Qt::LeftButton, {}, box.center().toPoint());
    }

    static QStringList labelled_edges(const Desk& desk) {
        QStringList texts;
        for (const Graph::Edge& edge : graph(desk).edges) {
            if (!edge.label.isEmpty())
                texts << graph(desk).nodes[edge.from].title + '>' + graph(desk).nodes[edge.to].title + ' ' +
                             edge.label;
        }
        return texts;
    }

    static bool open_operators(Desk& desk, const QString& view) {
        if (!desk.catch_up()) return false;
        desk.trigger(ActionId::DebugLayout);
        if (!comes_to(desk, [&] { return place_of(desk, view) < graph(desk).nodes.size(); })) return false;
        panel(desk).view().fit();
        QTest::mouseDClick(panel(desk).view().viewport(), Qt::LeftButton, {},
                           panel(desk).view().box_of(place_of(desk, view)).center().toPoint());
        return comes_to(desk, [&] {
            return !panel(desk).stages().list.empty() && !panel(desk).caption().contains("Reading");
        });
    }

    /// One sale is filtered out, one has no person, and one gets through.
    static bool open_a_write(Desk& desk) {
        return desk.run_script(QString(kShop) +
                               "ALTER SYSTEM SET clock = 'manual';"
                               "INSERT INTO sales VALUES (20, 1, -3), (21, 8, 4), (22, 3, 2);") &&
               open_operators(desk, "towns");
    }

    static QString marked_sql(const Desk& desk) {
        const auto& span = desk.editor().findChild<ClauseMarks*>()->marked();
        return span ? QString::fromStdString(
                          std::string(desk.editor().bytes().substr(span->offset, span->length)))
                    : "";
    }

private slots:
    void every_edge_shows_its_updates_and_a_click_lists_them() {
        Desk desk;
        QVERIFY(open_a_write(desk));
        QCOMPARE(labelled_edges(desk), QStringList({"sales>Filter +3 −0", "Filter>Join +2 −0",
                                                    "Join>Aggregate +1 −0", "Aggregate>towns +1 −1"}));
        QCOMPARE(graph(desk).nodes[place_of(desk, "Filter")].remark, "1 left out");
        QCOMPARE(graph(desk).nodes[place_of(desk, "Join")].remark, "1 found no match");

        click_at(desk, panel(desk).view().label_box_of(graph(desk).edges.size() - 1));
        QCOMPARE(desk.panels().answers->title(), "Aggregate → towns");
        const QStringList updates = open_tab(*desk.panels().answers, "Updates");
        QCOMPARE(updates.size(), 2);
        QVERIFY2(updates.filter("Lima|5").front().startsWith("−") &&
                     updates.filter("Lima|7").front().startsWith('+'),
                 qPrintable(updates.join('\n')));
    }

    void an_operator_shows_what_it_got_keeps_gave_and_dropped() {
        Desk desk;
        QVERIFY(open_a_write(desk));
        const AnswerPanel& inside = *desk.panels().operators;
        click_at(desk, panel(desk).view().remark_box_of(place_of(desk, "Join")));
        QVERIFY(wait_until(&inside, &AnswerPanel::refreshed,
                           [&] { return inside.current()->note().contains("no match"); }));
        QCOMPARE(inside.current()->note(), "These rows of sales have no match in people.");
        QCOMPARE(marked_rows(inside.current()->table()->result_model()).filter("+").size(), 1);
        QCOMPARE(open_tab(inside, "In: Filter").size(), 2);
        QCOMPARE(open_tab(inside, "Out").size(), 1);

        click_at(desk, panel(desk).view().box_of(place_of(desk, "Aggregate")));
        QCOMPARE(inside.current()->part().title, "State");
        QCOMPARE(open_tab(inside, "State"), QStringList({"Lima|7|2", "Oslo|12|2"}));
    }

    void a_time_is_walked_an_operator_at_a_time() {
        Desk desk;
        QVERIFY(open_a_write(desk));
        QStringList visited;
        for (int step = 0; step < 3; ++step) {
            click(desk.window(), "Operator ▶");
            visited << desk.panels().operators->title();
        }
        QCOMPARE(visited, QStringList({"sales", "Filter", "Join"}));
        QCOMPARE(labelled_edges(desk).size(), 3);
        desk.trigger(ActionId::PreviousOperator);
        QCOMPARE(labelled_edges(desk), QStringList({"sales>Filter +3 −0", "Filter>Join +2 −0"}));
    }

    void an_operator_and_its_sql_select_each_other() {
        Desk desk;
        QVERIFY(open_a_write(desk));
        click_at(desk, panel(desk).view().box_of(place_of(desk, "Filter")));
        QCOMPARE(marked_sql(desk), "WHERE amount > 0");
        desk.activate();
        desk.editor().setFocus();
        desk.editor().select_span({desk.editor().bytes().find("p.id = s.person"), 0});
        QVERIFY(comes_to(desk, [&] { return panel(desk).selected_stage() == place_of(desk, "Join"); }));
        QCOMPARE(marked_sql(desk), "ON p.id = s.person");
    }

    void memory_colours_and_ranks_objects_and_shows_in_the_margin() {
        Desk desk;
        QVERIFY(desk.run_script("CREATE TABLE t (a int); INSERT INTO t SELECT generate_series(1, 20000);\n"
                                "CREATE MATERIALIZED VIEW light AS SELECT count(*) FROM t;\n"
                                "CREATE MATERIALIZED VIEW heavy AS SELECT count(*) FROM t\n"
                                "  JOIN t u USING (a);\nTABLE heavy;") &&
                desk.catch_up());
        desk.trigger(ActionId::DebugLayout);
        choose_from_chip(button_in(desk.window(), "Colour by time"), "Colour by memory");
        QVERIFY(comes_to(
            desk, [&] { return graph(desk).nodes.size() == 3 && graph(desk).nodes.back().heat > 0.9; }));
        QMenu* ranking = static_cast<QToolButton&>(button_in(desk.window(), "Rank")).menu();
        emit ranking->aboutToShow();
        QVERIFY(ranking->actions().front()->text().startsWith("heavy\t"));

        auto& margin = *desk.editor().findChild<ClauseMarks*>();
        QVERIFY2(margin.isVisible() && margin.figure_at(3).endsWith("MiB"), qPrintable(margin.figure_at(3)));
        QTest::mouseClick(&margin, Qt::LeftButton, {},
                          {20, desk.editor().point_at(desk.editor().bytes().find("JOIN")).y() + 4});
        QVERIFY(comes_to(desk, [&] { return desk.panels().operators->title() == "Join"; }));
        desk.trigger(ActionId::CostMargin);
        QVERIFY(!margin.isVisible());
    }

    void a_cross_join_stands_out_and_an_index_is_drawn_where_it_is_read() {
        Desk desk;
        QVERIFY(
            desk.run_script(QString(kShop) +
                            "CREATE INDEX by_id ON people (id);"
                            "CREATE MATERIALIZED VIEW pairs AS SELECT town, s.id, t.id AS other FROM sales s "
                            "JOIN people p ON p.id = s.person, sales t;") &&
            desk.catch_up());
        desk.trigger(ActionId::DebugLayout);
        QVERIFY(comes_to(desk, [&] {
            return std::ranges::any_of(graph(desk).edges, [&](const Graph::Edge& edge) {
                return edge.from == place_of(desk, "by_id") && edge.to == place_of(desk, "pairs");
            });
        }));
        QVERIFY(open_operators(desk, "pairs"));
        QCOMPARE(graph(desk).nodes.at(place_of(desk, "Cross join")).ink, Ink::Caution);
        QCOMPARE(graph(desk).nodes.at(place_of(desk, "by_id")).detail, "index on people");
    }

    void fit_shows_all_of_a_long_chain() {
        Desk desk;
        QString script = "CREATE TABLE v0 (a int);";
        for (int link = 1; link <= 40; ++link)
            script += QString("CREATE VIEW v%1 AS TABLE v%2;").arg(link).arg(link - 1);
        QVERIFY(desk.run_script(script) && desk.catch_up());
        desk.trigger(ActionId::DebugLayout);
        QVERIFY(comes_to(desk, [&] { return graph(desk).nodes.size() == 41; }));
        click(*panel(desk).tools(), "Fit");
        const GraphView& view = panel(desk).view();
        QVERIFY(QRectF(view.viewport()->rect()).contains(view.box_of(0) | view.box_of(40)));
    }
};

TIDELINE_SUITE(OperatorsTest);

}  // namespace tideline::widgets

#include "operators_test.moc"
