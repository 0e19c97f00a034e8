#include "results/result_page.h"

#include <QBoxLayout>
#include <QJsonArray>
#include <QMenu>

#include "bridge/event_times.h"
#include "bridge/sql_text.h"
#include "editor/script_text.h"
#include "inspector/explanations.h"
#include "parts/badge.h"
#include "parts/file_choice.h"
#include "results/result_words.h"
#include "results/row_dialog.h"
#include "results/row_edits.h"
#include "theme/wording.h"

namespace tideline::widgets {

ResultPage::ResultPage(PanelContext& context, StatementPtr statement, const api::Started& result)
    : context_(context),
      statement_(std::move(statement)),
      source_(context, *statement_, result),
      bar_(new ResultBar(source_.has_past())),
      rows_(make_table(SheetPart::Rows)),
      changes_(make_table(SheetPart::Changes)),
      chart_(new ChartView(source_)) {
    lay_out();
    connect_controls();
    connect(&source_, &ResultSource::changed, this, &ResultPage::refresh);
    connect(statement_.get(), &Statement::state_changed, this, &ResultPage::refresh);
    connect(&context.feed, &OverviewFeed::updated, this, &ResultPage::follow_overview);
    follow_overview();
}

ResultPage::~ResultPage() {
    delete views_;  // Before the source, which they read.
}

QJsonObject ResultPage::save_look() const {
    const QStringList columns = column_names(row_columns(source_.result()));
    const auto& [key, filter] = source_.arrangement();
    return {{"view", bar_->views->current()},
            {"chart", chart_->spec().to_json()},
            {"columns", QJsonArray::fromStringList(columns)},
            {"sort", key ? columns.value(static_cast<qsizetype>(key->column)) : QString()},
            {"descending", key && key->descending},
            {"filter", filter},
            {"title", given_title_},
            {"pinned", is_pinned_}};
}

void ResultPage::restore_look(const QJsonObject& look) {
    chart_->set_spec(ChartSpec::from_json(look["chart"].toObject()));
    const QStringList columns = column_names(row_columns(source_.result()));
    const QString sorted =
        follow_column(look["sort"].toString(), look["columns"].toVariant().toStringList(), columns);
    if (!sorted.isEmpty())
        rows_->sortByColumn(static_cast<int>(columns.indexOf(sorted)),
                            look["descending"].toBool() ? Qt::DescendingOrder : Qt::AscendingOrder);
    bar_->filter->setText(look["filter"].toString());
    bar_->filter->setHidden(bar_->filter->text().isEmpty());
    if (const auto view = static_cast<View>(look["view"].toInt());
        view == View::Chart || (view == View::Changes && source_.result().subscription))
        set_view(view);
    if (const QString title = look["title"].toString(); !title.isEmpty()) rename(title);
    is_pinned_ = look["pinned"].toBool();
}

void ResultPage::rename(const QString& title) {
    setWindowTitle(given_title_ = title);
    emit look_changed();
}

void ResultPage::set_pinned(bool is_pinned) {
    is_pinned_ = is_pinned;
    emit look_changed();
}

void ResultPage::add_actions(QMenu& menu) {
    menu.addAction(tr("Add to the dashboard"), this, &ResultPage::tile_requested)
        ->setEnabled(!source_.query().empty());
    menu.addAction(tr("Filter"), bar_, &ResultBar::open_filter);
    menu.addAction(tr("Verify"), this, &ResultPage::verification_requested)->setEnabled(source_.has_past());
    emit menu_opening(&menu);
    menu.addAction(insert_);
    menu.addAction(tr("Export…"), this, &ResultPage::choose_and_export);
    if (view() == View::Chart)
        menu.addAction(tr("Copy the chart"), this, [this] { chart_->picture(windowTitle()).copy(); });
    menu.addAction(tr("Move to the next pane"), this, &ResultPage::pane_requested);
}

void ResultPage::stop() {
    if (!source_.is_arranging()) return statement_->stop();
    // Through the controls, so that they go back too.
    const auto [key, filter] = Arrangement(source_.sheet()->arrangement());
    rows_->sortByColumn(key ? static_cast<int>(key->column) : -1,
                        key && key->descending ? Qt::DescendingOrder : Qt::AscendingOrder);
    bar_->filter->setText(filter);
    if (!filter.isEmpty()) bar_->filter->show();
}

void ResultPage::choose_and_export() {
    const QStringList tables{tr("CSV (*.csv)"), tr("JSON (*.json)"), tr("Markdown (*.md)")};
    const QString path = choose_file_to_save(this, tr("Export"), QString(windowTitle()).replace('/', '_'),
                                             view() == View::Chart ? Picture::file_kinds() + tables : tables);
    if (!path.isEmpty()) export_to(path);
}

void ResultPage::export_to(const QString& path) {
    if (Picture::is_picture_file(path)) {
        const QString problem = view() == View::Chart ? chart_->picture(windowTitle()).save(path)
                                                      : tr("only a chart can be saved as a picture");
        emit reported(problem.isEmpty(), problem.isEmpty() ? tr("Exported %1").arg(path)
                                                           : tr("Did not export %1: %2").arg(path, problem));
        return;
    }
    // The job is the window's, since running a script again replaces this page.
    emit export_started(new ExportJob(model().grid(), path, window()));
}

void ResultPage::showEvent(QShowEvent* /*event*/) {
    refresh();
}

void ResultPage::lay_out() {
    for (QWidget* view : std::initializer_list<QWidget*>{rows_, changes_, chart_}) views_->addWidget(view);
    bar_->views->set_available(static_cast<int>(View::Changes), source_.result().subscription);
    // With an envelope or no snapshot, the changes are what was asked for.
    if (source_.result().enveloped || !source_.result().snapshot)
        bar_->views->set_current(static_cast<int>(View::Changes));
    setFocusProxy(&table());

    views_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);  // The words around them come first.

