#include "adapter/session.h"

#include "adapter/introspection/introspection.h"
#include "adapter/statements/statements.h"
#include "adapter/statements/system.h"
#include "adapter/workspace/workspace.h"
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

}  // namespace

sql::Environment Execution::environment() const {
    return {.catalog = coordinator.catalog,
            .settings = session.settings.optimizer(),
            .parameters = parameters,
            .transaction_start = session.transaction_start(),
            .statement_start = static_cast<Word>(coordinator.clock.now()) * 1000,
            .on_reference = [this](const catalog::Object& object, std::size_t,
                                   bool) { session.check_visible(object); },
            .count_rows =
                [this](ObjectId id) {
                    const auto stored = coordinator.collections.find(id);
                    return stored == coordinator.collections.end() ? 0 : stored->second->stored_rows();
                },
            .setting = [this](const std::string& name) { return setting(name); }};
}

std::string Execution::setting(const std::string& name) const {
    if (auto value = system_setting(coordinator, name)) return std::move(*value);
    return session.settings.get(name);
}

bool Execution::announce(std::optional<Started> result, const std::vector<Type>& parameter_types) const {
    if (only_describes()) {
        emit(Described{parameter_types.empty() ? parameters.types : parameter_types, std::move(result)});
        return false;
    }
    if (!result) return true;
    result->cluster = session.settings.cluster();
    if (coordinator.timelines.contains(result->timeline))
        result->unix_milliseconds = describe_timeline(coordinator, result->timeline).unix_milliseconds;
    emit(std::move(*result));
    return true;
}

void Execution::send_rows(const Schema& columns, const std::vector<Row>& rows) const {
    if (!announce(Started{columns})) return;
    BlockWriter writer(types_of(columns));
    for (const Row& row : rows) writer.push(row);
    for (BlockPtr& block : writer.take()) emit(ResultRows{std::move(block)});
}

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
    progress.clear();
    settled_tag.reset();
    queue_.front().on_event(std::move(outcome));
    queue_.pop_front();
}

Async Session::run(Request& request, std::string& tag) {
    if (request.is_canceled) throw cancellation();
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
                            std::move(request.copied)};
        co_await run_statement(execution);
        tag = execution.tag;
    }
    if (!in_block() && !request.more_follows) co_await commit();
}

void Session::pass_on_warnings(const Request& request) {
    if (!is_listed_ || !request.parameters.values) return;
    for (const std::string& warning : warnings_of(coordinator_)) {
        if (warnings_given_.insert(warning).second) request.on_event(Notice{warning});
    }
}

void Session::start_timeout() {
    const auto limit = settings.statement_timeout();
    if (limit.count() == 0) return;
    timeout_ = std::make_shared<bool>();
    coordinator_.executor().post_after(limit, [this, running = std::weak_ptr(timeout_)] {
        if (running.expired() || is_saving_) return;
        serving_ = {};
        stop_running(Error(sqlstate::kQueryCanceled, "canceling statement due to statement timeout"));
        serving_ = serve();
        serving_.start();
    });
}

void Session::cancel() {
    if (is_saving_) {
        std::for_each(queue_.begin() + 1, queue_.end(), [](Request& queued) { queued.is_canceled = true; });
        return;
    }
    serving_ = {};
    while (!queue_.empty()) stop_running(cancellation());
}

void Session::close() {
    is_saving_ = false;
    cancel();
    roll_back();
}

void Session::fail_running(const Error& error) {
    turn.reset();
    abort_transaction();
    Error shown = name_memory_holders(coordinator_, error);
    const auto& statement = queue_.front().statement;
    if (const auto* text = std::get_if<std::string>(&statement)) sql::hide_secrets_of(*text, shown);
    if (const auto* parsed = std::get_if<sql::ast::StatementPtr>(&statement))
        sql::hide_secrets_of((*parsed)->text, shown);
    end_running(Failure{std::move(shown), status_});
}

void Session::stop_running(const Error& error) {
    settled_tag ? end_running(Done{*settled_tag, status_}) : fail_running(error);
}

void Session::abort_transaction() {
    if (is_saving_) return;
    if (in_block()) {
        status_ = TransactionStatus::Failed;
    } else {
        roll_back();
    }
}

Transaction& Session::transaction() {
    if (!open_) {
        const Word start = static_cast<Word>(coordinator_.clock.now()) * 1000;
        open_ = Open{std::make_shared<Transaction>(coordinator_), start, settings, settings};
    }
    return *open_->transaction;
}

Word Session::transaction_start() {
    transaction();
    return open_->start;
}

Cursors& Session::cursors() {
    transaction();
    return open_->cursors;
}

void Session::check_writable(std::string_view command) const {
    if (open_ && open_->read_only)
        throw Error(sqlstate::kReadOnlyTransaction, "cannot execute {} in a read-only transaction", command);
}

void Session::note_created(ObjectId id) {
    transaction();
    open_->created.push_back(id);
    coordinator_.workspace->provisional.insert(id);
}

void Session::check_visible(const catalog::Object& object) const {
    if (!coordinator_.workspace->provisional.contains(object.id) || was_created_here(object.id)) return;
    throw Error(sqlstate::kUndefinedTable, "relation \"{}\" does not exist", object.name.to_string())
        .with_detail("The transaction that creates it has not committed.");
}

