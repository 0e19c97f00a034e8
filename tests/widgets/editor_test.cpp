#include <QApplication>
#include <QMessageBox>
#include <QPushButton>

#include "desk.h"
#include "editor/inline_error.h"
#include "editor/script_files.h"
#include "editor/script_text.h"
#include "editor/statement_marks.h"
#include "support/suites.h"

namespace tideline::widgets {

class EditorTest : public QObject {
    Q_OBJECT

    using State = Statement::State;

    static InlineError& error_box(const Desk& desk) { return *desk.editor().findChild<InlineError*>(); }

    static bool wait_for_mark(const Desk& desk, int line, std::optional<State> state) {
        const auto* marks = desk.editor().findChild<StatementMarks*>();
        return wait_until(&desk.editor(), &SqlEditor::SCN_PAINTED,
                          [&] { return marks->state_at(line) == state; });
    }

    static void answer_next_question(QMessageBox::StandardButton button) {
        QTimer::singleShot(0, [button] {
            qobject_cast<QMessageBox*>(QApplication::activeModalWidget())->button(button)->click();
        });
    }

private slots:
    void finds_the_statement_that_the_caret_means() {
        const std::string_view script = "-- one\nSELECT 1; -- still\n\n-- two\nSELECT\n\n2;\n";
        const auto statements = api::split_statements(script);
        const auto meant = [&](std::size_t caret) {
            const auto span = statement_at(script, statements, caret);
            return QString::fromStdString(std::string(script.substr(span->offset, span->length)))
                .simplified();
        };
        QCOMPARE(meant(0), "SELECT 1");
        QCOMPARE(meant(script.find("still")), "SELECT 1");
        QCOMPARE(meant(script.find("\n-- two")), "SELECT 1");
        QCOMPARE(meant(script.find("two")), "SELECT 2");
        QCOMPARE(meant(script.find("\n2")), "SELECT 2");
        QCOMPARE(meant(script.size()), "SELECT 2");
        QVERIFY(!statement_at("", {}, 0));
    }

    void runs_the_statement_at_the_caret_or_the_selection() {
        Desk desk;
        desk.type("SELECT 1;\nSELECT 2 + 3;");
        QVERIFY(desk.run() && desk.wait_for_snapshot());
        QCOMPARE(desk.panels().results->tab_count(), 1);
        QCOMPARE(shown_rows(desk.result().model()), QStringList{"5"});

        desk.editor().setSelection(1, 0, 1, 8);
        QVERIFY(desk.run() && desk.wait_for_snapshot());
        QCOMPARE(shown_rows(desk.result().model()), QStringList{"2"});
    }

    void marks_an_error_at_its_place_and_stops() {
        Desk desk;
        QVERIFY(desk.run_script("SELECT 'größe';\nSELECT '日本語',\nnönesuch, 2;\nSELECT 3;"));
        QVERIFY(wait_for_mark(desk, 1, State::Failed));
        QVERIFY(wait_for_mark(desk, 0, State::Done));
        QVERIFY(wait_for_mark(desk, 3, std::nullopt));
        QCOMPARE(desk.panels().results->tab_count(), 1);
        QVERIFY(error_box(desk).isVisible());
        QCOMPARE(error_box(desk).underlined_text(), "nönesuch");
        QCOMPARE(error_box(desk).title(), "column \"nönesuch\" does not exist");
        QVERIFY(desk.log().contains("42703"));
    }

    void an_error_moves_with_its_statement_until_that_is_edited() {
        Desk desk;
        QVERIFY(desk.run_script("SELECT nonesuch;"));
        desk.editor().insertAt("-- é\n", 0, 0);
        QVERIFY(wait_for_mark(desk, 1, State::Failed));
        QCOMPARE(error_box(desk).underlined_text(), "nonesuch");

        desk.editor().insertAt("1 AS ", 1, 7);
        QVERIFY(wait_for_mark(desk, 1, std::nullopt));
        QVERIFY(error_box(desk).isHidden());
    }

    void stops_a_query_that_waits_and_drops_the_rest() {
        Desk desk;
        QVERIFY(desk.run_script("CREATE TABLE t (a int);"));
        desk.type("SELECT * FROM t AS OF 99999999999999;\nCREATE TABLE never (a int);");
        desk.press(Qt::Key_F5);
        QVERIFY(desk.run(Qt::CTRL | Qt::Key_Period));
        QVERIFY(wait_for_mark(desk, 0, State::Stopped));
        QVERIFY(!desk.log().contains("never"));
    }

