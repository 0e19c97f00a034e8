// Editing a script and running it again, and the help that the editor and the catalog give.

#include <QApplication>
#include <QHeaderView>
#include <QInputDialog>
#include <QListView>
#include <QMessageBox>
#include <QTabBar>
#include <QTextBlock>
#include <QTextBrowser>

#include "desk.h"
#include "dialogs/form_dialog.h"
#include "editor/sql_format.h"
#include "help/help_window.h"
#include "results/row_dialog.h"
#include "support/suites.h"

namespace tideline::widgets {

class EditLoopTest : public QObject {
    Q_OBJECT

    static QStringList titles(const Desk& desk) {
        QStringList all;
        for (const ResultPage* page : desk.panels().results->pages()) all << page->windowTitle();
        return all;
    }

    static void choose_for(Desk& desk, const QString& object, const QString& entry) {
        const auto* list = desk.panels().catalog->findChild<QListView*>();
        choose_from_menu(*list->viewport(), list->visualRect(desk.wait_for_entry(object)).center(), entry);
    }

    static bool has_result(const Desk& desk, const QString& title) {
        return wait_until(desk.panels().results, &ResultPanel::changed,
                          [&] { return titles(desk).contains(title); }) &&
               settle(desk.result());
    }

private slots:
    void running_again_keeps_each_tab_with_its_chart_sort_and_place() {
        Desk desk;
        QVERIFY(desk.run_script(
                    "CREATE OR REPLACE VIEW v AS SELECT * FROM (VALUES ('a', 1), ('b', 2)) x (name, n);"
                    "SUBSCRIBE (TABLE v); SELECT name, n AS m FROM v") &&
                desk.wait_for_snapshot());
        const ResultPanel& results = *desk.panels().results;
        desk.result().table().sortByColumn(1, Qt::DescendingOrder);
        desk.press(Qt::CTRL | Qt::Key_Backslash);
        QVERIFY(settle(*results.pages().front()));
        click(*results.pages().front(), "Chart");
        click(*results.pages().front(), "Area");

        desk.editor().setText(
            "CREATE OR REPLACE VIEW v AS SELECT * FROM (VALUES ('a', 3, 0), ('b', 4, 0)) x (name, total, "
            "more);"
            "SUBSCRIBE (TABLE v); SELECT more, name, total AS m FROM v");
        QVERIFY(desk.run(Qt::Key_F5));
        QCOMPARE(results.tab_count(), 2);
        const ResultPage& chart = *results.pages().front();
        const ResultPage& table = *results.pages().back();
        QVERIFY(settle(chart) && settle(table));
        QCOMPARE(chart.chart().data().spec.kind, ChartSpec::Kind::Area);
        QCOMPARE(plotted_points(chart.chart().data()), "a=3 b=4");
        QCOMPARE(results.pane_number(table), 1);
        QCOMPARE(shown_rows(table.model()), QStringList({"0|b|4", "0|a|3"}));
    }

    void a_tab_from_the_catalog_subscribes_again_when_its_columns_change() {
        Desk desk;
        QVERIFY(desk.run_script("CREATE TABLE t AS SELECT 1 AS a; CREATE VIEW v AS TABLE t"));
        choose_for(desk, "v", "Subscribe");
        QVERIFY(has_result(desk, "v"));
        desk.activate();
        QVERIFY(desk.run_script("CREATE OR REPLACE VIEW v AS SELECT a, 2 AS b FROM t"));
        QVERIFY(wait_until(desk.panels().results, &ResultPanel::changed,
                           [&] { return desk.result().model().columnCount() == 2; }) &&
                settle(desk.result()));
        QCOMPARE(shown_rows(desk.result().model()), QStringList{"1|2"});
        QCOMPARE(titles(desk), QStringList{"v"});
    }

