#include "lessons/lesson_panel.h"

#include <QBoxLayout>
#include <QBuffer>
#include <QComboBox>
#include <QImageReader>
#include <QListWidget>
#include <QPlainTextEdit>
#include <QSplitter>
#include <QTextBlock>
#include <QTextBrowser>
#include <QTimer>
#include <QToolButton>
#include <QtMath>

#include "editor/sql_colors.h"
#include "parts/card.h"
#include "parts/controls.h"
#include "parts/labels.h"
#include "parts/markdown.h"

namespace tideline::widgets {

/// Shows Markdown. It follows no link, and loads only the lesson's own pictures.
class StepProse final : public QTextBrowser {
public:
    explicit StepProse(const lessons::Lesson& lesson) : lesson_(lesson) {
        setAccessibleName(LessonPanel::tr("The step"));
        setFont(ui_font(15));
        setFrameShape(NoFrame);
        setOpenLinks(false);
        setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
        setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    }

    QVariant loadResource(int /*type*/, const QUrl& name) override {
        return load_figure(lesson_, name.path());
    }

    void show_step(std::size_t index) {
        set_markdown(*document(), step_markdown(lesson_, index));
        if (lesson_.steps[index].watch.empty()) return;
        QTextBlockFormat watch = document()->lastBlock().blockFormat();
        watch.setBackground(theme().accent.wash);
        watch.setTopMargin(12);
        QTextCursor(document()->lastBlock()).setBlockFormat(watch);
    }