    void runs_consecutive_definitions_as_one_transaction() {
        Desk desk;
        QVERIFY(desk.run_script("CREATE VIEW low AS SELECT 1 AS a;\nCREATE VIEW high AS SELECT a FROM low;"));
        QVERIFY(
            desk.run_script("CREATE OR REPLACE VIEW low AS SELECT 2 AS b;\n"
                            "CREATE OR REPLACE VIEW high AS SELECT b FROM low;\nSELECT b FROM high;"));

        // This one fails only as it commits.
        desk.type("CREATE TABLE t (x int);\nCREATE OR REPLACE VIEW low AS SELECT 3 AS c;");
        desk.press(Qt::Key_F5);
        QVERIFY(wait_for_mark(desk, 1, State::Failed));
        QTRY_VERIFY(desk.log().contains("The definition before it was rolled back"));
        QTRY_VERIFY(desk.editor().marks().state_at(0) == State::RolledBack);
        QVERIFY(desk.editor().findChild<InlineError*>()->body().endsWith("with it, and was rolled back."));
        QVERIFY(desk.log().contains("view high would no longer work"));
        QVERIFY(desk.run_script("CREATE TABLE t (y int);"));
    }

    void saves_the_bytes_that_it_opened() {
        Desk desk;
        const QString path = desk.append_to_file("a.sql", "SELECT 'é';\r\n");
        QVERIFY(desk.panels().editors->open(path));
        QVERIFY(desk.panels().editors->open(path));
        QCOMPARE(desk.panels().editors->tab_count(), 1);
        desk.press(Qt::Key_Return);
        QVERIFY(desk.editor().isModified());
        desk.press(Qt::CTRL | Qt::Key_S);
        QVERIFY(!desk.editor().isModified());
        QCOMPARE(read_script_file(path), "\r\nSELECT 'é';\r\n");
    }

    void asks_before_saving_a_secret() {
        Desk desk;
        const QByteArray marked = "SELECT 'password=<secret-1x>';\n";
        const QString path = desk.append_to_file("a.sql", marked);
        QVERIFY(desk.panels().editors->open(path));
        QVERIFY(desk.panels().editors->save(desk.editor()));

        desk.editor().append("SELECT 'password=dummy';");
        QString asked;
        QTimer::singleShot(0, [&] { asked = desk.window().findChild<QMessageBox*>()->text(); });
        answer_next_question(QMessageBox::Cancel);
        desk.trigger(ActionId::Save);
        QCOMPARE(asked, "Line 2 has a password or key. Anyone who can read a.sql will see it.");
        QCOMPARE(contents_of(path), marked);
        QVERIFY(desk.editor().isModified());

        answer_next_question(QMessageBox::Save);
        desk.trigger(ActionId::Save);
        QVERIFY(contents_of(path).endsWith("dummy';"));
        desk.editor().append(" -- Not asked again");
        desk.trigger(ActionId::Save);
        QVERIFY(contents_of(path).endsWith("again"));
    }

    void asks_before_losing_text() {
        Desk desk;
        desk.type("SELECT 1");
        answer_next_question(QMessageBox::Cancel);
        QVERIFY(!desk.workbench().window().close());
        desk.activate();
        answer_next_question(QMessageBox::Discard);
        desk.press(Qt::CTRL | Qt::Key_W);
        QCOMPARE(desk.panels().editors->tab_count(), 0);
    }

    void says_why_a_file_does_not_open() {
        Desk desk;
        QVERIFY(!desk.panels().editors->open(desk.append_to_file("latin.sql", "SELECT '\xE9';")));
        QVERIFY(desk.log().contains("not UTF-8"));
        QCOMPARE(desk.panels().editors->tab_count(), 0);
    }

    void writes_a_script_for_a_csv_file_of_any_name() {
        for (const char* bytes : {"a\n1\n2\n", "a\n1\n2"}) {
            Desk desk;
            QVERIFY(desk.panels().editors->open(desk.append_to_file("2024 it's %1; \"odd\".csv", bytes)));
            QVERIFY(desk.run(Qt::Key_F5));
            QVERIFY2(desk.wait_for_snapshot(), qPrintable(desk.log()));
            QCOMPARE(shown_rows(desk.result().model()), QStringList({"1", "2"}));
        }
    }
};

TIDELINE_SUITE(EditorTest);

}  // namespace tideline::widgets

#include "editor_test.moc"
