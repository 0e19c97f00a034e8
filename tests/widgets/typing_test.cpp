// The editor's help with typing: completion, checking, finding, cursors, history and recovery.

#include <QFileSystemWatcher>

#include "desk.h"
#include "editor/completion_list.h"
#include "editor/inline_error.h"
#include "support/suites.h"

namespace tideline::widgets {

class TypingTest : public QObject {
    Q_OBJECT

    static QStringList offered(const Desk& desk) {
        const CompletionList& list = desk.editor().completions();
        QStringList texts;
        for (int row = 0; list.isVisible() && row < list.topLevelItemCount(); ++row)
            texts << list.topLevelItem(row)->text(0);
        return texts;
    }

    /// The underlined text, once the typing so far has been checked.
    static QString mistake(Desk& desk) {
        int asked = 0;
        desk.press(Qt::Key_Escape);
        if (!wait_until(&desk.workbench().editing().typing_help(), &TypingHelp::checked,
                        [&] { return asked++ > 0; }))
            return "unchecked";
        const auto* box = desk.editor().findChild<InlineError*>();
        return box->isVisible() ? box->underlined_text() + ": " + box->body() : QString();
    }

private slots:
    void does_not_mark_what_only_the_users_session_can_find() {
        Desk desk;
        QVERIFY(desk.run_script("CREATE TEMP TABLE mine (a int)") && desk.catch_up());
        for (const char* script :
             {"SELECT a FROM mine;", "CREATE TYPE mood AS ENUM ('sad'); SELECT 'sad'::mood;",
              "CREATE FUNCTION one() RETURNS int RETURN 1; SELECT one();"}) {
            desk.type(script);
            QCOMPARE(mistake(desk), "");
        }
        desk.type("SELECT two();");
        QVERIFY(mistake(desk).startsWith("two"));
    }

    void completes_columns_in_scope_objects_functions_and_keywords() {
        Desk desk;
        QVERIFY(desk.run_script("CREATE TABLE towns (town_id int, \"Town name\" text); CREATE TABLE trips "
                                "(town_code int);") &&
                desk.catch_up());
        desk.type("sele");
        desk.press(Qt::Key_Tab);
        desk.keys(" FROM tow");
        desk.press(Qt::Key_Tab);
        desk.keys(" t WHERE town");
        QCOMPARE(offered(desk), QStringList({"town_id", "\"Town name\"", "towns"}));
        desk.press(Qt::Key_Down);
        desk.keys("\n = rever");
        QCOMPARE(offered(desk), QStringList{"reverse"});
        desk.keys("\nt.");
        QCOMPARE(offered(desk).size(), 2);
        QCOMPARE(desk.editor().text(), "SELECT FROM towns t WHERE \"Town name\" = rever\nt.");
        for (const char* text : {"SELECT 'tow", "-- tow"}) {
            desk.type(text);
            QCOMPARE(offered(desk), QStringList());
        }
    }

    void underlines_a_mistake_without_running_anything() {
        Desk desk;
        QVERIFY(desk.run_script("CREATE TABLE t (amount int);"));
        desk.type("CREATE VIEW v AS SELECT amont FROM t");
        QCOMPARE(mistake(desk), "amont: Did you mean \"amount\"?");
        for (const char* sound : {"INSERT INTO t VALUES (1);", "SELECT * FROM t WHERE",
                                  "CREATE TABLE u (a int); SELECT a FROM u;"}) {
            desk.type(sound);
            QCOMPARE(mistake(desk), "");
        }
        QVERIFY(desk.run_script("SELECT count(*) FROM t") && desk.wait_for_snapshot());
        QCOMPARE(shown_rows(desk.result().model()), QStringList{"0"});
    }

    void finds_and_replaces() {
        Desk desk;
        desk.panels().editors->add_script("a.sql", "é bid, Bid, bids, bid");
        desk.press(Qt::CTRL | Qt::Key_H);
        desk.keys("bid\n");
        QCOMPARE(desk.editor().selectedText(), "Bid");
        click(*desk.panels().find, "Whole words");
        desk.press(Qt::Key_Tab);
        desk.keys("\\1 bid\n");
        QCOMPARE(desk.editor().text(), "é bid, \\1 bid, bids, bid");
        click(*desk.panels().find, "Replace all");
        QCOMPARE(desk.editor().text(), "é \\1 bid, \\1 \\1 bid, bids, \\1 bid");
        desk.press(Qt::Key_Escape);
        desk.press(Qt::CTRL | Qt::Key_Z);
        QCOMPARE(desk.editor().text(), "é bid, \\1 bid, bids, bid");
    }

