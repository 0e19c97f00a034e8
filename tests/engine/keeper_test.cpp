// The processes that keep a lesson's scratch resources.
#include "lessons/keeper.h"

#include <QDir>

#include "support/suites.h"

namespace tideline {

class KeeperTest : public QObject {
    Q_OBJECT

private slots:
    /// A keeper hears only that its input has closed, just as when the program is killed.
    void a_scratch_folder_goes_with_its_keeper() {
        QDir folder;
        {
            const lessons::Keeper keeper("scratch-folder.sh");
            folder.setPath(QString::fromStdString(keeper.value()));
            QVERIFY(folder.mkdir("inner"));
        }
        QVERIFY(!folder.exists());
    }
};

TIDELINE_SUITE(KeeperTest);

}  // namespace tideline

#include "keeper_test.moc"
