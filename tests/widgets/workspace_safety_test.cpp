// What the window does before it lets a workspace or a lesson touch anything, and before it closes.
#include <QApplication>
#include <QFile>
#include <QMessageBox>
#include <QPlainTextEdit>

#include "desk.h"
#include "support/suites.h"

namespace tideline::widgets {

class WorkspaceSafetyTest : public QObject {
    Q_OBJECT

    /// Answers the dialog that says what was not written, once it does, and keeps its text.
    static void answer_failure(QTimer& look, const QString& button, QString& text) {
        look.disconnect();
        connect(&look, &QTimer::timeout, [&look, button, &text] {
            const auto* box = qobject_cast<QMessageBox*>(QApplication::activeModalWidget());
            if (box == nullptr || box->icon() != QMessageBox::Warning) return;
            look.stop();
            text = box->text();
            click(*box, button);
        });
        look.start(10);
    }

private slots:
    void a_copy_opens_under_a_banner_until_it_is_trusted() {
        const QTemporaryDir folder;
        QFile input(folder.filePath("in.txt"));
        QVERIFY(input.open(QIODevice::WriteOnly | QIODevice::Unbuffered) && input.write("a\n") > 0);
        {
            Desk desk({}, folder.filePath("original.tideline"));
            QVERIFY(desk.run_script(
                "CREATE SOURCE s FROM FILE 'in.txt' WITH (tail = true) FORMAT TEXT; TABLE s"));
            QVERIFY(desk.catch_up() && desk.panels().banner->isHidden());
        }
        QVERIFY(QFile::copy(folder.filePath("original.tideline"), folder.filePath("copy.tideline")));
        input.write("b\n");

        Desk desk({}, folder.filePath("copy.tideline"));
        const WorkspaceBanner& banner = *desk.panels().banner;
        QVERIFY(desk.run_script("SUBSCRIBE s") && desk.wait_for_snapshot() && desk.catch_up());
        QCOMPARE(shown_rows(desk.result().model()), QStringList{"a"});
        QCOMPARE(widget_named<QPlainTextEdit>(banner, "What it would touch").toPlainText(),
                 "source s reads the file '" + QFileInfo(input).canonicalFilePath() + "'");
        click(banner, "Trust and start");
        QVERIFY(Desk::wait_for_change(desk.result(), {"a"}));
        QVERIFY(desk.wait_for_overview([&] { return banner.isHidden(); }));
    }

    void closing_waits_for_the_sinks() {
        Desk desk;
        const QString input = desk.append_to_file("in.txt", QByteArray("a\n").repeated(200'000));
        QVERIFY(desk.run_script(QString("CREATE SOURCE s FROM FILE '%1' FORMAT TEXT INCLUDE OFFSET;"
                                        "CREATE SINK k FROM s INTO FILE '%2' FORMAT JSON")
                                    .arg(input, desk.path_of("out"))) &&
                desk.catch_up());
        desk.editor().setModified(false);
        answer_next_question("Discard");
        QVERIFY(desk.window().close());
        QCOMPARE(contents_of(desk.path_of("out")).count('\n'), 200'000);
    }

    void closing_says_what_was_not_written() {
        const QTemporaryDir folder;
        Desk desk({}, folder.filePath("w.tideline"));
        QVERIFY(
            desk.run_script(QString("CREATE TABLE t AS SELECT 0 AS n; CREATE VIEW v AS SELECT 1 / n FROM t;"
                                    "CREATE SINK k FROM v INTO FILE '%1' FORMAT JSON")
                                .arg(desk.path_of("out"))));
        desk.editor().setModified(false);
        QTimer look;
        QString text;
        answer_failure(look, "Keep open", text);
        QVERIFY(!desk.window().close());
        QVERIFY2(text.contains("sink k") && text.contains("division by zero"), qPrintable(text));
        answer_failure(look, "Close anyway", text);
        QVERIFY(desk.window().close());
    }

    void a_lesson_from_a_file_runs_nothing_unasked() {
        Desk desk;
        const QString lesson = QString(
                                   "# Theirs\n## One\n```sql\nCOPY (SELECT 1) TO '%1'\n```\n"
                                   "```sql check\n-- Fine.\nCOPY (SELECT 2) TO '%2'; SELECT true\n```\n")
                                   .arg(desk.path_of("step"), desk.path_of("check"));
        desk.workbench().lessons().start(desk.append_to_file("theirs.md", lesson.toUtf8()).toStdString(),
                                         true);
        const LessonRun& run = *desk.workbench().lessons().run();
        QAction* run_step = desk.window().action_list()[ActionId::RunStep];
        QVERIFY(wait_until(&run, &LessonRun::changed, [&] { return run_step->isEnabled(); }));
        QVERIFY(desk.editor().text().contains("--   COPY (SELECT 2)"));
        QVERIFY(desk.run_script("SELECT 1") && desk.catch_up());
        QCOMPARE(run.panel().status(), "Run the step, as it is or changed.");
        QVERIFY(!QFile::exists(desk.path_of("step")) && !QFile::exists(desk.path_of("check")));

        run_step->trigger();
        QVERIFY(wait_until(&run, &LessonRun::changed, [&] { return run.has_passed(); }));
        QCOMPARE(contents_of(desk.path_of("step")), "1\n");
    }
};

TIDELINE_SUITE(WorkspaceSafetyTest);

}  // namespace tideline::widgets

#include "workspace_safety_test.moc"
