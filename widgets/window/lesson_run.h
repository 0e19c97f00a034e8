#pragma once

#include <QPointer>
#include <QTimer>

#include <future>
#include <set>

#include "bridge/background.h"
#include "bridge/statement_queue.h"
#include "lessons/lesson_panel.h"
#include "lessons/stage.h"
#include "window/main_window.h"
#include "window/step_focus.h"

namespace tideline::widgets {

class SqlEditor;

/// One lesson being taken in a window: puts each step's SQL in the editor, and checks the engine after it
/// runs.
class LessonRun : public QObject {
    Q_OBJECT

public:
    /// With `runs_first_step`, it does not wait to be asked.
    LessonRun(lessons::Lesson lesson, PanelContext& context, MainWindow& window, StatementQueue& queue,
              bool runs_first_step);

    LessonPanel& panel() const { return *panel_; }
    std::size_t step() const { return step_; }
    bool has_passed() const { return passed_.contains(step_); }
    const lessons::Lesson& lesson() const { return lesson_; }
    StepFocus& focus() { return focus_; }
    /// Whether the step has been started, however that went.
    bool was_run() const { return asked_.contains(step_) || tried_.contains(step_); }
    /// As the learner has it now.
    QString step_sql() const;
    void go_to(std::size_t step);
    /// So that closing the window does not ask about the lesson's own text.
    void discard_edits() const;

signals:
    void changed();
    /// Just before another step is shown.
    void leaving_step();

private:
    void prepare(bool runs_first_step);
    void write_script();
    /// Running it again would only find its objects there already.
    bool was_run_unasked() const;
    void follow_edit();
    void run_step();
    void check();
    void refresh(const QString& obstacle = {});

    const lessons::Lesson lesson_;
    api::Engine& engine_;
    MainWindow& window_;
    StatementQueue& queue_;
    LessonPanel* panel_;
    StepFocus focus_;
    QPointer<SqlEditor> editor_;

    std::shared_ptr<const lessons::Stage> stage_;
    std::size_t step_ = 0;
    std::set<std::size_t> asked_, tried_, passed_;
    std::optional<QString> ran_unasked_;  ///< The first step's SQL.
    Background upstream_;
    QTimer check_timer_;
    Mailbox<std::pair<std::size_t, lessons::Verdict>> verdicts_;
    /// Last, so that a check in progress ends before what it uses goes.
    std::future<void> checking_;
};

}  // namespace tideline::widgets
