#include "window/sink_wait.h"

#include <QEventLoop>
#include <QMessageBox>
#include <QPushButton>
#include <QTimer>

#include "bridge/lookup.h"
#include "theme/wording.h"

namespace tideline::widgets {
namespace {

/// A shorter wait shows no dialog.
constexpr std::chrono::milliseconds kUnnoticedWait{400};

}  // namespace

bool await_sinks(api::Engine& engine, QWidget& window) {
    QMessageBox box(QMessageBox::Information, QObject::tr("Close Tideline"),
                    QObject::tr("Waiting for the sinks to write their changes…"), QMessageBox::NoButton,
                    &window);
    box.setTextFormat(Qt::PlainText);
    const QPushButton* close_anyway =
        box.addButton(QObject::tr("Close anyway"), QMessageBox::DestructiveRole);
    box.setDefaultButton(box.addButton(QObject::tr("Keep open"), QMessageBox::RejectRole));

    QEventLoop pause;
    bool has_written = false;
    Lookup flush;
    flush.ask(engine, {"CALL tideline.flush()"}, [&](const Answer& answer) {
        pause.quit();
        has_written = !answer.failure;
        if (has_written) return box.accept();
        box.setIcon(QMessageBox::Warning);
        box.setText(QObject::tr("Not everything has been written: %1\n\n%2")
                        .arg(QString::fromStdString(answer.failure->message),
                             shortened(failure_explanation(*answer.failure), 2000)));
    });
    QTimer::singleShot(kUnnoticedWait, &pause, &QEventLoop::quit);
    pause.exec(QEventLoop::ExcludeUserInputEvents);
    if (!has_written) box.exec();
    return has_written || box.clickedButton() == close_anyway;
}

}  // namespace tideline::widgets