    void results_are_named_and_a_pinned_one_stays() {
        Desk desk;
        QVERIFY(
            desk.run_script("CREATE TABLE IF NOT EXISTS t (k text, at timestamp); SELECT extract(hour FROM "
                            "at), k FROM public.t;"
                            "SELECT count(*) FROM t; SELECT k, count(*) AS n FROM t GROUP BY k; SHOW TABLES; "
                            "SELECT 1 AS one"));
        const QStringList named{"t", "count of t", "n by k", "SHOW TABLES", "one"};
        QCOMPARE(titles(desk), named);
        QTabBar& bar = *desk.panels().results->findChild<QTabBar*>();
        choose_from_menu(bar, bar.tabRect(4).center(), "Pin");
        desk.activate();
        QVERIFY(desk.run(Qt::Key_F5));
        QCOMPARE(titles(desk), named + QStringList{"one"});
        choose_from_menu(bar, bar.tabRect(bar.currentIndex()).center(), "Close all");
        QCOMPARE(titles(desk), QStringList{"one"});
    }

    void the_keys_act_on_the_pane_that_was_last_clicked() {
        Desk desk;
        QVERIFY(desk.run_script("SELECT 1 AS a; SELECT 2 AS b") && desk.wait_for_snapshot());
        desk.press(Qt::CTRL | Qt::Key_Backslash);
        QWidget& left = *desk.panels().results->widget(0);
        QVERIFY(left.accessibleDescription().isEmpty());
        QTest::mouseClick(&desk.panels().results->pages().front()->bar(), Qt::LeftButton, {}, {2, 2});
        QCOMPARE(left.accessibleDescription(), "The active pane");
        desk.press(Qt::CTRL | Qt::SHIFT | Qt::Key_W);
        QCOMPARE(titles(desk), QStringList{"b"});
    }

    void a_forms_script_can_be_run_again_data() {
        QTest::addColumn<ActionId>("form");
        QTest::newRow("timeline") << ActionId::NewTimeline;
        QTest::newRow("cluster") << ActionId::NewCluster;
        QTest::newRow("index") << ActionId::NewIndex;
        QTest::newRow("source") << ActionId::NewSource;
        QTest::newRow("sink") << ActionId::NewSink;
    }
    void a_forms_script_can_be_run_again() {
        QFETCH(const ActionId, form);
        Desk desk;
        QVERIFY(desk.run_script("CREATE TABLE t (a int)") && desk.catch_up());
        const QString path =
            form == ActionId::NewSink ? desk.path_of("out") : desk.append_to_file("in.json", R"([{"a": 1}])");
        desk.trigger(form);
        const auto& dialog = *desk.window().findChild<FormDialog*>();
        dialog.findChild<QLineEdit*>("name")->setText("made");
        if (auto* file = dialog.findChild<QLineEdit*>("path")) file->setText(path);
        click(dialog, "Write the SQL");
        desk.activate();
        QVERIFY(desk.editor().isModified());
        QVERIFY(desk.run(Qt::Key_F5) && desk.run(Qt::Key_F5));
        QVERIFY2(desk.log().contains("made") && !desk.log().contains("✗"), qPrintable(desk.log()));
    }

    void a_json_file_opens_as_a_source() {
        Desk desk;
        desk.panels().editors->open(desk.append_to_file("f.json", "[{\"a\": 1, \"b\": \"x\"}]\n"));
        QVERIFY(desk.run(Qt::Key_F5) && desk.wait_for_snapshot());
        QCOMPARE(shown_rows(desk.result().model()), QStringList{"1|x"});
    }

    void a_shortcut_never_types_its_character() {
        Desk desk;
        desk.type("a");
        const int usual = desk.editor().textHeight(0);
        QTest::sendKeyEvent(QTest::Click, &desk.editor(), Qt::Key_Plus, QString("+"), Qt::ControlModifier);
        QTest::sendKeyEvent(QTest::Click, &desk.editor(), Qt::Key_Semicolon, QString(";"),
                            Qt::ControlModifier);
        QCOMPARE(desk.editor().text(), "a");
        QVERIFY(desk.editor().textHeight(0) > usual);
    }

    void a_call_shows_its_signatures() {
        Desk desk;
        QVERIFY(desk.run_script("SELECT count(*) FROM tideline.functions") && desk.catch_up());
        desk.type("SELECT round(abs(1), ");
        const QLabel& hint = *desk.editor().findChild<QLabel*>("hint");
        QVERIFY2(hint.text().startsWith("round(numeric, <b>integer</b>) → numeric<br><i>"),
                 qPrintable(hint.text()));
        QVERIFY(hint.isVisible());
        desk.keys("2)");
        QVERIFY(!hint.isVisible());
    }

