#pragma once

#include <QStringList>

#include "bridge/background.h"
#include "tideline/dump.h"

namespace tideline::widgets {

/// Runs a file's statements one after another, and goes on past those that fail. It has a session of its
/// own, since a dump changes settings such as `search_path`. Destroying it stops it.
class DumpLoad : public QObject {
    Q_OBJECT

public:
    /// The last three are finished.
    enum class State : std::uint8_t { Reading, Running, Done, Stopped, Unreadable };

    DumpLoad(api::Engine& engine, const QString& path);

    /// What has been committed stays.
    void stop();

    State state() const { return state_; }
    bool finished() const { return state_ >= State::Done; }
    /// Why the file could not be read.
    const QString& problem() const { return script_->problem; }
    std::size_t statement_count() const { return script_->statements.size(); }
    /// How many have ended, well or not.
    std::size_t ended_count() const { return next_; }
    /// These three are of the statement that is running.
    std::size_t line() const { return script_->statements.at(next_).line; }
    QString opening() const;
    int percent_before() const;

    const api::Refusals& refusals() const { return refusals_; }
    /// Each only once.
    const QStringList& notices() const { return notices_; }

signals:
    void changed();

private:
    struct Script {
        std::string text;
        std::vector<api::ScriptStatement> statements;
        QString problem;
    };

    static std::shared_ptr<const Script> read(const QString& path);
    std::string_view current_sql() const;
    void run_next();
    void receive(const api::Event& event);
    void finish(State state);

    State state_ = State::Reading;
    std::shared_ptr<const Script> script_ = std::make_shared<Script>();
    std::size_t next_ = 0;
    bool is_stopping_ = false;
    api::TransactionStatus transaction_ = api::TransactionStatus::Idle;
    api::Refusals refusals_;
    QStringList notices_;
    Background reading_;
    Mailbox<api::Event> mailbox_;
    std::unique_ptr<api::Session> session_;
};

}  // namespace tideline::widgets
