#include "inside/answer_panel.h"

#include <QBoxLayout>
#include <QToolButton>

#include "parts/card.h"
#include "parts/controls.h"
#include "theme/wording.h"
#include "time/span.h"

namespace tideline::widgets {
namespace {

/// Each part is a dataflow, so those after these wait until they are chosen.
constexpr qsizetype kMostUnasked = 12;
constexpr std::size_t kLongestWayBack = 30;

}  // namespace

AnswerPanel::AnswerPanel(PanelContext& context, const QString& name, QString hint)
    : context_(context),
      name_(name),
      hint_(std::move(hint)),
      back_(make_chip("←")),
      as_sql_(make_chip(tr("SQL"))),
      close_(make_chip("✕")) {
    setAccessibleName(name);
    const auto explain = [](QToolButton* chip, const QString& text) {
        chip->setAccessibleName(text);
        chip->setToolTip(text);
    };
    explain(back_, tr("Back to the question before"));
    explain(as_sql_, tr("Open as SQL"));
    explain(close_, tr("Close, and cancel what is running"));
    tabs_->setProperty("compact", true);
    tabs_->setFont(ui_font(12));
    tabs_->setExpanding(false);
    tabs_->setDrawBase(false);
    tabs_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    QWidget* heading = make_heading(in_a_row({back_, title_}), in_a_row({as_sql_, close_}));
    auto* row = static_cast<QBoxLayout*>(heading->layout());
    row->setContentsMargins(14, 0, 10, 0);
    for (QWidget* part : {row->itemAt(0)->widget(), row->itemAt(1)->widget()})
        part->layout()->setContentsMargins(0, 0, 0, 5);
    row->setStretch(0, 0);
    row->insertWidget(1, tabs_, 1, Qt::AlignBottom);
    message_->setAlignment(Qt::AlignCenter);
    message_->setMargin(14);
    pages_->addWidget(message_);
    stack_in(this, {heading, pages_});

    connect(tabs_, &QTabBar::currentChanged, this, [this] {
        is_tab_chosen_ = true;
        preferred_.clear();
        follow_time();
        refresh();
    });
    connect(back_, &QToolButton::clicked, this, [this] {
        drop_tables();
        questions_.pop_back();
        make_tables();
    });
    connect(as_sql_, &QToolButton::clicked, this, [this] { emit script_requested(current()->script()); });
    connect(close_, &QToolButton::clicked, this, [this] {
        clear();
        emit closed();
    });
    connect(&context.cursor, &TimeCursor::moved, this, &AnswerPanel::follow_time);
    connect(&context.feed, &OverviewFeed::updated, this, &AnswerPanel::follow_time);
    refresh();
}

void AnswerPanel::ask(Question question) {
    drop_tables();
    if (questions_.size() == kLongestWayBack) questions_.pop_front();
    questions_.push_back(std::move(question));
    make_tables();
}

void AnswerPanel::ask_afresh(Question question) {
    drop_tables();
    questions_.clear();
    ask(std::move(question));
}

void AnswerPanel::clear() {
    drop_tables();
    questions_.clear();
    refresh();
}

void AnswerPanel::prefer_changed(const QString& opening) {
    preferred_ = opening;
    refresh();
}

QStringList AnswerPanel::tab_titles() const {
    QStringList titles;
    for (int tab = 0; tab < tabs_->count(); ++tab) {
        if (tabs_->isTabVisible(tab)) titles << tabs_->tabText(tab);
    }
    return titles;
}

void AnswerPanel::showEvent(QShowEvent* /*event*/) {
    follow_time();
}

void AnswerPanel::hideEvent(QHideEvent* /*event*/) {
    if (questions_.empty() || questions_.back().moment) return;
    for (AnswerTable* table : std::as_const(tables_)) table->stop();
}

void AnswerPanel::drop_tables() {
    const QSignalBlocker quiet(tabs_);
    while (tabs_->count() > 0) tabs_->removeTab(0);
    qDeleteAll(std::exchange(tables_, {}));
    hold_.reset();
    preferred_.clear();
    is_tab_chosen_ = false;
}

void AnswerPanel::make_tables() {
    const Question& question = questions_.back();
    if (question.moment)
        hold_ = context_.engine.hold(question.timeline, question.moment->baseline(), "a question");
    for (const Question::Part& part : question.parts) {
        const QSignalBlocker quiet(tabs_);
        auto* table = new AnswerTable(context_, question, part);
        tables_ << table;
        pages_->addWidget(table);
        tabs_->addTab({});
        tabs_->setCurrentIndex(static_cast<int>(question.first));
        connect(table, &AnswerTable::changed, this, &AnswerPanel::refresh);
        connect(table, &AnswerTable::menu_opening, this,
                [this, table](QMenu* menu, const Line& line) { emit menu_opening(menu, *table, line); });
    }
    follow_time();
    refresh();
}

void AnswerPanel::follow_time() {
    if (!isVisible() || questions_.empty()) return;
    std::optional<Moment> moment = questions_.back().moment;
    if (const auto span = span_in_view(context_, questions_.back().timeline); span && !moment)
        moment = span->moment;
    for (qsizetype tab = 0; tab < tables_.size(); ++tab) {
        const bool is_unasked =
            tables_[tab]->part().showing != Question::Showing::OnceChosen && tab < kMostUnasked;
        if (is_unasked || tab == tabs_->currentIndex() || tables_[tab]->is_started())
            tables_[tab]->show_at(moment);
    }
}

/// A relation that only a function's body names, or a partition's parent, may turn out not to be read.
bool AnswerPanel::is_shown(const AnswerTable& table) const {
    if (const api::Failure* failure = table.failure())
        return !failure->message.starts_with("the query does not read");
    if (table.part().showing != Question::Showing::UnlessEmpty || !table.is_started()) return true;
    return table.digest() && !table.digest()->is_empty;
}

void AnswerPanel::refresh() {
    const QSignalBlocker quiet(tabs_);
    int wanted = tabs_->currentIndex();
    const bool may_move = !is_tab_chosen_ && !questions_.empty() && questions_.back().first == 0;
    for (int tab = static_cast<int>(tables_.size()); tab-- > 0;) {
        const AnswerTable& table = *tables_[tab];
        QString count = table.digest() ? table.digest()->count : QString();
        if (table.is_working()) count = "…";
        if (table.failure() != nullptr) count = "✗";
        const QString text = (plain_title(shortened(table.part().title, 32)) + ' ' + count).trimmed();
        if (text != tabs_->tabText(tab)) tabs_->setTabText(tab, text);
        if (is_shown(table) != tabs_->isTabVisible(tab)) tabs_->setTabVisible(tab, is_shown(table));
        const bool is_preferred = !preferred_.isEmpty() && table.part().title.startsWith(preferred_) &&
                                  table.digest() && table.digest()->first_change;
        if (is_preferred || (may_move && preferred_.isEmpty() && is_shown(table))) wanted = tab;
    }
    if (tabs_->isTabVisible(wanted)) tabs_->setCurrentIndex(wanted);
    const bool has_tab = tabs_->isTabVisible(tabs_->currentIndex());
    pages_->setCurrentIndex(has_tab ? tabs_->currentIndex() + 1 : 0);

    title_->setText(questions_.empty() ? name_ : shortened(title(), 28));
    title_->setToolTip(plain_tooltip(describe_question()));
    if (questions_.empty())
        message_->setText(hint_);
    else
        message_->setText(is_working() ? tr("Working it out…") : questions_.back().emptiness);
    if (!is_working()) hold_.reset();
    back_->setVisible(questions_.size() > 1);
    as_sql_->setVisible(has_tab);
    close_->setHidden(questions_.empty());
    emit refreshed();
}

QString AnswerPanel::describe_question() const {
    if (questions_.empty() || !questions_.back().moment) return title();
    const Question& question = questions_.back();
    return tr("%1, at %2")
        .arg(title(),
             format_time(question.moment->time, has_unix_times(context_.overview(), question.timeline)));
}

}  // namespace tideline::widgets