    void find_takes_a_pattern() {
        Desk desk;
        desk.type("é x1, x22, y3");
        desk.press(Qt::CTRL | Qt::Key_H);
        click(*desk.panels().find, "Regular expression");
        desk.keys("x(\\d+");
        QVERIFY(desk.panels().find->findChild<QLabel*>()->text().contains("parenthesis"));
        desk.keys(")");
        widget_named<QLineEdit>(*desk.panels().find, "Replace with").setText("<\\1>");
        click(*desk.panels().find, "Replace all");
        QCOMPARE(desk.editor().text(), "é <1>, <22>, y3");
    }

    void formatting_changes_only_spaces_and_case_data() {
        QTest::addColumn<QString>("written");
        QTest::addColumn<QString>("formatted");
        QTest::newRow("clauses") << "select a,count(*) from t left join u using (k) where a between -1 and 2 "
                                    "and b::text<>'x  y' group by 1"
                                 << "SELECT a, count(*)\nFROM t\nLEFT JOIN u USING (k)\nWHERE a BETWEEN -1 "
                                    "AND 2\n  AND b::text <> 'x  y'\nGROUP BY 1";
        QTest::newRow("subquery") << "subscribe (select extract(hour from \"From\") -- why\nfrom t)"
                                  << "SUBSCRIBE (\n  SELECT extract(hour FROM \"From\") -- why\n  FROM t\n)";
        QTest::newRow("joined literals") << "select 'a'\n'b'" << "SELECT 'a'\n'b'";
        QTest::newRow("unbalanced") << "select ) (" << "SELECT) (";
    }
    void formatting_changes_only_spaces_and_case() {
        QFETCH(const QString, written);
        QFETCH(const QString, formatted);
        Desk desk;
        desk.panels().editors->add_script("a.sql", "-- Kept.\n" + written + "; table t");
        desk.press(Qt::CTRL | Qt::SHIFT | Qt::Key_F);
        QCOMPARE(desk.editor().text(), "-- Kept.\n" + formatted + ";\n\nTABLE t");
        QCOMPARE(format_statement(formatted.toStdString()), formatted.toStdString());
    }

    void the_catalog_expands_and_profiles() {
        Desk desk;
        QVERIFY(desk.run_script("CREATE TABLE t (n int, \"J's\" json); INSERT INTO t VALUES (1, '{}'), (4, "
                                "NULL); SUBSCRIBE t") &&
                desk.catch_up());
        const CatalogModel& model = desk.panels().catalog->model();
        QVERIFY(model.entry(desk.wait_for_entry("t")).is_subscribed);
        QVERIFY(model.match(model.index(0), Qt::DisplayRole, "subscription").isEmpty());
        const auto* list = desk.panels().catalog->findChild<QListView*>();
        QTest::mouseClick(list->viewport(), Qt::LeftButton, {},
                          {12, list->visualRect(desk.wait_for_entry("t")).center().y()});
        QCOMPARE(model.entry(desk.wait_for_entry("J's")).note, "json");

        choose_for(desk, "t", "Profile its columns");
        QVERIFY2(has_result(desk, "profile of t"), qPrintable(desk.log()));
        const QStringList profile{"1|n|integer|2|0|2|1|4|2.5", "2|J's|json|1|1|1|{}|{}|NULL"};
        QCOMPARE(shown_rows(desk.result().model()), profile);
        desk.activate();
        QVERIFY(desk.run_script("INSERT INTO t VALUES (7)") && Desk::wait_for_change(desk.result(), profile));
        QCOMPARE(shown_rows(desk.result().model()).front(), "1|n|integer|3|0|3|1|7|4");
    }

    void the_catalog_explains_renames_and_drops() {
        Desk desk;
        QVERIFY(
            desk.run_script("CREATE TABLE t (n int); CREATE VIEW v AS TABLE t; CREATE MATERIALIZED VIEW m AS "
                            "TABLE v; CREATE TABLE u (n int)"));
        choose_for(desk, "m", "Explain");
        QVERIFY(has_result(desk, "plan of m"));
        choose_for(desk, "v", "Rename…");
        auto* name = desk.window().findChild<QInputDialog*>();
        name->setTextValue("A \"view\"");
        name->accept();
        choose_for(desk, "A \"view\"", "Show the definition");
        QVERIFY2(desk.editor().text().startsWith("CREATE OR REPLACE VIEW "),
                 qPrintable(desk.editor().text()));

        choose_for(desk, "t", "Drop…");
        const auto& question = *desk.window().findChild<QMessageBox*>();
        QVERIFY2(question.text().endsWith("go with it:\n    view A \"view\"\n    materialized view m"),
                 qPrintable(question.text()));
        click(question, "Drop");
        QVERIFY(desk.wait_for_overview([&] { return desk.overview().objects.size() == 1; }));
    }

