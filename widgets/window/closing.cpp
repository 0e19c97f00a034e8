#include "window/closing.h"

#include <QEventLoop>
#include <QMessageBox>
#include <QPushButton>

#include "window/panels.h"

namespace tideline::widgets {
namespace {

bool has_definitions(const api::Overview& overview) {
    return !overview.declarations.empty() ||
           std::ranges::any_of(overview.objects, [](const api::Object& object) {
               return object.kind != api::ObjectKind::Subscription && !object.schema.starts_with("pg_temp_");
           });
}

int ask_about_loss(QWidget& window, const QString& text, QMessageBox::StandardButtons buttons) {
    QMessageBox question(QMessageBox::NoIcon, QObject::tr("Close Tideline"), {},
                         buttons | QMessageBox::Discard | QMessageBox::Cancel, &window);
    question.setTextFormat(Qt::PlainText);
    question.setText(text);
    question.setDefaultButton(buttons.testFlag(QMessageBox::Save) ? QMessageBox::Save : QMessageBox::Cancel);
    if (QAbstractButton* save = question.button(QMessageBox::Save))
        save->setText(QObject::tr("&Save as a workspace…"));
    return question.exec();
}

/// Until the overview names the file, which is what has the window write its own part.
bool save_and_wait(PanelContext& context, WorkspaceCommands& workspaces) {
    const StatementPtr saving = workspaces.choose_and_save();
    if (!saving) return false;
    QEventLoop waiting;
    QObject::connect(&context.feed, &OverviewFeed::updated, &waiting, [&] {
        if (saving->finished() &&
            (saving->state() != Statement::State::Done || !context.overview().workspace.empty()))
            waiting.quit();
    });
    waiting.exec(QEventLoop::ExcludeUserInputEvents);
    return saving->state() == Statement::State::Done;
}

}  // namespace

bool keep_work(PanelContext& context, MainWindow& window, WorkspaceCommands& workspaces,
               WorkspaceMemory& memory, bool is_scratch) {
    const bool has_work = has_definitions(context.overview()) || window.panels().dashboards->has_tiles();
    if (context.overview().workspace.empty() && has_work && !is_scratch) {
        const int answer = ask_about_loss(
            window, QObject::tr("The database is only in memory. Save it, with its scripts and dashboards?"),
            QMessageBox::Save);
        if (answer == QMessageBox::Save ? !save_and_wait(context, workspaces)
                                        : answer != QMessageBox::Discard)
            return false;
    }
    if (const QString problem = memory.flush();
        !problem.isEmpty() && ask_about_loss(window, problem, {}) != QMessageBox::Discard)
        return false;
    if (!window.panels().editors->release_all()) return false;
    memory.flush();  // A script may have just been given a file.
    return true;
}

}  // namespace tideline::widgets
