#include <QClipboard>
#include <QLineEdit>
#include <QMessageBox>
#include <QPushButton>
#include <QTreeWidget>

#include "desk.h"
#include "dialogs/object_forms.h"
#include "postgres/connect_dialog.h"
#include "support/suites.h"

namespace tideline::widgets {

class PostgresDialogTest : public QObject {
    Q_OBJECT

    static ConnectDialog& open_dialog(Desk& desk) {
        desk.workbench().window().action_list()[ActionId::ConnectPostgres]->trigger();
        return *desk.workbench().window().findChildren<ConnectDialog*>().back();
    }

    [[nodiscard]] static bool click_and_wait(ConnectDialog& dialog, const QString& label) {
        bool is_checked = false;
        const QObject scope;
        connect(&dialog, &ConnectDialog::checked, &scope, [&] { is_checked = true; });
        click(dialog, label);
        return wait_until(&dialog, &ConnectDialog::checked, [&] { return is_checked; });
    }

    /// The question comes only once the sinks have been waited for.
    [[nodiscard]] static bool may_close_after(Desk& desk, const QString& answer) {
        QTimer looking;
        connect(&looking, &QTimer::timeout, [&] {
            const auto* question = qobject_cast<QMessageBox*>(QApplication::activeModalWidget());
            if (question != nullptr && question->text().contains("WAL")) button_in(*question, answer).click();
        });
        looking.start(10);
        return desk.window().may_close();
    }

private slots:
    void a_scratch_server_is_checked_listed_and_followed() {
        Desk desk;
        ConnectDialog& dialog = open_dialog(desk);
        QVERIFY(click_and_wait(dialog, "Start a scratch PostgreSQL"));
        const QTreeWidgetItem* table =
            *QTreeWidgetItemIterator(dialog.findChild<QTreeWidget*>(),
                                     QTreeWidgetItemIterator::Checked | QTreeWidgetItemIterator::NoChildren);
        QVERIFY(table != nullptr);
        QCOMPARE(table->text(0) + " " + table->text(1), "public.employees Ready");
        click(dialog, "Write the SQL");
        desk.activate();
        QVERIFY(desk.run(Qt::Key_F5));
        QVERIFY(desk.wait_for_snapshot());
        QCOMPARE(shown_rows(desk.result().model()).size(), 10);
        QVERIFY(desk.run_script("SUBSCRIBE (SELECT sum(people) FROM teams)") && desk.wait_for_snapshot());
        QCOMPARE(shown_rows(desk.result().model()), QStringList{"10"});

        click(open_dialog(desk), "Give it traffic");
        QVERIFY(Desk::wait_for_change(desk.result(), {"10"}));
    }

    void each_fix_can_be_copied_or_run_and_until_then_the_tables_can_be_copied() {
        const lessons::ScratchServer server;
        QCOMPARE(server.run("CREATE TABLE t (a int PRIMARY KEY); CREATE TABLE keyless (a int)").error, "");
        Desk desk;
        ConnectDialog& dialog = open_dialog(desk);
        dialog.findChild<QLineEdit*>()->setText(QString::fromStdString(server.conninfo()) +
                                                " password=dummy");
        QVERIFY(click_and_wait(dialog, "Check"));
        QVERIFY(
            dialog.script(desk.overview()).contains("(public.keyless, public.t)\n  WITH (follow = false"));
        click(dialog, "Copy the fix");
        QCOMPARE(QGuiApplication::clipboard()->text(), "CREATE PUBLICATION tideline FOR TABLE public.t;");
        QVERIFY(click_and_wait(dialog, "Run it there"));
        QVERIFY(dialog.script(desk.overview()).contains("PUBLICATION 'tideline' FOR TABLES (public.t);"));
        click(dialog, "Write the SQL");
        desk.activate();
        QVERIFY(!desk.editor().text().contains("dummy"));
        QVERIFY(desk.run(Qt::Key_F5) && desk.wait_for_snapshot());

        ConnectDialog& second = open_dialog(desk);
        second.findChild<QLineEdit*>()->setText(QString::fromStdString(server.conninfo()));
        QVERIFY(click_and_wait(second, "Check") && desk.catch_up());
        QVERIFY(second.script(desk.overview()).startsWith("CREATE OR REPLACE SOURCE upstream_2 "));
    }