    void a_row_is_inserted_and_a_bad_one_is_explained() {
        Desk desk;
        QVERIFY(desk.run_script("CREATE TABLE t (id serial, n int, s text); SUBSCRIBE t") &&
                desk.wait_for_snapshot() && desk.catch_up());
        choose_from_menu(*desk.result().table().viewport(), {20, 20}, "Insert a row…");
        const auto& dialog = *desk.window().findChild<RowDialog*>();
        widget_named<QLineEdit>(dialog, "s").setText("it's; --");
        widget_named<QLineEdit>(dialog, "n").setText("many");
        click(dialog, "Insert");
        const Callout& refusal = *dialog.findChild<Callout*>();
        QVERIFY(wait_until(&dialog, &RowDialog::refused, [&] { return refusal.isVisible(); }));
        QVERIFY(refusal.title().contains("many"));
        widget_named<QLineEdit>(dialog, "n").setText("5");
        click(dialog, "Insert");
        QVERIFY(Desk::wait_for_change(desk.result(), {}));
        QCOMPARE(shown_rows(desk.result().model()), QStringList{"1|5|it's; --"});
    }

    void an_inserted_time_is_in_the_zone_that_is_shown() {
        Desk desk;
        QVERIFY(desk.run_script("CREATE TABLE t (at timestamptz); SET TIME ZONE 'Asia/Tokyo'; SUBSCRIBE t") &&
                desk.wait_for_snapshot() && desk.catch_up());
        choose_from_menu(*desk.result().table().viewport(), {20, 20}, "Insert a row…");
        const auto& dialog = *desk.window().findChild<RowDialog*>();
        widget_named<QLineEdit>(dialog, "at").setText("2001-01-02 08:30");
        click(dialog, "Insert");
        QVERIFY(Desk::wait_for_change(desk.result(), {}));
        QCOMPARE(shown_rows(desk.result().model()), QStringList{"2001-01-02 08:30:00+09"});
    }

    void a_row_of_no_columns_is_inserted() {
        Desk desk;
        QVERIFY(desk.run_script("CREATE TABLE t (); SUBSCRIBE t") && desk.wait_for_snapshot() &&
                desk.catch_up());
        choose_from_menu(*desk.result().table().viewport(), {20, 20}, "Insert a row…");
        click(*desk.window().findChild<RowDialog*>(), "Insert");
        QVERIFY(Desk::wait_for_change(desk.result(), {}));
        QCOMPARE(desk.result().summary_text().left(5), "1 row");
    }

    void f1_goes_to_the_word_at_the_caret_data() {
        QTest::addColumn<QString>("typed");
        QTest::addColumn<QString>("page");
        QTest::addColumn<QString>("line");
        QTest::newRow("a function") << "SELECT trunc(" << "functions.md" << "trunc(";
        QTest::newRow("a statement") << "subscribe" << "sql.md" << "SUBSCRIBE";
    }
    void f1_goes_to_the_word_at_the_caret() {
        QFETCH(const QString, typed);
        QFETCH(const QString, page);
        QFETCH(const QString, line);
        Desk desk;
        desk.type(typed);
        desk.press(Qt::Key_F1);
        const auto& help = *desk.window().findChild<HelpWindow*>();
        const auto& text = widget_named<QTextBrowser>(help, "Page");
        QCOMPARE(help.page(), page);
        QVERIFY2(text.textCursor().block().text().startsWith(line),
                 qPrintable(text.textCursor().block().text()));
        QVERIFY(text.viewport()->rect().contains(text.cursorRect().center()));
        desk.trigger(ActionId::Keys);
        QVERIFY(text.toPlainText().contains("Ctrl+Shift+F"));
    }
};

TIDELINE_SUITE(EditLoopTest);

}  // namespace tideline::widgets

#include "edit_loop_test.moc"
