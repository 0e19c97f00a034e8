#include "lessons/lesson_panel.h"

#include <QAction>
#include <QComboBox>
#include <QPlainTextEdit>
#include <QTextBlock>
#include <QTextBrowser>

#include "parts/card.h"
#include "parts/controls.h"
#include "parts/labels.h"

namespace tideline::widgets {
namespace {

/// Shows Markdown, but follows no context and loads no picture.
class Prose final : public QTextBrowser {
public:
    explicit Prose(const QString& name) {
        setAccessibleName(name);
        setFrameShape(NoFrame);
        setOpenLinks(false);
        setMinimumHeight(40);
    }

    QVariant loadResource(int /*type*/, const QUrl& /*name*/) override { return QImage(); }
    QSize sizeHint() const override { return {200, 40}; }
};

void set_markdown(QTextBrowser& prose, const std::string& markdown) {
    prose.document()->setMarkdown(QString::fromStdString(markdown),
                                  QTextDocument::MarkdownFeatures(QTextDocument::MarkdownDialectGitHub) |
                                      QTextDocument::MarkdownNoHTML);
    // Qt would set code in a font of its own, at a size of its own.
    for (QTextBlock block = prose.document()->begin(); block.isValid(); block = block.next()) {
        for (const QTextLayout::FormatRange& range : block.textFormats()) {
            if (!range.format.fontFixedPitch()) continue;
            QTextCursor cursor(block);
            cursor.setPosition(block.position() + range.start);
            cursor.setPosition(cursor.position() + range.length, QTextCursor::KeepAnchor);
            QTextCharFormat code;
            code.setFontFamilies(code_font().families());
            cursor.setCharFormat(code);
        }
    }
}

QPlainTextEdit* make_code_box(const QString& name) {
    auto* box = new QPlainTextEdit;
    box->setAccessibleName(name);
    box->setPlaceholderText(name);
    box->setMinimumHeight(40);
    box->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    box->setTabChangesFocus(true);
    return box;
}

QToolButton* make_action_chip(QAction* action) {
    QToolButton* chip = make_chip({});
    chip->setDefaultAction(action);
    return chip;
}

}  // namespace

LessonPanel::LessonPanel(const lessons::Lesson& lesson, QAction* back, QAction* run, QAction* next,
                         const QList<QAction*>& others)
    : lesson_(lesson),
      place_(make_label(ui_font(), Ink::Muted)),
      title_(make_label(ui_font(), Ink::Text)),
      status_(make_paragraph(ui_font(), Ink::Muted)),
      text_(new Prose(tr("The step"))),
      watch_(new Prose(tr("What to watch"))),
      upstream_sql_(make_code_box(tr("SQL for PostgreSQL"))),
      upstream_answer_(make_code_box(tr("PostgreSQL's answer"))) {
    setAccessibleName(tr("Lesson"));
    upstream_answer_->setReadOnly(true);
    title_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    status_->setContentsMargins(4, 0, 4, 0);

    auto* heading = new QHBoxLayout;
    heading->setContentsMargins(4, 0, 0, 0);
    heading->setSpacing(4);
    heading->addWidget(place_);
    heading->addSpacing(8);
    heading->addWidget(title_, 1);
    for (const lessons::Choice& choice : lesson.choices) {
        const QString name = QString::fromStdString(choice.name);
        QComboBox* values = make_combo(name);
        for (const std::string& value : choice.values) values->addItem(QString::fromStdString(value));
        connect(values, &QComboBox::currentIndexChanged, this, &LessonPanel::choice_changed);
        choices_.emplace_back(in_a_row({make_label(ui_font(), Ink::Muted, name), values}), values);
        heading->addWidget(choices_.back().first);
    }
    for (QAction* action : {back, run, next}) heading->addWidget(make_action_chip(action));
    heading->addSpacing(12);
    for (QAction* action : others) heading->addWidget(make_action_chip(action));

    auto* outcome = new QVBoxLayout;
    outcome->addWidget(watch_, 1);
    outcome->addWidget(status_);
    auto* columns = new QHBoxLayout;
    columns->setSpacing(16);
    columns->addWidget(text_, 5);
    columns->addWidget(upstream_sql_, 6);
    columns->addWidget(upstream_answer_, 2);
    columns->addLayout(outcome, 4);

    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(10, 6, 10, 6);
    layout->setSpacing(2);
    layout->addLayout(heading);
    layout->addLayout(columns, 1);
    set_large(false);
}

void LessonPanel::show_step(std::size_t index) {
    const lessons::Step& step = lesson_.steps.at(step_ = index);
    place_->setText(tr("%1 · %2 of %3")
                        .arg(QString::fromStdString(lesson_.title), QString::number(index + 1),
                             QString::number(lesson_.steps.size())));
    title_->setText(QString::fromStdString(step.title));
    set_markdown(*text_, index == 0 ? lesson_.summary + " " + step.text : step.text);
    set_markdown(*watch_, step.watch.empty() ? "" : tr("**Watch:** ").toStdString() + step.watch);
    for (QWidget* box : {upstream_sql_, upstream_answer_}) box->setVisible(step.action.is_upstream);
    for (std::size_t i = 0; i < choices_.size(); ++i)
        choices_[i].first->setVisible(step.action.sql.find("{{" + lesson_.choices[i].name + "}}") !=
                                      std::string::npos);
}

void LessonPanel::show_status(Ink ink, const QString& text) {
    set_ink(*status_, ink);
    status_->setText(text);
}

QString LessonPanel::status() const {
    return status_->text();
}

void LessonPanel::set_large(bool is_large) {
    const int pixels = is_large ? 21 : 14;
    for (QWidget* text : std::initializer_list<QWidget*>{place_, text_, watch_})
        text->setFont(ui_font(pixels));
    title_->setFont(ui_font(pixels, QFont::DemiBold));
    status_->setFont(ui_font(pixels, QFont::Medium));
    for (QWidget* box : {upstream_sql_, upstream_answer_}) box->setFont(code_font(pixels - 2));
    show_step(step_);
}

std::map<std::string, std::string> LessonPanel::chosen() const {
    std::map<std::string, std::string> values;
    for (std::size_t i = 0; i < choices_.size(); ++i)
        values[lesson_.choices[i].name] = choices_[i].second->currentText().toStdString();
    return values;
}

}  // namespace tideline::widgets