    auto* badge = new Badge;
    auto* footer = new QHBoxLayout;
    footer->setContentsMargins(14, 6, 10, 0);
    footer->setSpacing(10);
    footer->addWidget(state_);
    footer->addWidget(summary_, 1);
    footer->addWidget(badge);
    auto* trouble_row = new QHBoxLayout;
    trouble_row->setContentsMargins(10, 0, 10, 0);
    trouble_row->addWidget(trouble_);

    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(bar_);
    layout->addWidget(views_, 1);
    layout->addLayout(trouble_row);
    layout->addLayout(footer);
    badge->set_volatility(source_.result().volatility);
}

void ResultPage::connect_controls() {
    connect(bar_->views, &Segments::chosen, this, &ResultPage::refresh);
    connect(bar_->views, &Segments::chosen, this, &ResultPage::look_changed);
    connect(chart_, &ChartView::spec_changed, this, &ResultPage::look_changed);
    connect(&chart_->canvas(), &ChartCanvas::point_chosen, this, &ResultPage::show_rows_of);
    connect(this, &ResultPage::arranging_changed, this, &ResultPage::look_changed);
    insert_->setShortcut(Qt::Key_Insert);
    insert_->setShortcutContext(Qt::WidgetShortcut);
    rows_->addAction(insert_);
    connect(insert_, &QAction::triggered, this, &ResultPage::insert_row);
    connect(bar_->verify, &QToolButton::clicked, this, &ResultPage::verification_requested);
    connect(bar_->pause, &QToolButton::clicked, &source_, &ResultSource::set_paused);
    connect(bar_->back, &QToolButton::clicked, this,
            [this] { context_.cursor.release(source_.result().timeline); });
    connect(bar_->filter, &QLineEdit::textChanged, this,
            [this](const QString& text) { source_.arrange({source_.arrangement().key, text}); });
    connect(trouble_, &Callout::fix_chosen, this, [this](const Fix& fix) {
        emit fix.statement.empty() ? fault_questioned() : statement_requested(fix.statement);
    });

    auto* menu = new QMenu(this);
    connect(menu, &QMenu::aboutToShow, this, [this, menu] {
        menu->clear();
        add_actions(*menu);
    });
    bar_->more->setMenu(menu);

    ResultModel& rows = rows_->result_model();
    connect(&rows, &ResultModel::sort_requested, this,
            [this](std::optional<SortKey> key) { source_.arrange({key, source_.arrangement().filter}); });
    connect(&rows, &ResultModel::edit_requested, this,
            [this](const Line& line, int column, const std::optional<std::string>& value) {
                if (const api::Object* table = edited_table())
                    emit statement_requested(update_statement(*table, line, column, value));
            });
}

ResultTable* ResultPage::make_table(SheetPart part) {
    auto* model = new ResultModel(source_.result(), part);
    auto* table = new ResultTable(*model);
    model->setParent(table);
    connect(table, &ResultTable::menu_opening, this,
            [this](QMenu* menu, const QModelIndex& index) { fill_menu(*menu, index); });
    return table;
}

/// The line is copied, since the table moves on while the menu is open.
void ResultPage::fill_menu(QMenu& menu, const QModelIndex& index) {
    const Line line = model().copy_of_line(index.row());
    emit row_menu_opening(&menu, line);
    if (view() == View::Rows) offer_window_question(menu, line);
    const api::Object* table = edited_table();
    if (table == nullptr || view() != View::Rows || line.copies <= 0) return;
    const auto add = [&](const QString& text, const std::string& sql) {
        menu.addAction(text, this, [this, sql] { emit statement_requested(sql); });
    };
    menu.addSeparator();
    if (line.copies == 1)
        add(tr("Set to NULL"), update_statement(*table, line, index.column(), std::nullopt));
    add(line.copies == 1 ? tr("Delete the row") : tr("Delete all %1 copies").arg(format_count(line.copies)),
        delete_statement(*table, line));
}

