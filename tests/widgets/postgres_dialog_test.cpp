#include <QLineEdit>
#include <QPushButton>
#include <QTreeWidget>

#include "desk.h"
#include "postgres/connect_dialog.h"
#include "support/suites.h"

namespace tideline::widgets {

class PostgresDialogTest : public QObject {
    Q_OBJECT

    static ConnectDialog& open_dialog(Desk& desk) {
        desk.workbench().window().action_list()[ActionId::ConnectPostgres]->trigger();
        return *desk.workbench().window().findChild<ConnectDialog*>();
    }

    [[nodiscard]] static bool click_and_wait(ConnectDialog& dialog, const QString& label) {
        bool is_checked = false;
        const QObject scope;
        connect(&dialog, &ConnectDialog::checked, &scope, [&] { is_checked = true; });
        click(dialog, label);
        return wait_until(&dialog, &ConnectDialog::checked, [&] { return is_checked; });
    }

private slots:
    void a_scratch_server_is_checked_listed_and_followed() {
        Desk desk;
        ConnectDialog& dialog = open_dialog(desk);
        QVERIFY(click_and_wait(dialog, "Start a scratch PostgreSQL"));
        const QTreeWidgetItem* table =
            *QTreeWidgetItemIterator(dialog.findChild<QTreeWidget*>(), QTreeWidgetItemIterator::Checked);
        QVERIFY(table != nullptr);
        QCOMPARE(table->text(0) + " " + table->text(1), "public.employees Ready");
        click(dialog, "Write the SQL");
        desk.activate();
        QVERIFY(desk.run(Qt::Key_F5));
        QVERIFY(desk.wait_for_snapshot());
        QCOMPARE(shown_rows(desk.result().model()).size(), 10);
    }

    void what_to_run_upstream_can_be_copied_and_the_password_stays_out_of_the_script() {
        const lessons::ScratchServer server;
        QCOMPARE(
            server.run("CREATE TABLE t (a int); CREATE TABLE u (a int); CREATE PUBLICATION p FOR TABLE t, u")
                .error,
            "");
        Desk desk;
        ConnectDialog& dialog = open_dialog(desk);
        dialog.findChild<QLineEdit*>()->setText(QString::fromStdString(server.conninfo()) +
                                                " password=dummy");
        QVERIFY(click_and_wait(dialog, "Check"));
        const QString fix = dialog.findChild<Callout*>()->explanation().data;
        QCOMPARE(server.run(fix.toStdString()).error, "");
        QVERIFY(click_and_wait(dialog, "Check"));
        click(dialog, "Write the SQL");
        desk.activate();
        QVERIFY(!desk.editor().text().contains("dummy"));
        QVERIFY(desk.run(Qt::Key_F5) && desk.wait_for_snapshot());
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