    void a_fix_that_is_chosen_while_another_runs_can_still_be_run() {
        const lessons::ScratchServer server;
        QCOMPARE(
            server.run("CREATE TABLE a (n int); CREATE TABLE b (n int); CREATE PUBLICATION p FOR TABLE a, b")
                .error,
            "");
        Desk desk;
        ConnectDialog& dialog = open_dialog(desk);
        dialog.findChild<QLineEdit*>()->setText(QString::fromStdString(server.conninfo()));
        QVERIFY(click_and_wait(dialog, "Check"));

        auto& findings = *dialog.findChild<QTreeWidget*>();
        QCOMPARE(findings.currentItem()->text(0), "public.a");
        connect(&button_in(dialog, "Run it there"), &QAbstractButton::clicked, &dialog,
                [&] { findings.setCurrentItem(findings.itemBelow(findings.currentItem())); });
        QVERIFY(click_and_wait(dialog, "Run it there"));
        QCOMPARE(findings.currentItem()->text(0), "public.b");
        QVERIFY(button_in(dialog, "Run it there").isEnabled());
    }

    void a_script_runs_upstream_a_sink_shares_the_connection_and_closing_releases_the_slot() {
        const lessons::ScratchServer server;
        QCOMPARE(server.run("CREATE TABLE t (a int PRIMARY KEY); CREATE PUBLICATION p FOR TABLE t").error,
                 "");
        const QTemporaryDir folder;
        Desk desk({}, folder.filePath("w.tideline"));
        QVERIFY(desk.run_script("CREATE SOURCE s FROM POSTGRES CONNECTION '" +
                                QString::fromStdString(server.conninfo()) +
                                " password=dummy' PUBLICATION 'p'; TABLE t"));
        QVERIFY(desk.catch_up());

        const Form form = sink_form(desk.overview());
        const QString known = std::ranges::find(form.fields, "conninfo", &FormField::key)->choices.value(0);
        const QString sink = form.script({{"name", "k"},
                                          {"object", "t"},
                                          {"into", "PostgreSQL"},
                                          {"conninfo", known},
                                          {"table", "result"}});
        QVERIFY(sink.contains("password secret") && !sink.contains("dummy"));
        QVERIFY(desk.run_script(sink));

        desk.type(
            "CREATE TEMP TABLE own (n int); DO $$ BEGIN INSERT INTO t VALUES (7); END $$; SELECT a, "
            "current_user FROM t");
        QMenu& places = *desk.window().action_list()[ActionId::RunIn]->menu();
        emit places.aboutToShow();
        places.actions().back()->trigger();
        QVERIFY(desk.editor().text().startsWith("-- Runs in PostgreSQL, through s\n"));
        QVERIFY(desk.run(Qt::Key_F5) && desk.wait_for_snapshot());
        QCOMPARE(shown_rows(desk.result().model()), QStringList{"7|scratch"});
        QVERIFY(desk.run_script("ALTER SOURCE s REFRESH; CALL tideline.flush()"));
        QVERIFY(desk.run_script("-- Runs in PostgreSQL, through s\nTABLE result") &&
                desk.wait_for_snapshot());
        QCOMPARE(shown_rows(desk.result().model()), QStringList{"7"});
        QVERIFY(desk.run_script("-- Runs in PostgreSQL, through gone\nDROP SINK k"));
        QVERIFY(desk.log().contains("no PostgreSQL source of that name"));

        const auto slots_kept = [&] { return server.run("SELECT 1 FROM pg_replication_slots").rows.size(); };
        QVERIFY(!may_close_after(desk, "Cancel"));
        QVERIFY(may_close_after(desk, "Keep the slot"));
        QCOMPARE(slots_kept(), 1);
        QVERIFY(may_close_after(desk, "Release it"));
        QCOMPARE(slots_kept(), 0);
    }

    void a_server_that_is_not_there_says_so() {
        const QTemporaryDir empty;
        Desk desk;
        ConnectDialog& dialog = open_dialog(desk);
        QTest::keyClicks(dialog.findChild<QLineEdit*>(), "port=1 password=dummy host=" + empty.path());
        QVERIFY(click_and_wait(dialog, "Check"));
        QVERIFY(dialog.findChild<Callout*>()->body().contains("could not connect"));
        QVERIFY(!button_in(dialog, "Write the SQL").isEnabled());
        dialog.reject();

        desk.activate();
        QVERIFY(desk.run_script("CALL epsio.attach('password=dummy port=1 host=" + empty.path() + "')"));
        QVERIFY(desk.log().contains("could not connect") && !desk.log().contains("dummy"));
    }
};

TIDELINE_SUITE(PostgresDialogTest);

}  // namespace tideline::widgets

#include "postgres_dialog_test.moc"
