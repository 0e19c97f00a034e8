#include "adapter/session/session.h"

#include <absl/cleanup/cleanup.h>

#include "adapter/ddl/names.h"
#include "adapter/ddl/statements.h"
#include "adapter/introspection/introspection.h"
#include "adapter/session/cursor.h"
#include "adapter/session/statements.h"
#include "sql/parser/parser.h"
#include "sql/parser/secrets.h"

namespace tideline::adapter {
namespace {

using Control = sql::ast::TransactionControl;

bool ends_failure(const sql::ast::Statement& statement) {
    const auto* control = statement.as<Control>();
    return control != nullptr &&
           (control->kind == Control::Kind::Commit || control->kind == Control::Kind::Rollback ||
            control->kind == Control::Kind::RollbackTo);
}

std::function<void(Event)> without_notices(std::function<void(Event)> on_event) {
    return [on_event = std::move(on_event)](Event event) {
        if (!std::holds_alternative<Notice>(event)) on_event(std::move(event));
    };
}

}  // namespace

void Session::submit(Request request) {
    queue_.push_back(std::move(request));
    if (!serving_.is_done()) return;
    serving_ = serve();
    serving_.start();
}

Async Session::serve() {
    while (!queue_.empty()) {
        std::string tag;
        try {
            start_timeout();
            co_await run(queue_.front(), tag);
        } catch (const std::exception&) {
            fail_running(current_error());
            continue;
        }
        end_running(Done{tag, status_});
    }
}

void Session::end_running(Event outcome) {
    timeout_.reset();
    progress_.clear();
    settled_tag_.reset();
    side_effects_->end_statement();
    if (!std::exchange(reported_settings_, settings_).is_copy_of(settings_))
        queue_.front().on_event(SettingsReport{settings_.reported(), settings_.time_zone()});
    queue_.front().on_event(std::move(outcome));
    queue_.pop_front();
}

Async Session::run(Request& request, std::string& tag) {
    if (request.is_canceled) throw cancellation();
    if (settings_.hides_notices()) request.on_event = without_notices(std::move(request.on_event));
    sql::ast::StatementPtr statement;
    if (const auto* text = std::get_if<std::string>(&request.statement))
        statement = sql::parse_statement(*text);
    if (const auto* parsed = std::get_if<sql::ast::StatementPtr>(&request.statement)) statement = *parsed;
    if (const auto* view = request.checks_views ? statement->as<sql::ast::CreateView>() : nullptr)
        statement =
            std::make_shared<sql::ast::Statement>(sql::ast::SelectStatement{view->query}, statement->text);
    if (statement) {
        if (status_ == TransactionStatus::Failed && !ends_failure(*statement)) throw aborted_transaction();
        pass_on_warnings(request);
        const bool is_alone = !in_block() && !request.more_follows && !open_;
        Execution execution{*this,
                            coordinator_,
                            statement,
                            request.parameters,
                            request.on_event,
                            is_alone,
                            std::move(request.copied),
                            request.carries_sort_keys};
        co_await run_statement(execution);
        tag = execution.tag;
        for (const sql::ast::SetVariable& variable : side_effects_->end_statement()) set(variable);
    }
    if (!in_block() && !request.more_follows) co_await commit(tag);
    if (request.is_login) settings_.keep_as_defaults();
}

void Session::pass_on_warnings(const Request& request) {
    if (!is_listed_ || !request.parameters.values) return;
    for (const std::string& warning : warnings_of(coordinator_)) {
        if (is_first_mention(warning)) request.on_event(Notice{warning});
    }
}

void Session::start_timeout() {
    const auto limit = settings_.statement_timeout();
    if (limit.count() == 0) return;
    timeout_ = std::make_shared<bool>();
    coordinator_.executor().post_after(limit, [this, running = std::weak_ptr(timeout_)] {
        if (running.expired() || is_saving()) return;
        serving_ = {};
        stop_running(Error(sqlstate::kQueryCanceled, "canceling statement due to statement timeout"));
        serving_ = serve();
        serving_.start();
    });
}

void Session::cancel() {
    if (is_saving()) {
        std::for_each(queue_.begin() + 1, queue_.end(), [](Request& queued) { queued.is_canceled = true; });
        return;
    }
    serving_ = {};
    while (!queue_.empty()) stop_running(cancellation());
}

void Session::close(const Task& done) {
    const bool was_saving = is_saving();
    serving_ = {};
    while (!queue_.empty()) stop_running(cancellation());
    roll_back();
    if (!was_saving && coordinator_.catalog().find<catalog::Namespace>(search_path().temporary) == nullptr)
        return done();
    settings_ = {};
    submit({"DISCARD TEMP", [done](const Event& event) {
                if (std::holds_alternative<Done>(event) || std::holds_alternative<Failure>(event)) done();
            }});
}

catalog::SearchPath Session::search_path() const {
    catalog::SearchPath path = settings_.search_path();
    path.temporary = fmt::format("{}_{}", catalog::kTemporarySchema, id_);
    return path;
}

Async Session::discard(Execution& execution, sql::ast::Discard::What what) {
    using enum sql::ast::Discard::What;
    constexpr std::array kTags{"DISCARD ALL", "DISCARD PLANS", "DISCARD SEQUENCES", "DISCARD TEMP"};
    execution.tag = kTags.at(static_cast<std::size_t>(what));
    if (what == All) {
        set({"all"});
        prepared_.clear();
    }
    if (what == All || what == Sequences) side_effects_->forget_numbers();
    const bool has_temporary =
        execution.catalog().find<catalog::Namespace>(search_path().temporary) != nullptr;
    if (what != Temporary && (what != All || !has_temporary)) co_return;
    if (execution.is_alone) co_await transaction().take_turn_alone();
    Draft draft = execution.draft();
    drop_temporary(draft);
    transaction().define(draft);
}

void Session::drop_tables_of_transaction(const Notify& notify) {
    std::vector<catalog::Name> names;
    for (const ObjectId id : open_->dropped_on_commit) {
        if (const catalog::Object* table = transaction().catalog().find(id)) names.push_back(table->name);
    }
    if (names.empty()) return;
    transaction().checks().run_deferred(transaction().catalog(), transaction().tables());
    Draft draft = transaction().draft(notify);
    draft.search_path = search_path();
    drop_temporary(draft, names);
    transaction().define(draft);
}

void Session::fail_running(const Error& error) {
    abort_transaction();
    Error shown = name_memory_holders(coordinator_, error);
    const auto& statement = queue_.front().statement;
    if (const auto* text = std::get_if<std::string>(&statement)) sql::hide_secrets_of(*text, shown);
    if (const auto* parsed = std::get_if<sql::ast::StatementPtr>(&statement))
        sql::hide_secrets_of((*parsed)->text, shown);
    end_running(Failure{std::move(shown), status_});
}

void Session::stop_running(const Error& error) {
    settled_tag_ ? end_running(Done{*settled_tag_, status_}) : fail_running(error);
}

void Session::abort_transaction() {
    if (is_saving()) return;
    if (in_block()) {
        status_ = TransactionStatus::Failed;
    } else {
        roll_back();
    }
}

Transaction& Session::transaction() {
    if (!open_) open_ = Open{std::make_unique<Transaction>(coordinator_), settings_, settings_};
    return *open_->transaction;
}

Cursors& Session::cursors() {
    transaction();
    return open_->cursors;
}

void Session::check_writable(std::string_view command) const {
    if (settings_.is_read_only())
        throw Error(sqlstate::kReadOnlyTransaction, "cannot execute {} in a read-only transaction", command);
}

void Session::check_outside_block(std::string_view command) const {
    if (!in_block()) return;
    throw Error(sqlstate::kActiveTransaction, "{} cannot run inside a transaction block", command)
        .with_detail("A rollback could not undo it.");
}

void Session::set(const sql::ast::SetVariable& variable) {
    transaction();
    if (variable.name == "cluster" && variable.value)
        resolve_cluster(transaction().catalog(), *variable.value);
    const bool stays_read_only = variable.name == "all" && in_block() && settings_.is_read_only();
    settings_.set(variable.name, variable.value);
    if (stays_read_only) settings_.set("transaction_read_only", "on");
    if (!variable.local && variable.name != "transaction_read_only")
        open_->lasting_settings.set(variable.name, variable.value);
}

Async Session::commit(std::optional<std::string> tag) {
    status_ = TransactionStatus::Idle;
    if (!open_) co_return;
    const Notify notify = [this](std::string message) {
        queue_.front().on_event(Notice{std::move(message)});
    };
    drop_tables_of_transaction(notify);
    Cleanups::Attempts attempts;
    co_await open_->transaction->commit(notify, attempts);
    settings_ = open_->lasting_settings;
    const std::vector<ObjectId> copied = std::move(open_->copied_on_commit);
    open_.reset();
    if (attempts.empty() && copied.empty()) co_return;
    settled_tag_ = std::move(tag);
    co_await await_cleanups(coordinator_, attempts, notify);
    co_await await_copies(coordinator_, copied);
}

Async Session::await_uninterrupted(Async work) {
    is_uninterruptible_ = true;
    const absl::Cleanup end = [this] { is_uninterruptible_ = false; };
    co_await work;
}

void Session::roll_back() {
    status_ = TransactionStatus::Idle;
    if (!open_) return;
    settings_ = open_->initial_settings;
    open_.reset();
}

Async Session::control(Execution& execution, const Control& control) {
    if (control.kind == Control::Kind::Begin) {
        if (in_block()) execution.emit(Notice{"there is already a transaction in progress"});
        transaction();
        if (control.read_only) set({"transaction_read_only", *control.read_only ? "on" : "off"});
        status_ = TransactionStatus::Open;
        execution.tag = "BEGIN";
    } else if (control.kind == Control::Kind::Commit || control.kind == Control::Kind::Rollback) {
        if (!in_block()) execution.emit(Notice{"there is no transaction in progress"});
        const bool commits = control.kind == Control::Kind::Commit && status_ != TransactionStatus::Failed;
        execution.tag = commits ? "COMMIT" : "ROLLBACK";
        if (!commits) roll_back();
        co_await commit(execution.tag);
    } else {
        use_savepoint(control);
        execution.tag = control.kind == Control::Kind::Savepoint ? "SAVEPOINT" : "RELEASE";
        if (control.kind == Control::Kind::RollbackTo) execution.tag = "ROLLBACK";
    }
}

void Session::use_savepoint(const Control& control) {
    if (!in_block())
        throw Error(sqlstate::kNoActiveTransaction, "savepoints can only be used in transaction blocks");
    std::vector<Savepoint>& savepoints = open_->savepoints;
    if (control.kind == Control::Kind::Savepoint) {
        savepoints.push_back(
            {control.savepoint, transaction().mark(), settings_, open_->lasting_settings, cursors_opened_});
        return;
    }
    const auto latest =
        std::ranges::find(savepoints.rbegin(), savepoints.rend(), control.savepoint, &Savepoint::name);
    if (latest == savepoints.rend())
        throw Error(sqlstate::kInvalidSavepoint, "savepoint \"{}\" does not exist", control.savepoint);
    savepoints.erase(latest.base(), savepoints.end());
    if (control.kind == Control::Kind::Release) {
        savepoints.pop_back();
        return;
    }
    std::erase_if(open_->cursors, [&](const auto& named) {
        return named.second->number() > savepoints.back().cursors_opened;
    });
    transaction().roll_back_to(savepoints.back().mark);
    settings_ = savepoints.back().settings;
    open_->lasting_settings = savepoints.back().lasting_settings;
    status_ = TransactionStatus::Open;
}

}  // namespace tideline::adapter
