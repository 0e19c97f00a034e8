// The processes that keep a lesson's scratch resources.
#include "lessons/scoped_process.h"

#include <QDir>

#include "support/suites.h"

namespace tideline {

class ScopedProcessTest : public QObject {
    Q_OBJECT

private slots:
    /// A process hears only that its input has closed, just as when the program is killed.
    void a_scratch_folder_goes_with_its_process() {
        QDir folder;
        {
            const lessons::ScopedProcess process("scratch-folder.sh");
            folder.setPath(QString::fromStdString(process.value()));
            QVERIFY(folder.mkdir("inner"));
        }
        QVERIFY(!folder.exists());
    }
};

TIDELINE_SUITE(ScopedProcessTest);

}  // namespace tideline

#include "scoped_process_test.moc"
