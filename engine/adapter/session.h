// One connection's state, and the running of its requests in turn.
#pragma once

#include <deque>

#include "adapter/settings.h"
#include "adapter/transaction.h"

namespace tideline::adapter {

class Cursor;
class Session;

using Cursors = std::map<std::string, std::shared_ptr<Cursor>>;

/// A statement that is being run or described.
struct Execution {
    /// Plans for reading once, with no index.
    sql::Environment environment() const;
    /// The value of one of the system's settings, or else of the session's.
    std::string setting(const std::string& name) const;
    bool only_describes() const { return !parameters.values; }
    /// Says what rows will follow. False if that was all that was asked for, so that nothing is to be run.
    bool announce(std::optional<Started> result, const std::vector<Type>& parameter_types = {}) const;
    /// Announces and sends a result that is already known.
    void send_rows(const Schema& columns, const std::vector<Row>& rows) const;

    Session& session;
    Coordinator& coordinator;
    sql::ast::StatementPtr statement;
    sql::Parameters parameters;
    std::function<void(Event)> emit;
    bool is_alone = false;  ///< Whether it is all of its transaction.
    std::optional<CopiedRows> copied{};
    bool is_replay = false;  ///< Of a saved definition, on objects that nobody else has yet seen.
    std::string tag{};
    std::optional<std::string> maker{};  ///< Of a source or sink that is being made again.
};

class Session {
public:
    explicit Session(Coordinator& coordinator, std::uint64_t id = 0, bool is_listed = true)
        : coordinator_(coordinator), id_(id), is_listed_(is_listed) {}

    std::uint64_t id() const { return id_; }
    bool is_listed() const { return is_listed_; }

    void submit(Request request);
    /// Fails the running request and those queued. One whose commit is being saved is past stopping.
    void cancel();
    void abort_transaction();
    /// Cancels everything, and rolls back.
    void close();

    /// Starts an implicit one if need be.
    Transaction& transaction();
    bool in_block() const { return status_ != TransactionStatus::Idle; }
    Word transaction_start();
    /// Those of the transaction, which closes them when it ends.
    Cursors& cursors();
    void check_writable(std::string_view command) const;
    /// Commits, once it is this session's turn and the timeline is not too far ahead of the clock.
    Async commit();
    /// Starts a write to the workspace, and waits for it without interruption. Throws its error.
    Async await_saving(std::function<void(std::function<void(const Error*)>)> start);
    /// Starts the transaction afresh, to try its only statement again.
    void restart_transaction() { open_->transaction = std::make_shared<Transaction>(coordinator_); }
    /// Has a rollback drop the object.
    void note_created(ObjectId id);
    /// Puts the objects created so far beyond a rollback, and returns them.
    std::vector<ObjectId> keep_created();
    /// Has the commit wait until the catalog and the clock are saved.
    void note_definition();
    /// Throws if another transaction has created the object, and may yet roll back.
    void check_visible(const catalog::Object& object) const;
    bool was_created_here(ObjectId id) const { return open_ && std::ranges::count(open_->created, id) > 0; }

    Async control(Execution& execution, const sql::ast::TransactionControl& control);
    void set(const sql::ast::SetVariable& variable);

    Settings settings;
    /// How far the running statement has read through a long file, if it is doing that.
    std::string progress;
    /// The tag of a statement that has taken effect, and only waits for clearing up. Stopping it is no
    /// failure.
    std::optional<std::string> settled_tag;
    /// Held while a statement tries again, until its commit.
    std::optional<CommitGate::Turn> turn;

private:
    struct Savepoint {
        std::string name;
        std::size_t writes;  ///< The transaction's mark.
        Settings settings, lasting_settings;
        std::size_t created;
        std::map<std::string, std::weak_ptr<Cursor>> cursors;
    };
    struct Open {
        std::shared_ptr<Transaction> transaction;
        Word start;
        Settings initial_settings;
        Settings lasting_settings;  ///< Without what SET LOCAL changed.
        bool read_only = false;
        bool has_defined = false;
        std::vector<ObjectId> created{};
        std::vector<Savepoint> savepoints{};
        Cursors cursors{};
    };

    Async serve();
    Async run(Request& request, std::string& tag);
    Async await_turn();
    Async store_transaction();
    void pass_on_warnings(const Request& request);
    void start_timeout();
    void end_running(Event outcome);
    void fail_running(const Error& error);
    void stop_running(const Error& error);
    void roll_back();
    void drop_created_after(std::size_t kept);
    void use_savepoint(const sql::ast::TransactionControl& control);

    Coordinator& coordinator_;
    std::uint64_t id_;
    bool is_listed_;
    std::deque<Request> queue_;  ///< The first is running.
    TransactionStatus status_ = TransactionStatus::Idle;
    std::optional<Open> open_;
    std::shared_ptr<bool> timeout_;  ///< Lives as long as the request that it limits.
    std::set<std::string> warnings_given_;
    bool is_saving_ = false;
    Async serving_;
};

}  // namespace tideline::adapter
