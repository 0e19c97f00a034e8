#include "window/lesson_commands.h"

#include <QFileDialog>

#include "window/panels.h"

namespace tideline::widgets {

LessonCommands::LessonCommands(PanelContext& context, MainWindow& window, StatementQueue& queue)
    : context_(context), window_(window), queue_(queue) {
    using enum ActionId;
    const ActionList& actions = window.action_list();
    for (const std::string& name : lessons::built_in_lessons()) {
        QMenu& menu = *actions[Lessons]->menu();
        const QString title = QString("%1. %2")
                                  .arg(menu.actions().size() + 1)
                                  .arg(QString::fromStdString(lessons::load_lesson(name).title));
        menu.addAction(title, this, [this, name] { request(name); });
    }
    actions.on(OpenLesson, this, [this] {
        const QString path = QFileDialog::getOpenFileName(&window_, tr("Open a lesson"), {},
                                                          tr("Lessons (*.md);;All files (*)"));
        if (!path.isEmpty()) request(path.toStdString());
    });
    actions.on(ResetLesson, this, [this] { request(name_); });
    actions.on(Present, this, &LessonCommands::size_lesson);
    actions.on(AuctionDemo, this, [this] { request("auction", true); });
    actions.enable({PreviousStep, RunStep, NextStep, ResetLesson}, false);
}

void LessonCommands::start(const std::string& name, bool runs_first_step) {
    run_ = std::make_unique<LessonRun>(lessons::load_lesson(name), context_.engine, window_, queue_,
                                       runs_first_step);
    name_ = name;
    // Once the window has been laid out.
    QTimer::singleShot(0, this, &LessonCommands::size_lesson);
}

void LessonCommands::request(const std::string& name, bool runs_first_step) try {
    const api::Overview& overview = context_.overview();
    const bool is_unused =
        overview.workspace.empty() && overview.objects.empty() && window_.panels().editors->tab_count() == 0;
    if (!run_ && is_unused) return start(name, runs_first_step);
    lessons::load_lesson(name);  // While there is still a window to show a mistake in.
    const bool in_place = run_ && overview.workspace.empty();
    if (in_place) run_->discard_edits();
    if (!in_place || window_.close()) emit fresh_start_wanted(QString::fromStdString(name), in_place);
} catch (const std::runtime_error& error) {
    window_.panels().log->add_problem(QString::fromUtf8(error.what()));
}

void LessonCommands::size_lesson() const {
    if (run_) run_->set_large(window_.action_list()[ActionId::Present]->isChecked());
}

}  // namespace tideline::widgets
