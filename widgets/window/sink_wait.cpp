#include "window/sink_wait.h"

#include <QEventLoop>
#include <QTimer>

#include "bridge/lookup.h"
#include "parts/closing_box.h"
#include "theme/wording.h"

namespace tideline::widgets {
namespace {

/// A shorter wait shows no dialog.
constexpr std::chrono::milliseconds kUnnoticedWait{400};

}  // namespace

bool await_sinks(api::Engine& engine, QWidget& window) {
    ClosingBox box(QObject::tr("Waiting for the sinks to write their changes…"), window);
    QEventLoop pause;
    bool has_written = false;
    Lookup flush;
    flush.ask(engine, {"CALL tideline.flush()"}, [&](const Answer& answer) {
        pause.quit();
        has_written = !answer.failure;
        if (has_written) return box.accept();
        box.show_problem(QObject::tr("Not everything has been written: %1")
                             .arg(QString::fromStdString(answer.failure->message)),
                         failure_explanation(*answer.failure));
    });
    QTimer::singleShot(kUnnoticedWait, &pause, &QEventLoop::quit);
    pause.exec(QEventLoop::ExcludeUserInputEvents);
    if (!has_written) box.exec();
    return has_written || box.closes_anyway();
}

}  // namespace tideline::widgets
