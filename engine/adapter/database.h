// The adapter's face to the layers above. Any thread may call it, and no call waits for the engine.
// Callbacks run on the engine's own executor.
#pragma once

#include "core/rows/batch.h"
#include "core/system/memory_budget.h"
#include "sql/planner.h"
#include "storage/secret_store.h"
#include "tideline/consent.h"
#include "tideline/results.h"

namespace tideline::connectors {
struct PreparedSource;
}

namespace tideline::adapter {

using api::TransactionStatus;

/// Comes first, if the statement gives rows.
struct Started {
    Schema columns;  ///< For a subscription, the data alone.
    bool subscription = false;
    bool progress = false;
    std::optional<Time> as_of{};
    std::string timeline{};
    std::optional<catalog::Volatility> volatility{};
    bool snapshot = true;  ///< Whether the subscription starts with one.
    /// Whether an ENVELOPE has made each change a row that says what happened, in place of a diff.
    bool enveloped = false;
    Schema plain_columns{};  ///< If enveloped, the query's own.
    std::vector<ObjectId> dependencies{};
    std::string cluster{};
    bool unix_milliseconds = true;  ///< Of its timeline.
};

/// The next rows of a result, each with its number of copies. Columns past those announced are not part of
/// it.
struct ResultRows {
    BlockPtr rows;
};

/// All of a subscription's changes at one time. They count as unread while the receipt lives.
struct Changes {
    Time time;
    Blocks rows;
    std::shared_ptr<const void> receipt;
    Blocks plain_rows{};  ///< If enveloped, the changes as they were before that.
};

struct Progress {
    Time upper;
};

struct Notice {
    std::string message;
};

struct Done {
    std::string tag;
    TransactionStatus status;
};

struct Failure {
    Error error;
    TransactionStatus status;
};

/// Answers a request that only asked for it.
struct Described {
    std::vector<Type> parameters;
    std::optional<Started> result;  ///< Nothing if the statement gives no rows.
    Schema copied_columns{};        ///< Those that a COPY FROM fills.
};

/// A request's events end with exactly one Done or Failure.
using Event = std::variant<Started, ResultRows, Changes, Progress, Notice, Described, Done, Failure>;

/// The data of a COPY FROM, decoded for the columns that describing the statement gave.
struct CopiedRows {
    Schema columns;
    Blocks rows{};
};

struct Request {
    /// As text, or parsed. With neither, the request just ends an implicit transaction.
    std::variant<std::monostate, std::string, sql::ast::StatementPtr> statement;
    std::function<void(Event)> on_event;
    /// With no values, the statement is described and not run.
    sql::Parameters parameters{};
    /// Outside BEGIN … COMMIT, leaves the statement's transaction open for the next request.
    bool more_follows = false;
    std::optional<CopiedRows> copied{};  ///< For COPY FROM STDIN.
    bool is_canceled = false;            ///< While it was queued behind one that could not be.
    bool checks_views = false;           ///< Describes a CREATE VIEW as its query, to find its mistakes.
};

class Coordinator;
class Session;

/// One connection. It runs its requests in turn. Destroying it cancels them and rolls back.
class Client {
public:
    Client(Coordinator& coordinator, bool is_listed);
    Client(const Client&) = delete;
    Client& operator=(const Client&) = delete;
    ~Client();

    std::uint64_t id() const { return session_; }
    void submit(Request request);
    /// Fails the running request, and any queued behind it, with 57014.
    void cancel();
    /// Fails the open transaction, for an error that arose outside the engine.
    void abort_transaction();

private:
    Coordinator& coordinator_;
    std::uint64_t session_;
};

struct Limits {
    std::size_t history_bytes = std::size_t{256} << 20;
    std::size_t replica_bytes = std::size_t{4} << 30;
    std::size_t unread_bytes = std::size_t{256} << 20;  ///< For each subscription, beyond its snapshot.
};

/// Where a workspace is saved, and what it is saved with.
struct Persistence {
    std::string path{};  ///< It is made if need be. With none, everything lives in memory.
    std::string vfs{};   ///< The SQLite file system; by default, the computer's.
    std::shared_ptr<SecretStore> secrets{};  ///< By default, the user's.
    std::shared_ptr<SecretStore> trust{};    ///< Likewise, for what the user has agreed to.
    std::string folder{};  ///< What relative paths start from in memory; by default, the working folder.
    api::Consent consent = api::Consent::Require;
    /// For a look at the definitions: nothing is saved, and no source or sink is started.
    bool is_dormant = false;
};

/// Sees each source, by name, before it starts. It may put a connector of its own in the real one's place.
using SourceAdapter = std::function<void(const std::string&, connectors::PreparedSource&)>;

/// It must outlive its clients, and the runtime must outlive it.
class Database {
public:
    /// This alone waits, while it reads the workspace. It throws if that cannot be opened.
    explicit Database(Runtime& runtime, Limits limits = {}, Persistence persistence = {},
                      SourceAdapter adapt_source = {});
    Database(const Database&) = delete;
    Database& operator=(const Database&) = delete;
    ~Database();

    const MemoryBudget& memory_budget() const;

    /// Overviews show the reads of listed clients alone.
    std::unique_ptr<Client> connect(bool is_listed = true);

    using OnOverview = std::function<void(std::shared_ptr<const api::Overview>)>;
    /// Calls back at once and then about ten times a second, for as long as the result lives.
    std::shared_ptr<const void> watch(OnOverview on_overview);
    /// A read hold on all of a timeline, for as long as the result lives.
    std::shared_ptr<const void> hold(std::string timeline, Time time, std::string holder);
    void find_change(std::vector<api::Id> objects, Time from, bool later,
                     std::function<void(std::optional<Time>)> on_found);

private:
    std::unique_ptr<Coordinator> coordinator_;
};

// A server gives these itself, where it does not ask the session.
Error cancellation();
Error aborted_transaction();

}  // namespace tideline::adapter
