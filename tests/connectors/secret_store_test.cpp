#include <QDirIterator>
#include <QTemporaryDir>

#include "storage/secret_store.h"
#include "support/suites.h"

namespace tideline {

class SecretStoreTest : public QObject {
    Q_OBJECT

    QTemporaryDir settings_;

private slots:
    void initTestCase() {
        qputenv("XDG_CONFIG_HOME", settings_.path().toUtf8());
        qunsetenv("DBUS_SESSION_BUS_ADDRESS");
    }

    void writes_nothing_until_given_a_secret() {
        QVERIFY(!make_user_secret_store()->get("absent"));
        QVERIFY(QDir(settings_.path()).isEmpty());
    }

    void keeps_replaces_and_removes() {
        const auto store = make_user_secret_store();
        store->put("../a", "first");
        store->put("b", "");
        store->put("../a", "line\nbreak");
        QCOMPARE(store->get("../a"), "line\nbreak");
        QCOMPARE(store->get("b"), "");
        store->remove("../a");
        store->remove("b");
        QVERIFY(!store->get("../a"));
    }

    void lets_only_the_owner_read() {
        make_user_secret_store()->put("key", "hunter2");
        QCOMPARE(make_user_secret_store()->get("key"), "hunter2");
        QDirIterator files(settings_.path(), QDir::Files, QDirIterator::Subdirectories);
        QCOMPARE(std::filesystem::status(files.next().toStdString()).permissions(),
                 std::filesystem::perms::owner_read | std::filesystem::perms::owner_write);
    }
};

TIDELINE_SUITE(SecretStoreTest);

}  // namespace tideline

#include "secret_store_test.moc"
