#include "window/workbench.h"

#include <QApplication>
#include <QMessageBox>

#include "bridge/sql_text.h"
#include "dialogs/export_dialog.h"
#include "inspector/event_time_explanations.h"
#include "inspector/verification.h"
#include "parts/file_choice.h"
#include "postgres/slot_warning.h"
#include "theme/wording.h"
#include "window/closing.h"
#include "window/command_palette.h"
#include "window/panels.h"
#include "window/session_controls.h"
#include "window/sink_wait.h"

namespace tideline::widgets {
namespace {

/// After this long, a statement gets a progress bar and an explanation.
constexpr std::chrono::milliseconds kNoticeableWait{400};

}  // namespace

Workbench::Workbench(api::Engine& engine, const QString& settings_folder)
    : preferences_(settings_folder),
      context_(engine),
      queue_(engine),
      window_(context_, preferences_),
      clock_(context_),
      editing_(context_, window_),
      workspaces_(context_, window_, queue_, preferences_),
      creating_(context_, window_, queue_.secrets(), scratch_postgres_),
      lessons_(context_, window_, queue_),
      dashboards_(window_),
      inside_(context_, window_),
      operators_(context_, window_),
      files_(context_, window_, queue_),
      help_(window_),
      presentation_(window_),
      memory_(context_, window_, preferences_) {
    // A long sort or export must not keep the live tables' frames waiting for a thread.
    QThreadPool::globalInstance()->setMaxThreadCount(std::max(QThread::idealThreadCount(), 8));
    window_.add_toolbar(clock_.make_rate_chip(), make_cluster_chip(context_, queue_),
                        make_isolation_chip(queue_));
    connect_engine();
    connect_panels();
    connect_run_actions();
    connect_time_actions();
    connect_view_actions();
    update_actions();
}

Workbench::~Workbench() {
    // The panels signal as they are taken apart, by which time the other members have gone.
    for (const QObject* part : window_.findChildren<QObject*>()) part->disconnect(this);
}

void Workbench::connect_engine() {
    connect(&context_.feed, &OverviewFeed::updated, this, &Workbench::follow_overview);
    connect(&context_.cursor, &TimeCursor::moved, this, &Workbench::update_actions);
    connect(&context_.cursor, &TimeCursor::found_no_earlier_change, this,
            [this] { panels().log->add_notice(tr("No earlier change is kept")); });
    connect(&queue_, &StatementQueue::starting, this, &Workbench::follow_statement);
    connect(&queue_, &StatementQueue::rolled_back, this, [this](int count) {
        panels().log->add_notice(
            count == 1
                ? tr("The definition before it was rolled back, since they ran as one transaction")
                : tr("The %1 definitions before it were rolled back, since they ran as one transaction")
                      .arg(count));
    });
    connect(&queue_, &StatementQueue::busy_changed, this, &Workbench::update_actions);
    connect(&queue_, &StatementQueue::settings_read, this,
            [this] { panels().dashboards->set_scope_of_new_tiles(queue_.scope()); });
    connect(&clock_, &ClockControls::failed, panels().log, &LogView::add_problem);
    window_.keep_work = [this] {
        return keep_work(context_, window_, workspaces_, memory_, lessons_.run() != nullptr);
    };
    window_.may_close = [this] {
        return await_sinks(context_.engine, window_) &&
               settle_slots(context_.engine, context_.overview(), window_);
    };
}

void Workbench::connect_panels() {
    const Panels& p = panels();
    connect(p.catalog, &CatalogPanel::object_selected, this, &Workbench::select);
    connect(p.frontiers, &FrontierView::object_selected, this, &Workbench::select);
    connect(p.dataflow, &DataflowPanel::object_selected, this, &Workbench::select);
    connect(p.events, &EventTimePanel::object_selected, this, &Workbench::select);
    connect(p.events, &EventTimePanel::window_questioned, this, &Workbench::question_window);
    connect(p.replay, &ReplayBar::statement_requested, this, &Workbench::run_aside);
    connect(p.replay, &ReplayBar::refused, p.log, &LogView::add_problem);
    connect(&editing_, &EditCommands::object_selected, this, &Workbench::select);
    connect(&inside_, &InsideCommands::object_selected, this, &Workbench::select);
    connect(&lessons_, &LessonCommands::object_selected, this, &Workbench::select);
    connect(p.catalog, &CatalogPanel::statement_requested, this, &Workbench::run_aside);
    connect(p.catalog, &CatalogPanel::index_requested, &creating_, &CreateCommands::open_index_form);
    connect(p.catalog, &CatalogPanel::result_requested, this,
            [this](const std::string& sql, const QString& title) {
                panels().results->request({sql, title, {.time_zone = queue_.scope().time_zone}});
            });
    connect(p.catalog, &CatalogPanel::definition_requested, &editing_, &EditCommands::show_definition_of);
    connect(p.clusters, &ClustersPanel::statement_requested, this, &Workbench::run_aside);
    connect(p.banner, &WorkspaceBanner::statement_requested, this, &Workbench::run_aside);
    connect(p.inspector, &Inspector::fix_chosen, this, &Workbench::apply);
    connect(p.editors, &EditorTabs::workspace_chosen, &workspaces_, &WorkspaceCommands::requested);
    connect(p.results, &ResultPanel::page_added, this, &Workbench::connect_page);
    connect(p.results, &ResultPanel::tab_lost, p.log, &LogView::add_problem);
    connect(p.results, &ResultPanel::page_brought_forward, this,
            [this] { window_.reveal(panels().results); });
    connect(p.results, &ResultPanel::pane_added, this, [this] {
        window_.work_area().widen(panels().results, panels().results->count() > 2 ? 0.64 : 0.52);
    });
    connect(p.results, &ResultPanel::rerun_requested, &queue_, &StatementQueue::run_aside);
    connect(p.results, &ResultPanel::states_changed, this, &Workbench::revive_results, Qt::QueuedConnection);
    connect(&queue_, &StatementQueue::busy_changed, this, &Workbench::revive_results, Qt::QueuedConnection);
    connect(p.log, &LogView::reported, this, [this](Ink ink, const QString& text) {
        if (!panels().log->isVisible()) panels().status->announce(ink, text);
    });
    connect(p.results, &ResultPanel::current_changed, this, &Workbench::update_actions);
    connect(p.results, &ResultPanel::states_changed, this, &Workbench::update_actions);
    connect(p.status, &StatusStrip::cancelled, &queue_, &StatementQueue::stop);
}

/// Not while a script runs, since that may well subscribe again by itself.
void Workbench::revive_results() {
    if (!queue_.busy()) panels().results->revive();
}

void Workbench::connect_page(ResultPage* page) {
    connect(page, &ResultPage::statement_requested, this, &Workbench::run_aside);
    connect(page, &ResultPage::arranging_changed, this, &Workbench::update_actions);
    connect(page, &ResultPage::verification_requested, this, [this, page] { verify(*page); });
    connect(page, &ResultPage::window_questioned, this, &Workbench::question_window);
    LogView* log = panels().log;
    const auto report = [log](bool succeeded, const QString& message) {
        succeeded ? log->add_success(message) : log->add_problem(message);
    };
    connect(page, &ResultPage::reported, log, report);
    connect(page, &ResultPage::export_started, log,
            [log, report](ExportJob* job) { connect(job, &ExportJob::ended, log, report); });
}

void Workbench::connect_run_actions() {
    using enum ActionId;
    const ActionList& actions = window_.action_list();
    ResultPanel* results = panels().results;
    actions.on(Run, this, [this] { run(false); });
    actions.on(RunAll, this, [this] { run(true); });
    connect(actions[RunIn]->menu(), &QMenu::aboutToShow, this, [this, menu = actions[RunIn]->menu()] {
        fill_with_places(*menu, *panels().editors->current(), context_.overview());
    });
    actions.on(Stop, this, &Workbench::stop);
    actions.on(Verify, this, [this, results] { verify(*results->current()); });
    actions.on(MoveResult, this, [results] { results->move_to_next_pane(*results->current()); });
    actions.on(CloseResult, results, &ResultPanel::close_current_tab);
    actions.on(ExportResult, this, [results] { results->current()->choose_and_export(); });
    actions.on(ExportDefinitions, this, [this] { (new ExportDialog(context_, &window_))->show(); });
    actions.on(Quit, &window_, &QWidget::close);
}

void Workbench::connect_time_actions() {
    using enum ActionId;
    const ActionList& actions = window_.action_list();
    FrontierView* frontiers = panels().frontiers;
    actions.on(PauseClock, &clock_, &ClockControls::toggle_pause);
    actions.on(StepClock, &clock_, &ClockControls::step);
    actions.on(RealTime, &clock_, &ClockControls::return_to_real_time);
    actions.on(PreviousChange, this, [this] { jump(api::Direction::Earlier); });
    actions.on(NextChange, this, [this] { jump(api::Direction::Later); });
    actions.on(BackToLive, &context_.cursor, &TimeCursor::release_all);
    actions.on(ZoomIn, this, [frontiers] { frontiers->zoom(2); });
    actions.on(ZoomOut, this, [frontiers] { frontiers->zoom(0.5); });
    actions.on(ZoomToFit, frontiers, &FrontierView::fit);
}

void Workbench::connect_view_actions() {
    using enum ActionId;
    const ActionList& actions = window_.action_list();
    const auto& p = panels();
    const auto show_on = [&](ActionId id, QWidget* panel) {
        actions.on(id, this, [this, panel] {
            window_.reveal(panel);
            panel->setFocus();
        });
    };
    show_on(FilterCatalog, p.catalog);
    show_on(ShowFrontiers, p.frontiers);
    show_on(ShowDataflow, p.dataflow);
    show_on(ShowClusters, p.clusters);
    show_on(ShowEventTime, p.events);
    actions.on(ExportFrontiers, this,
               [this, &p] { export_picture("frontiers", [&p] { return p.frontiers->picture(); }); });
    actions.on(ExportDashboard, this, [this, &p] {
        window_.reveal(p.dashboards);
        export_picture("dashboard", [&p] { return p.dashboards->picture(); });
    });
    connect(p.dashboards, &DashboardPanel::export_requested, this, [this](const Picture& picture) {
        export_picture(QString(picture.title).replace('/', '_'), [&picture] { return picture; });
    });
    actions.on(ExportDataflow, this, [this, &p] {
        window_.reveal(p.dataflow);
        export_picture("dataflow", [&p] { return p.dataflow->view().picture(); });
    });
    actions.on(Palette, this, &Workbench::open_palette);
    actions[DarkTheme]->setChecked(scheme() == Scheme::Dark);
    actions.on(DarkTheme, this, [this](bool is_dark) {
        apply_theme(is_dark ? Scheme::Dark : Scheme::Light);
        preferences_.set_scheme(scheme());
    });
    actions.on(About, this, [this] {
        QMessageBox::about(&window_, tr("About Tideline"),
                           tr("Tideline %1\nA desktop workbench for streaming SQL.\n\nBuilt with Qt, Qt "
                              "Charts and QScintilla.")
                               .arg(QString::fromStdString(std::string(api::version()))));
    });
}

void Workbench::follow_overview(const OverviewPtr& overview) {
    panels().catalog->model().set_overview(overview);
    QAction* pause = window_.action_list()[ActionId::PauseClock];
    pause->setText(overview->clock.frozen ? tr("Resume the clock") : tr("&Pause the clock"));
    pause->setIconText(overview->clock.frozen ? tr("Resume") : tr("Pause"));
    keep_a_selection(*overview);
}

/// In place of one that has gone, the object that replaced it; or else the newest, so that the inspector has
/// something to show.
void Workbench::keep_a_selection(const api::Overview& overview) {
    if (find_object(overview, selected_) != nullptr || find_declaration(overview, selected_) != nullptr ||
        queue_.busy() || panels().inspector->inquiry() != nullptr)
        return;
    const api::Object* chosen = nullptr;
    const std::set<api::Id> hidden = hidden_parts(overview);
    for (const api::Object& object : overview.objects) {
        if (object.kind == api::ObjectKind::Subscription) continue;
        if (sql_name(object) == selected_name_) return select(object.id);
        // Selecting a partition, or its index, would unfold them all in the catalog.
        const api::Object* owner = find_object(overview, object.owner);
        if ((owner != nullptr ? *owner : object).partition_of != 0) continue;
        if (object.frontiers && !hidden.contains(object.id)) chosen = &object;
    }
    if (chosen != nullptr) select(chosen->id);
}

void Workbench::follow_statement(const StatementPtr& statement) {
    panels().log->follow(*statement);
    panels().status->end_announcement();
    panels().results->follow(statement);
    connect(statement.get(), &Statement::state_changed, this, &Workbench::update_actions);
    QTimer::singleShot(kNoticeableWait, this, [this, weak = std::weak_ptr(statement)] {
        const StatementPtr slow = weak.lock();
        if (!slow || slow->state() != Statement::State::Running) return;
        slow_statement_ = slow.get();
        update_actions();
    });
}

void Workbench::update_actions() {
    using enum ActionId;
    const ActionList& actions = window_.action_list();
    const ResultPage* result = panels().results->current();
    const bool is_slow = slow_statement_ && slow_statement_->state() == Statement::State::Running;
    actions.enable({Stop}, queue_.is_working() || (result != nullptr && result->can_stop()));
    actions.enable({CloseResult, ExportResult, Verify}, result != nullptr);
    actions.enable({AddToDashboard}, result != nullptr && !result->source().query().empty());
    actions.enable({MoveResult}, panels().results->tab_count() > 1);
    actions.enable({BackToLive}, !context_.cursor.timelines_in_the_past().empty());
    const auto slow_session = is_slow ? std::optional(slow_statement_->session_id()) : std::nullopt;
    panels().status->set_activity({panels().results->live_count(), slow_session, queue_.transaction()});
    panels().inspector->set_waiting_session(slow_session.value_or(0));
}

void Workbench::select(api::Id object) {
    selected_ = object;
    if (const api::Object* found = find_object(context_.overview(), object))
        selected_name_ = sql_name(*found);
    panels().catalog->select(object);
    panels().frontiers->select(object);
    panels().dataflow->select(object);
    panels().events->select(object);
    panels().replay->select(object);
    panels().inspector->select(object);
    window_.show_details(panels().inspector);
    creating_.select(object);
}

void Workbench::run(bool all) {
    if (SqlEditor& editor = *panels().editors->current(); editor.is_lesson()) {
        if (panels().editors->save(editor)) lessons_.request(editor.path().toStdString());
        return;
    }
    const auto statements =
        panels().editors->current()->prepare(all ? SqlEditor::Scope::All : SqlEditor::Scope::Current);
    for (const StatementPtr& statement : statements) panels().history->add(statement->sql());
    upstream_scripts_.direct(*panels().editors->current(), statements, context_.overview());
    queue_.enqueue(statements);
}

void Workbench::run_aside(const std::string& sql) {
    queue_.run_aside(std::make_shared<Statement>(sql));
}

void Workbench::stop() {
    if (queue_.is_working())
        queue_.stop();
    else if (ResultPage* result = panels().results->current())
        result->stop();
}

void Workbench::apply(const Fix& fix) {
    if (fix.faulty != 0)
        inside_.show_fault(fix.faulty);
    else if (fix.statement.empty())
        context_.cursor.release_all();
    else
        run_aside(fix.statement);
}

void Workbench::verify(const ResultPage& page) {
    panels().inspector->show_inquiry(
        std::make_unique<Verification>(context_, page.statement().sql(), page.source()));
    window_.reveal(panels().inspector);
}

void Workbench::question_window(api::Id view, std::optional<double> end) {
    panels().inspector->show_inquiry(std::make_unique<WindowInquiry>(context_, view, end));
    window_.reveal(panels().inspector);
}

/// From a table, to its own changes; from anywhere else, to the selected lane's.
void Workbench::jump(api::Direction direction) {
    const ResultPage* page = panels().results->current();
    if (page == nullptr || !page->source().has_past() || !page->isAncestorOf(window_.focusWidget()))
        return panels().frontiers->jump(direction, false);
    const api::Started& result = page->source().result();
    const api::Object* lane = result.subscription
                                  ? find_subscription(context_.overview(), page->statement().session_id())
                                  : nullptr;
    // A subscription knows of no change before its snapshot, but what it reads may.
    const api::Time from = context_.cursor.moment(result.timeline).value_or(Moment{api::kEndOfTime}).time;
    const bool knows = lane != nullptr &&
                       (direction == api::Direction::Later ? from >= *result.as_of : from > *result.as_of);
    context_.cursor.jump(result.timeline, knows ? std::vector{lane->id} : result.dependencies, direction,
                         false);
}

void Workbench::export_picture(const QString& name, const std::function<Picture()>& take) {
    const QString path = choose_file_to_save(&window_, tr("Export"), name, Picture::file_kinds());
    if (path.isEmpty()) return;
    if (const QString problem = take().save(path); problem.isEmpty())
        panels().log->add_success(tr("Exported %1").arg(path));
    else
        panels().log->add_problem(tr("Did not export %1: %2").arg(path, problem));
}

void Workbench::open_palette() {
    std::vector<CommandPalette::Command> commands;
    for (const auto& [id, action] : window_.action_list().all()) {
        if (!action->isEnabled() || action->menu() != nullptr || id == ActionId::Palette) continue;
        commands.push_back({action->text().remove('&'), action->shortcut().toString(QKeySequence::NativeText),
                            [chosen = action] { chosen->trigger(); }});
    }
    for (const api::Object& object : context_.overview().objects) {
        if (object.columns.empty()) continue;
        commands.push_back({tr("Subscribe to %1").arg(display_name(object)), format_kind(object.kind),
                            [this, sql = "SUBSCRIBE " + sql_name(object)] { run_aside(sql); }});
    }
    new CommandPalette(std::move(commands), window_);
}

}  // namespace tideline::widgets