    void toggles_comments_and_types_at_several_cursors() {
        Desk desk;
        desk.panels().editors->add_script("a.sql", "ab\n  ab\n\n-- c");
        desk.press(Qt::CTRL | Qt::Key_D);
        desk.press(Qt::CTRL | Qt::Key_D);
        desk.keys("x");
        QCOMPARE(desk.editor().text(), "x\n  x\n\n-- c");
        desk.press(Qt::CTRL | Qt::Key_A);
        desk.press(Qt::CTRL | Qt::Key_Slash);
        QCOMPARE(desk.editor().text(), "-- x\n  -- x\n\n-- -- c");
        desk.press(Qt::CTRL | Qt::Key_Slash);
        desk.editor().select_span({});
        desk.press(Qt::CTRL | Qt::ALT | Qt::Key_Down);
        desk.keys("(");
        QCOMPARE(desk.editor().text(), "(x\n(  x\n\n-- c");
    }

    void goes_to_a_definition_in_a_script_or_the_catalog() {
        Desk desk;
        QVERIFY(
            desk.run_script("CREATE TABLE t (a int);\nCREATE OR REPLACE VIEW \"V\" AS SELECT a FROM t;") &&
            desk.catch_up());
        const SqlEditor* script = &desk.editor();
        desk.type("TABLE \"V\"");
        desk.press(Qt::Key_F12);
        QCOMPARE(&desk.editor(), script);
        QCOMPARE(desk.editor().selectedText(), "\"V\"");

        desk.press(Qt::CTRL | Qt::Key_W);
        desk.press(Qt::Key_F12);
        QCOMPARE(desk.editor().text(), "CREATE OR REPLACE VIEW \"V\" AS SELECT a FROM t;\n");
    }

    void history_is_searched_and_kept_without_secrets() {
        const QTemporaryDir settings;
        {
            Desk desk(settings.path());
            QVERIFY(desk.run_script("SELECT 1 AS one; SELECT 2 AS two; SELECT 'password=dummy' AS three;"));
        }
        Desk desk(settings.path());
        desk.press(Qt::CTRL | Qt::Key_R);
        QCOMPARE(desk.panels().history->count(), 3);
        QCOMPARE(desk.panels().history->item(0)->text(), "SELECT 'password=<secret>' AS three");
        desk.keys("ONE sel\n");
        QCOMPARE(desk.editor().text(), "SELECT 1 AS one;");
    }

    void unsaved_text_survives_a_crash() {
        const QTemporaryDir settings;
        QByteArray left_by_the_crash;
        {
            Desk desk(settings.path());
            const QDir drafts(settings.filePath("drafts"));
            const QFileSystemWatcher watcher({drafts.path()});
            desk.type("SELECT 'password=dummy größe'");
            QVERIFY(wait_until(&watcher, &QFileSystemWatcher::directoryChanged, [&] {
                left_by_the_crash = contents_of(drafts.filePath(drafts.entryList({"*.json"}).value(0)));
                return left_by_the_crash.contains("größe'");
            }));
            QVERIFY(!QFile::permissions(drafts.filePath(drafts.entryList({"*.json"}).front()))
                         .testAnyFlags(QFile::ReadGroup | QFile::ReadOther));
            QCOMPARE(Desk(settings.path()).panels().editors->tab_count(), 0);  // Its window is alive.
        }
        QCOMPARE(Desk(settings.path()).panels().editors->tab_count(), 0);  // That was an orderly end.

        QFile file(settings.filePath("drafts/crashed.json"));
        QVERIFY(file.open(QIODevice::WriteOnly) && file.write(left_by_the_crash) > 0 && file.flush());
        const Desk desk(settings.path());
        QCOMPARE(desk.editor().text(), "SELECT 'password=<secret> größe'");
        QVERIFY(desk.editor().isModified());
        const QString recovered = desk.editor().name();
        QVERIFY(desk.panels().editors->add_untitled()->name() != recovered);
    }
};

TIDELINE_SUITE(TypingTest);

}  // namespace tideline::widgets

#include "typing_test.moc"
