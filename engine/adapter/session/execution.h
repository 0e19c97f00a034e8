// A statement that is being run or described, and what it can reach.
#pragma once

#include "adapter/ddl/draft.h"
#include "adapter/events.h"
#include "adapter/introspection/query_log.h"
#include "adapter/session/settings.h"

namespace tideline::adapter {

class Session;
class Transaction;

/// For planning on this catalog, with these settings and no index. All three must outlive it.
sql::Environment environment_for(const Coordinator& coordinator, const catalog::Catalog& catalog,
                                 const Settings& settings);

struct Execution {
    /// Starts an implicit one if need be.
    Transaction& transaction() const;
    /// As the transaction sees it. The reference must not be kept across a wait.
    const catalog::Catalog& catalog() const;
    /// Plans for reading once, with no index.
    sql::Environment environment() const;
    /// For planning a definition, with the session's settings.
    Draft draft() const;

    bool only_describes() const { return !parameters.values; }
    /// Says what rows will follow. False if that was all that was asked for, so that nothing is to be run.
    bool announce(std::optional<Started> result, const std::vector<Type>& parameter_types = {}) const;
    /// Announces and sends a result that is already known.
    void send_rows(const Schema& columns, const std::vector<Row>& rows) const;
    void notify(std::string message) const { emit(Notice{std::move(message)}); }
    /// Says, once in a session, that something which PostgreSQL would act on is only accepted.
    void note_no_effect() const;
    sql::SequenceHandle open_sequence(const catalog::SequenceUse& sequence) const;
    /// Lists the statement as a running read, for as long as the result lives.
    QueryLog::Entry list_read(const std::vector<ObjectId>& dependencies, std::optional<Time> time = {},
                              std::optional<ObjectId> dataflow = {},
                              std::chrono::steady_clock::time_point start = {}) const;

    Session& session;
    Coordinator& coordinator;
    sql::ast::StatementPtr statement;
    sql::Parameters parameters;
    std::function<void(Event)> emit;
    bool is_alone = false;  ///< Whether it is all of its transaction.
    std::optional<CopiedRows> copied{};
    bool carries_sort_keys = false;
    std::string tag{};
    std::map<const sql::ast::Statement*, sql::WrittenRows> written{};  ///< By the writes in its WITH.
};

/// What CALL runs.
struct Procedure {
    struct Parameter {
        std::string name;
        Type type = TypeId::Text;
        std::optional<std::string> otherwise{};  ///< As text, if it may be left out.
    };

    std::string name;
    std::vector<Parameter> parameters;
    std::function<Async(Execution&, Row arguments)> run;
    std::optional<Schema> result{};
    bool only_reads = false;
};

}  // namespace tideline::adapter