    /// With its type at that part of its own size.
    int height_at(double scale) {
        QFont scaled = font();
        scaled.setPointSizeF(scaled.pointSizeF() * scale);
        document()->setDefaultFont(scaled);
        fit_pictures(*document(), qRound((width() - 12) * scale));
        document()->setTextWidth(width());
        return qCeil(document()->size().height());
    }

private:
    const lessons::Lesson& lesson_;
};

namespace {

QPlainTextEdit* make_code_box(const QString& name) {
    auto* box = new QPlainTextEdit;
    box->setAccessibleName(name);
    box->setPlaceholderText(name);
    box->setFont(code_font(12));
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
      place_(make_menu_chip(tr("Steps"),
                            [this](QMenu& menu) {
                                for (int step = 0; step < steps_->count(); ++step)
                                    add_choice(menu, steps_->item(step)->text(), step == steps_->currentRow(),
                                               [this, step] { emit step_chosen(step); });
                            })),
      steps_(new QListWidget),
      title_(make_paragraph(ui_font(16, QFont::DemiBold), Ink::Text)),
      status_(make_paragraph(ui_font(13, QFont::Medium), Ink::Muted)),
      text_(new StepProse(lesson)),
      upstream_sql_(make_code_box(tr("SQL for PostgreSQL"))),
      upstream_answer_(make_code_box(tr("PostgreSQL's answer"))) {
    setAccessibleName(tr("Lesson"));
    upstream_answer_->setReadOnly(true);
    color_sql(*upstream_sql_->document());
    auto* boxes = new QSplitter(Qt::Vertical);
    boxes->setHandleWidth(1);
    boxes->setContentsMargins(8, 0, 0, 0);
    for (QWidget* box : {upstream_sql_, upstream_answer_}) boxes->addWidget(box);
    boxes->setSizes({1000, 1000});
    stack_in(upstream_, {make_heading(tr("In PostgreSQL")), boxes});
    steps_->setObjectName("steps");
    steps_->setAccessibleName(tr("Steps"));
    steps_->setFont(ui_font(13));
    steps_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    steps_->setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    steps_->setFocusPolicy(Qt::NoFocus);
    for (std::size_t step = 0; step < lesson.steps.size(); ++step) steps_->addItem(QString());
    show_passed({});
    connect(steps_, &QListWidget::clicked, this,
            [this](const QModelIndex& step) { emit step_chosen(step.row()); });

    auto* name = new Readout(ui_font(13, QFont::Medium), Ink::Muted);
    name->set_text(QString::fromStdString(lesson.title));
    auto* heading = new QHBoxLayout;
    heading->addWidget(place_);
    heading->addStretch();
    for (QAction* action : others) heading->addWidget(make_action_chip(action));
    auto* buttons = new QHBoxLayout;
    for (QAction* action : {back, run, next})
        buttons->addWidget(make_action_chip(action), int{action == run});
    buttons->itemAt(1)->widget()->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);

    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(10, 0, 10, 3);
    layout->setSpacing(5);
    layout->addLayout(heading);
    for (QWidget* line : std::initializer_list<QWidget*>{name, steps_, title_}) layout->addWidget(line);
    layout->addWidget(text_, 1);
    for (const lessons::Choice& choice : lesson.choices) {
        const QString label = QString::fromStdString(choice.name);
        QComboBox* values = make_combo(label);
        for (const std::string& value : choice.values) values->addItem(QString::fromStdString(value));
        connect(values, &QComboBox::currentIndexChanged, this, &LessonPanel::choice_changed);
        choices_.emplace_back(in_a_row({make_label(ui_font(), Ink::Muted, label), values}), values);
        layout->addWidget(choices_.back().first);
    }
    layout->addWidget(status_);
    layout->addLayout(buttons);
    for (QWidget* line : std::initializer_list<QWidget*>{name, title_, status_})
        line->setContentsMargins(4, 0, 4, 0);

    text_->installEventFilter(this);
    connect(&ThemeWatch::instance(), &ThemeWatch::changed, this, [this] { show_step(step_); });
    show_step(0);
}

void LessonPanel::show_step(std::size_t index) {
    const lessons::Step& step = lesson_.steps.at(step_ = index);
    set_chip_choice(*place_, tr("Step %1 of %2").arg(index + 1).arg(lesson_.steps.size()));
    steps_->setCurrentRow(static_cast<int>(index));
    title_->setText(QString::fromStdString(step.title));
    text_->show_step(index);
    for (std::size_t i = 0; i < choices_.size(); ++i)
        choices_[i].first->setVisible(step.action.sql.find("{{" + lesson_.choices[i].name + "}}") !=
                                      std::string::npos);
    fit();
}

void LessonPanel::show_passed(const std::set<std::size_t>& steps) {
    for (std::size_t step = 0; step < lesson_.steps.size(); ++step) {
        steps_->item(static_cast<int>(step))
            ->setText(QString("%1. %2%3")
                          .arg(QString::number(step + 1), QString::fromStdString(lesson_.steps[step].title),
                               steps.contains(step) ? "  ✓" : ""));
    }
}

void LessonPanel::show_status(Ink ink, const QString& text) {
    set_ink(*status_, ink);
    status_->setText(text);
}

QString LessonPanel::status() const {
    return status_->text();
}

std::map<std::string, std::string> LessonPanel::chosen() const {
    std::map<std::string, std::string> values;
    for (std::size_t i = 0; i < choices_.size(); ++i)
        values[lesson_.choices[i].name] = choices_[i].second->currentText().toStdString();
    return values;
}

/// Later, since the text has yet to take the event.
bool LessonPanel::eventFilter(QObject* /*watched*/, QEvent* event) {
    if (event->type() == QEvent::Resize || event->type() == QEvent::FontChange)
        QTimer::singleShot(0, this, &LessonPanel::fit);
    return false;
}

void LessonPanel::fit() {
    constexpr int kSmallestPercent = 70;
    layout()->activate();
    const int list_height = steps_->count() * steps_->sizeHintForRow(0) + 4;
    const int room = text_->height() + (steps_->isHidden() ? 0 : steps_->height() + layout()->spacing());
    const bool has_list = text_->height_at(1) + list_height + layout()->spacing() <= room;
    steps_->setFixedHeight(list_height);
    steps_->setVisible(has_list);
    for (int percent = 100;
         !has_list && text_->height_at(percent / 100.0) > room && percent > kSmallestPercent;)
        percent -= 5;
}

QString step_markdown(const lessons::Lesson& lesson, std::size_t index) {
    const lessons::Step& step = lesson.steps.at(index);
    QString text = QString::fromStdString(index == 0 ? lesson.summary + "\n\n" + step.text : step.text);
    if (!step.watch.empty())
        text += "\n\n" + LessonPanel::tr("**Watch:** ") + QString::fromStdString(step.watch);
    return text;
}

QImage load_figure(const lessons::Lesson& lesson, const QString& name) {
    QByteArray bytes = QByteArray::fromStdString(lessons::read_figure(lesson, name.toStdString()));
    QBuffer buffer(&bytes);
    QImageReader reader(&buffer);
    // A drawing is made large enough to fill the column sharply.
    if (reader.format() == "svg") reader.setScaledSize(reader.size().scaled(1000, 2000, Qt::KeepAspectRatio));
    QImage figure = reader.read();
    // Given none, Qt would look for the file by itself.
    if (figure.isNull()) (figure = QImage(1, 1, QImage::Format_ARGB32)).fill(Qt::transparent);
    return figure;
}

}  // namespace tideline::widgets
