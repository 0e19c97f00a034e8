#pragma once

#include <QWidget>
#include <map>
#include <set>

#include "lessons/lesson.h"
#include "theme/theme.h"

class QComboBox;
class QLabel;
class QListWidget;
class QPlainTextEdit;
class QToolButton;

namespace tideline::widgets {

class StepProse;

/// A column that shows one step of a lesson: its text, what to watch and how its check stands, under the list
/// of all the steps. The list, and then the size of the type, give way before any text is cut off.
class LessonPanel : public QWidget {
    Q_OBJECT

public:
    /// The actions get a button each.
    LessonPanel(const lessons::Lesson& lesson, QAction* back, QAction* run, QAction* next,
                const QList<QAction*>& others);

    void show_step(std::size_t index);
    void show_passed(const std::set<std::size_t>& steps);
    void show_status(Ink ink, const QString& text);
    QString status() const;
    std::map<std::string, std::string> chosen() const;

    /// For a step that runs in PostgreSQL, whose SQL would mean something else in the editor.
    QWidget* upstream() const { return upstream_; }
    QPlainTextEdit& upstream_sql() const { return *upstream_sql_; }
    QPlainTextEdit& upstream_answer() const { return *upstream_answer_; }

signals:
    void choice_changed();
    void step_chosen(std::size_t index);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void fit();

    const lessons::Lesson& lesson_;
    std::size_t step_ = 0;
    QToolButton* place_;
    QListWidget* steps_;
    QLabel *title_, *status_;
    StepProse* text_;
    QWidget* upstream_ = new QWidget;
    QPlainTextEdit *upstream_sql_, *upstream_answer_;
    std::vector<std::pair<QWidget*, QComboBox*>> choices_;  ///< Each with its label, and alone.
};

/// A step's text and what it says to watch, after the lesson's summary if it is the first.
QString step_markdown(const lessons::Lesson& lesson, std::size_t index);
/// A picture that the lesson's text names, or a blank one if it cannot be read.
QImage load_figure(const lessons::Lesson& lesson, const QString& name);

}  // namespace tideline::widgets
