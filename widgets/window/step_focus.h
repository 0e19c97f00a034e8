#pragma once

#include <QPointer>

#include "lessons/lesson.h"
#include "time/panel_context.h"
#include "window/main_window.h"

namespace tideline::widgets {

class ResultPage;

/// Brings forward whatever a lesson's step says to watch: a panel, an object, a result's tab or its changes.
class StepFocus : public QObject {
    Q_OBJECT

public:
    StepFocus(PanelContext& context, MainWindow& window);

    /// As the step opens, and again once it has run, when what it names exists.
    void begin(const lessons::Step& step);
    void follow_run();

    /// The panels that the step names, and the results that it has made.
    const QList<QWidget*>& panels() const { return named_; }
    const QList<QPointer<ResultPage>>& results() const { return made_; }

signals:
    void object_named(tideline::api::Id object);

private:
    bool is_about_operators() const { return watch_.contains("**Operators**"); }
    void select_object();
    void show_result();

    PanelContext& context_;
    MainWindow& window_;
    QString watch_;
    QList<QWidget*> named_;
    QList<QPointer<ResultPage>> made_;
    QPointer<ResultPage> showing_changes_;
};

}  // namespace tideline::widgets
