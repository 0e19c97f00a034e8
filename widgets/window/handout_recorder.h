#pragma once

#include "lessons/handout.h"
#include "window/lesson_run.h"

namespace tideline::widgets {

/// Records what each step of a lesson did as it passes. Asked for a handout, it first runs the steps that are
/// left.
class HandoutRecorder : public QObject {
    Q_OBJECT

public:
    HandoutRecorder(LessonRun& run, MainWindow& window);

    std::size_t steps_left() const { return run_.lesson().steps.size() - records_.size(); }
    void save(const QString& path);

private:
    bool is_due() const { return run_.has_passed() && !records_.contains(run_.step()); }
    void record();
    void play();

    LessonRun& run_;
    MainWindow& window_;
    std::map<std::size_t, StepRecord> records_;
    QString error_;  ///< The latest in this step.
    QString path_;   ///< Set while the steps are being run for a handout.
    QTimer settling_, patience_;
};

}  // namespace tideline::widgets