std::vector<ObjectId> Session::keep_created() {
    if (!open_) return {};
    for (const ObjectId id : open_->created) coordinator_.workspace->provisional.erase(id);
    if (!open_->created.empty()) coordinator_.workspace->note_catalog_change();
    return std::exchange(open_->created, {});
}

void Session::note_definition() {
    transaction();
    open_->has_defined = true;
    coordinator_.workspace->note_catalog_change();
}

void Session::set(const sql::ast::SetVariable& variable) {
    transaction();
    if (variable.name == "cluster" && variable.value) coordinator_.clusters.get(*variable.value);
    settings.set(variable.name, variable.value);
    if (!variable.local) open_->lasting_settings.set(variable.name, variable.value);
}

Async Session::commit() {
    status_ = TransactionStatus::Idle;
    if (!open_) co_return;
    if (!open_->transaction->writes().empty()) co_await await_turn();
    if (!open_->transaction->writes().empty() || open_->has_defined) co_await store_transaction();
    turn.reset();
    settings = open_->lasting_settings;
    open_.reset();
}

Async Session::await_turn() {
    if (!turn) turn.emplace(coordinator_.commit_gate, coordinator_.executor());
    CommitGate::Turn& own_turn = *turn;
    co_await own_turn;
    const storage::Timeline& times = coordinator_.timeline(catalog::kSystemTimeline).times;
    while (!coordinator_.clock.is_frozen() &&
           times.reach() > coordinator_.clock.now() + storage::kGreatestLead) {
        const auto delay = coordinator_.clock.wait_for(times.reach() - storage::kGreatestLead);
        co_await sleep_for(coordinator_.executor(), std::min(delay.value_or(kHeartbeat), kHeartbeat));
    }
    if (open_->transaction->is_stale()) throw serialization_failure();
}

/// What is started here finishes even if the session is closed meanwhile.
Async Session::store_transaction() {
    return await_saving([this](const Workspace::Done& done) {
        Coordinator& coordinator = coordinator_;
        const std::shared_ptr<Transaction> transaction = open_->transaction;
        const bool writes = !transaction->writes().empty();
        const auto finish = [&coordinator, created = keep_created(), writes, done](const Error* error) {
            if (error == nullptr) return done(nullptr);
            Error failure = *error;
            if (created.empty() && !writes && failure.detail.empty())
                failure.detail = "The change is in effect, and will be saved as soon as that is possible.";
            coordinator.drop_all(created);
            done(&failure);
        };
        if (!writes) return coordinator.workspace->write({}, finish);
        coordinator.committing.push_back(transaction.get());
        coordinator.commit(coordinator.timeline(catalog::kSystemTimeline), transaction->changes(),
                           [&coordinator, transaction, finish](Time time, const Error* error) {
                               std::erase(coordinator.committing, transaction.get());
                               if (error == nullptr) transaction->apply(time);
                               finish(error);
                           });
        turn.reset();
    });
}

Async Session::await_saving(std::function<void(std::function<void(const Error*)>)> start) {
    struct Outcome {
        std::optional<Error> error;
        bool is_known = false;
        Task wake;
    };
    const auto outcome = std::make_shared<Outcome>();
    start([outcome](const Error* error) {
        if (error != nullptr) outcome->error = *error;
        outcome->is_known = true;
        if (outcome->wake) outcome->wake();
    });
    if (!outcome->is_known) {
        Signal saved(coordinator_.executor());
        outcome->wake = saved.trigger();
        is_saving_ = true;
        co_await saved;
        is_saving_ = false;
    }
    if (outcome->error) throw Error(*outcome->error);
}

void Session::roll_back() {
    status_ = TransactionStatus::Idle;
    if (!open_) return;
    drop_created_after(0);
    settings = open_->initial_settings;
    open_.reset();
}

void Session::drop_created_after(std::size_t kept) {
    std::vector<ObjectId> created(open_->created.begin() + static_cast<std::ptrdiff_t>(kept),
                                  open_->created.end());
    open_->created.resize(kept);
    coordinator_.drop_all(std::move(created));
}

Async Session::control(Execution& execution, const Control& control) {
    if (control.kind == Control::Kind::Begin) {
        if (in_block()) execution.emit(Notice{"there is already a transaction in progress"});
        transaction();
        open_->read_only |= control.read_only;
        status_ = TransactionStatus::Open;
        execution.tag = "BEGIN";
    } else if (control.kind == Control::Kind::Commit || control.kind == Control::Kind::Rollback) {
        if (!in_block()) execution.emit(Notice{"there is no transaction in progress"});
        const bool commits = control.kind == Control::Kind::Commit && status_ != TransactionStatus::Failed;
        execution.tag = commits ? "COMMIT" : "ROLLBACK";
        if (!commits) roll_back();
        co_await commit();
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
        savepoints.push_back({control.savepoint,
                              transaction().mark(),
                              settings,
                              open_->lasting_settings,
                              open_->created.size(),
                              {open_->cursors.begin(), open_->cursors.end()}});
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
    transaction().roll_back_to(savepoints.back().writes);
    std::erase_if(open_->cursors, [&](const auto& named) {
        return savepoints.back().cursors[named.first].lock() != named.second;
    });
    drop_created_after(savepoints.back().created);
    settings = savepoints.back().settings;
    open_->lasting_settings = savepoints.back().lasting_settings;
    status_ = TransactionStatus::Open;
}

}  // namespace tideline::adapter
