#include "window/lesson_commands.h"

#include <QFileDialog>

#include "editor/script_files.h"
#include "parts/file_choice.h"
#include "parts/questions.h"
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
    actions.on(NewLesson, this, &LessonCommands::write_new_lesson);
    actions.on(SaveHandout, this, &LessonCommands::ask_for_handout);
    actions.on(AuctionDemo, this, [this] { request("auction", true); });
    actions.enable({PreviousStep, RunStep, NextStep, ResetLesson, SaveHandout}, false);
}

void LessonCommands::start(const std::string& name, bool runs_first_step) {
    run_ =
        std::make_unique<LessonRun>(lessons::load_lesson(name), context_, window_, queue_, runs_first_step);
    name_ = name;
    handout_ = std::make_unique<HandoutRecorder>(*run_, window_);
    connect(&run_->focus(), &StepFocus::object_named, this, &LessonCommands::object_selected);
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

void LessonCommands::write_new_lesson() try {
    const QString path =
        choose_file_to_save(&window_, tr("Write a new lesson"), "lesson", {tr("Lessons (*.md)")});
    if (path.isEmpty()) return;
    write_script_file(path, lessons::lesson_template());
    window_.reveal(window_.panels().editors);
    window_.panels().editors->open_text(path);
} catch (const FileError& error) {
    window_.panels().log->add_problem(QString::fromUtf8(error.what()));
}

void LessonCommands::ask_for_handout() {
    const QString path = choose_file_to_save(&window_, tr("Save as a handout"), "handout",
                                             {tr("HTML (*.html)"), tr("PDF (*.pdf)")});
    if (path.isEmpty()) return;
    if (run_->lesson().is_built_in || handout_->steps_left() == 0) return handout_->save(path);
    ask_to_confirm(
        &window_, tr("Save as a handout"),
        tr("A handout has real results, so the steps that are left will be run now, with your rights."),
        tr("Run them"), [this, path] { handout_->save(path); });
}

}  // namespace tideline::widgets
