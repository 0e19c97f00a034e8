#pragma once

#include "time/panel_context.h"
#include "window/handout_recorder.h"

namespace tideline::widgets {

/// The Lessons menu: choosing a lesson, and finding it a scratch workspace.
class LessonCommands : public QObject {
    Q_OBJECT

public:
    LessonCommands(PanelContext& context, MainWindow& window, StatementQueue& queue);

    /// In this window, whose database should be empty. `name` is a built-in lesson's, or a file's.
    /// Throws std::runtime_error if it cannot be read.
    void start(const std::string& name, bool runs_first_step);
    /// Here if this window is unused or has a lesson, and otherwise in another.
    void request(const std::string& name, bool runs_first_step = false);
    /// Null unless a lesson has been started.
    LessonRun* run() const { return run_.get(); }

signals:
    void object_selected(tideline::api::Id object);
    /// For a lesson that needs a fresh database. The window has closed, if the lesson is to take its place.
    void fresh_start_wanted(const QString& name, bool in_place);

private:
    void write_new_lesson();
    void ask_for_handout();

    PanelContext& context_;
    MainWindow& window_;
    StatementQueue& queue_;
    std::string name_;
    std::unique_ptr<LessonRun> run_;
    std::unique_ptr<HandoutRecorder> handout_;
};

}  // namespace tideline::widgets
