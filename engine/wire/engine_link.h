// A connection's hold on the engine: its requests, the state of its transaction, and cancellation.
#pragma once

#include "adapter/row_queue.h"
#include "adapter/session/settings.h"
#include "wire/services.h"

namespace tideline::wire {

class EngineLink {
public:
    EngineLink(Services& services, Channel& channel);
    EngineLink(const EngineLink&) = delete;
    EngineLink& operator=(const EngineLink&) = delete;
    ~EngineLink();

    CancelKey cancel_key() const { return key_; }
    const MemoryBudget& memory_budget() const { return services_.database.memory_budget(); }
    /// Up to date once `settle` has returned.
    adapter::TransactionStatus status() const { return status_; }
    const adapter::SettingsReport& settings() const { return settings_; }
    /// Throws if the transaction has failed.
    void check_usable() const;

    Async<adapter::Described> describe(sql::ast::StatementPtr statement, std::vector<Type> parameters);
    /// Commits an implicit transaction, if one is open.
    Async<> settle();
    /// Fails the transaction, unless the engine raised the error and so has done that already.
    void note_error();

    /// A cancellation lasts until it is forgotten, and so also stops work that the engine has finished with.
    void cancel();
    void forget_cancellation() { canceled_ = false; }
    void check_not_canceled() const;

private:
    friend class Answer;

    Services& services_;
    Channel& channel_;
    std::unique_ptr<adapter::Client> client_;
    CancelKey key_ = 0;
    adapter::TransactionStatus status_ = adapter::TransactionStatus::Idle;
    adapter::SettingsReport settings_{adapter::Settings().reported()};
    bool unsettled_ = false;
    bool engine_raised_error_ = false;
    bool canceled_ = false;
};

/// One request, and what has come back for it. Destroying it early cancels the request.
class Answer {
public:
    Answer(EngineLink& link, adapter::Request request);
    Answer(const Answer&) = delete;
    Answer& operator=(const Answer&) = delete;
    ~Answer();

    /// Takes one more event. Notices go to the client, and a failure is thrown.
    Async<> advance();
    bool would_wait() const { return events_.empty(); }
    /// Waits for the whole result, or for the start of a subscription.
    Async<> await_result();
    bool finished() const { return finished_; }

    std::optional<adapter::Described> description;
    std::optional<adapter::RowQueue> rows;  ///< Nothing if the statement gives none.
    std::string tag;

private:
    void take(adapter::Event event);

    EngineLink& link_;
    Mailbox<adapter::Event> events_;
    bool finished_ = false;
};

}  // namespace tideline::wire