/// For a row that has a bound of its window, under the name that the view gives it.
void ResultPage::offer_window_question(QMenu& menu, const Line& line) {
    const api::Started& result = source_.result();
    const api::Object* view = result.dependencies.size() == 1
                                  ? find_object(context_.overview(), result.dependencies.front())
                                  : nullptr;
    if (view == nullptr || !view->windows || view->windows->emits_on_close) return;
    const auto bound = [&](const std::string& name) -> std::optional<double> {
        const auto& columns = row_columns(result);
        const auto column = std::ranges::find(columns, name, &api::ResultColumn::name);
        if (column == columns.end()) return std::nullopt;
        return parse_event_time(QString::fromStdString(line.row.text(column - columns.begin()).value_or("")));
    };
    std::optional<double> end = bound(view->windows->end_column);
    if (const auto start = bound(view->windows->start_column); !end && start && view->windows->size > 0)
        end = *start + static_cast<double>(view->windows->size);
    menu.addAction(tr("Why has this window not closed?"), this,
                   [this, id = view->id, end] { emit window_questioned(id, end); });
}

/// The table that this is a live view of, whole and as it is now.
const api::Object* ResultPage::edited_table() const {
    const api::Started& result = source_.result();
    if (statement_->state() != Statement::State::Live || !result.snapshot || source_.moment() ||
        source_.is_paused() || result.dependencies.size() != 1)
        return nullptr;
    const api::Object* table = find_object(context_.overview(), result.dependencies.front());
    if (table == nullptr || table->kind != api::ObjectKind::Table) return nullptr;
    const std::string& query = source_.query();
    constexpr std::size_t kLongerThanAnyName = 400;
    if (query.size() > kLongerThanAnyName) return nullptr;
    const std::vector<Word> words = words_of(query);
    const bool has_only_a_name = words.size() == 4 || (words.size() == 6 && words[4].text == ".");
    return has_only_a_name && words[1].text == "*" && words[2].text == "from" ? table : nullptr;
}

void ResultPage::show_rows_of(const Series& series, const Series::Point& point) {
    const ChartSpec spec = chart_->data().spec;
    if (spec.x.isEmpty()) context_.cursor.move_to(source_.result().timeline, point.time);
    if (!source_.query().empty()) emit rows_requested(ResultRequest::for_mark(source_, spec, series, point));
}

void ResultPage::insert_row() {
    const api::Object* table = edited_table();
    if (table == nullptr) return;
    const auto settings = source_.scope().statements(context_.overview(), source_.result().cluster);
    (new RowDialog(context_.engine, *table, settings, window()))->open();
}

void ResultPage::follow_overview() {
    const api::Object* subscription = find_subscription(context_.overview(), statement_->session_id());
    stall_ = subscription != nullptr && source_.result().subscription
                 ? explain_stall(context_.overview(), *subscription)
                 : std::nullopt;
    refresh();
}

Explanation ResultPage::explain(const api::Failure& failure) const {
    constexpr std::string_view kDataException = "22";
    Explanation explanation = explain_failure(failure);
    if (failure.sqlstate.starts_with(kDataException) && source_.has_past())
        explanation.fix = {tr("Find the rows")};
    return explanation;
}

void ResultPage::refresh() {
    if (isHidden() && parentWidget() != nullptr) return;
    const bool is_stalled = stall_ && !statement_->finished();
    const api::Timeline* timeline = find_timeline(context_.overview(), source_.result().timeline);
    const ResultWords words = describe_result(source_, *statement_, model().part(), is_stalled,
                                              timeline != nullptr && is_dated(*timeline));
    views_->setCurrentIndex(static_cast<int>(view()));
    rows_->result_model().set_editable(edited_table() != nullptr);
    insert_->setVisible(edited_table() != nullptr);
    model().show(source_.sheet());
    table().set_placeholder(words.emptiness);
    if (view() == View::Chart) chart_->refresh(words.emptiness);

    bar_->back->setVisible(source_.moment().has_value());
    bar_->pause->setVisible(!source_.moment() &&
                            (source_.is_paused() || statement_->state() == Statement::State::Live));
    bar_->pause->setChecked(source_.is_paused());
    bar_->set_time(words.time);
    state_->setText(words.state);
    set_ink(*state_, words.ink);
    summary_->set_text(words.summary);

    std::optional<Explanation> trouble = is_stalled ? stall_ : std::nullopt;
    if (statement_->state() == Statement::State::Failed) trouble = explain(statement_->failure());
    if (source_.moment()) trouble.reset();
    if (source_.past_failure()) trouble = explain(*source_.past_failure());
    if (trouble) trouble_->explain(*trouble);
    trouble_->setVisible(trouble.has_value());
    if (std::exchange(was_arranging_, source_.is_arranging()) != source_.is_arranging())
        emit arranging_changed();
    emit refreshed();
}

}  // namespace tideline::widgets
