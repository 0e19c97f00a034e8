#include "window/lesson_run.h"

#include <QPlainTextEdit>
#include <QRegularExpression>

#include "window/panels.h"

namespace tideline::widgets {

LessonRun::LessonRun(lessons::Lesson lesson, PanelContext& context, MainWindow& window, StatementQueue& queue,
                     bool runs_first_step)
    : lesson_(std::move(lesson)),
      engine_(context.engine),
      window_(window),
      queue_(queue),
      focus_(context, window),
      verdicts_([this](const std::pair<std::size_t, lessons::Verdict>& outcome) {
          checking_.get();
          if (outcome.second.holds && passed_.insert(outcome.first).second && outcome.first == step_)
              focus_.follow_run();
          refresh(outcome.first == step_ ? QString::fromStdString(outcome.second.obstacle) : "");
      }) {
    using enum ActionId;
    const ActionList& actions = window.action_list();
    panel_ = new LessonPanel(lesson_, actions[PreviousStep], actions[RunStep], actions[NextStep],
                             {actions[ResetLesson], actions[Present]});
    window.add_lesson(panel_, panel_->upstream());

    actions.on(PreviousStep, this, [this] { go_to(step_ - 1); });
    actions.on(NextStep, this, [this] { go_to(step_ + 1); });
    actions.on(RunStep, this, &LessonRun::run_step);
    actions.enable({ResetLesson, SaveHandout}, true);
    connect(panel_, &LessonPanel::step_chosen, this, [this](std::size_t step) {
        if (stage_ && step != step_) go_to(step);
    });
    connect(panel_, &LessonPanel::choice_changed, this, &LessonRun::write_script);
    connect(&panel_->upstream_sql(), &QPlainTextEdit::textChanged, this, &LessonRun::follow_edit);

    // However the learner runs SQL, and whatever they changed it to, the check asks the engine. A check is
    // SQL too, so one from a file waits until its own step is run.
    connect(&queue, &StatementQueue::busy_changed, this, [this] {
        if (stage_ && !queue_.busy() && (lesson_.is_built_in || asked_.contains(step_))) tried_.insert(step_);
        refresh();
    });
    connect(&check_timer_, &QTimer::timeout, this, &LessonRun::check);
    check_timer_.setInterval(std::chrono::milliseconds(200));
    prepare(runs_first_step && lesson_.is_built_in);
}

void LessonRun::prepare(bool runs_first_step) {
    using Prepared = std::pair<std::shared_ptr<const lessons::Stage>, QString>;
    refresh();
    upstream_.run(
        [lesson = lesson_]() -> Prepared {
            try {
                return {std::make_shared<const lessons::Stage>(lesson), {}};
            } catch (const std::runtime_error& error) {
                return {nullptr, QString::fromUtf8(error.what())};
            }
        },
        [this, runs_first_step](const Prepared& prepared) {
            if (!prepared.first) return refresh(prepared.second);
            stage_ = prepared.first;
            go_to(0);
            if (!runs_first_step) return;
            ran_unasked_ = step_sql();
            run_step();
        });
}

void LessonRun::discard_edits() const {
    if (editor_) editor_->setModified(false);
}

void LessonRun::go_to(std::size_t step) {
    emit leaving_step();
    panel_->show_step(step_ = step);
    write_script();
    // Each step is a script of its own, so that its results leave those of the others alone.
    editor_->set_id(QString::number(step));
    focus_.begin(lesson_.steps[step]);
    refresh();
}

void LessonRun::write_script() {
    if (!stage_) return;
    const lessons::Script& action = lesson_.steps[step_].action;
    const QString sql = QString::fromStdString(stage_->fill_in(action.sql, panel_->chosen()));
    panel_->upstream_sql().setPlainText(action.is_upstream ? sql.trimmed() : "");
    panel_->upstream_answer().clear();
    // A script that the learner has saved is theirs.
    if (!editor_ || !editor_->path().isEmpty()) {
        editor_ = window_.panels().editors->add_script("lesson.sql", {});
        connect(editor_, &SqlEditor::textChanged, this, &LessonRun::follow_edit);
    }
    QString text = action.is_upstream ? tr("-- This step runs in PostgreSQL.\n") : sql;
    if (const std::string& check = lesson_.steps[step_].check.sql; !lesson_.is_built_in && !check.empty()) {
        const QString checked = QString::fromStdString(stage_->fill_in(check, panel_->chosen())).trimmed();
        text += '\n' + tr("-- The step is then checked with:");
        for (const QString& line : checked.split(QRegularExpression("[\r\n]"))) text += "\n--   " + line;
    }
    editor_->replace_span({0, editor_->bytes().size()}, text);
    editor_->select_span({});
    discard_edits();
    QWidget* const editors = window_.panels().editors;
    window_.reveal(action.is_upstream ? panel_->upstream() : editor_.data());
    window_.work_area().conceal(action.is_upstream ? editors : panel_->upstream());
}

QString LessonRun::step_sql() const {
    if (lesson_.steps[step_].action.is_upstream) return panel_->upstream_sql().toPlainText();
    return editor_ ? editor_->text() : QString();
}

bool LessonRun::was_run_unasked() const {
    return step_ == 0 && ran_unasked_ == step_sql();
}

void LessonRun::follow_edit() {
    if (ran_unasked_) refresh();
}

void LessonRun::run_step() {
    asked_.insert(step_);
    passed_.erase(step_);
    tried_.erase(step_);
    if (lesson_.steps[step_].action.is_upstream) {
        upstream_.run(
            [stage = stage_, sql = step_sql().toStdString()] {
                return lessons::to_text(stage->run_upstream(sql));
            },
            [this, step = step_](const std::string& answer) {
                if (step == step_)
                    panel_->upstream_answer().setPlainText(QString::fromStdString(answer).trimmed());
                tried_.insert(step);
                refresh();
            });
    } else {
        if (!editor_) write_script();
        window_.reveal(editor_);
        queue_.enqueue(editor_->prepare(SqlEditor::Scope::All));
        if (!queue_.busy()) tried_.insert(step_);
    }
    refresh();
}

void LessonRun::check() {
    if (checking_.valid()) return;
    lessons::Script script = lesson_.steps[step_].check;
    script.sql = stage_->fill_in(script.sql, panel_->chosen());
    checking_ = std::async(std::launch::async, [this, script, step = step_, send = verdicts_.sender()] {
        send({step, script.sql.empty() ? lessons::Verdict{true} : stage_->check(engine_, script)});
    });
}

void LessonRun::refresh(const QString& obstacle) {
    using enum ActionId;
    const lessons::Step& step = lesson_.steps[step_];
    const bool is_busy = queue_.busy() || upstream_.busy();
    const ActionList& actions = window_.action_list();
    actions.enable({PreviousStep}, stage_ && step_ > 0);
    actions.enable({NextStep}, stage_ && step_ + 1 < lesson_.steps.size());
    actions.enable({RunStep}, stage_ && !is_busy && !was_run_unasked());

    const bool is_checking = tried_.contains(step_) && !has_passed() && !is_busy;
    if (is_checking != check_timer_.isActive()) is_checking ? check_timer_.start() : check_timer_.stop();
    panel_->show_passed(passed_);
    const QString claim = QString::fromStdString(step.claim);
    if (!stage_) {
        panel_->show_status(obstacle.isEmpty() ? Ink::Muted : Ink::Bad,
                            obstacle.isEmpty() ? tr("Getting ready…") : obstacle);
    } else if (has_passed()) {
        QString status = "✓ " + claim;
        if (was_run_unasked()) status += ' ' + tr("This step has been run for you.");
        if (step_ + 1 == lesson_.steps.size()) status += ' ' + tr("That is the end of the lesson.");
        panel_->show_status(Ink::Good, status);
    } else if (is_checking) {
        panel_->show_status(Ink::Caution,
                            tr("Not yet: %1").arg(claim) + (obstacle.isEmpty() ? "" : " (" + obstacle + ")"));
    } else if (is_busy) {
        panel_->show_status(Ink::Muted, tr("Running…"));
    } else {
        panel_->show_status(Ink::Muted, step.action.is_refused
                                            ? tr("Run the step. It is meant to end in an error.")
                                            : tr("Run the step, as it is or changed."));
    }
    emit changed();
}

}  // namespace tideline::widgets
