// Runs a source on the test's own thread and clock, and keeps what it commits.
#pragma once

#include <QStringList>

#include <map>

#include "connectors/source.h"

namespace tideline::testing {

class FakeFeed final : public connectors::Feed {
public:
    static constexpr Time kStart = 1'700'000'000'000;

    explicit FakeFeed(const std::string& statement, Time start = kStart);

    /// Jumps the clock, then runs all that is due.
    void advance(Time milliseconds);
    /// Loses all that was not committed, and opens the saved definition as a new run would.
    void restart();
    void drive(const connectors::ManualCommand& command);

    /// Each update's row as "a|b|NULL", in the order committed.
    QStringList rows(std::size_t relation = 0) const;
    /// The rows that those updates add up to, sorted. One with fewer copies than none is marked.
    QStringList table(std::size_t relation = 0) const;
    /// What a read would fail with; empty if it would succeed.
    QString error() const { return contents[0].errors.empty() ? "" : contents[0].errors.first().what(); }
    /// "a bigint, b text"
    QString columns() const;
    QString notices() const;

    void commit(connectors::SourceUpdates updates, std::string position, Task accepted) override;
    void commit_batches(std::vector<Batch> batches, std::string position, bool is_addendum,
                        Task accepted) override;
    void read_back(std::size_t relation, std::function<void(Delta)> then) override {
        then(contents.at(relation));
    }
    void report(connectors::SourceStatus reported, std::string message) override;
    Time now() const override { return now_; }
    bool is_clock_frozen() const override { return is_frozen; }
    void wake_at(Time time, Task task) override { tasks_.emplace(time, std::move(task)); }
    void post(Task task) override { wake_at(now_, std::move(task)); }
    void await_memory(std::size_t /*bytes*/) override {}
    std::stop_token stop_token() const override { return {}; }

    connectors::PreparedSource prepared;
    std::vector<Delta> contents;
    QStringList history;  ///< Of timed batches: "time diff row", or "time error".
    Time upper = 0;
    int commits = 0;
    bool is_frozen = true;
    connectors::SourceStatus status = connectors::SourceStatus::Starting;
    QString remark;

private:
    void prepare(const std::string& statement, bool is_saved);
    QString text_of(const Block& block, std::size_t row, std::size_t relation) const;

    Time now_;
    std::multimap<Time, Task> tasks_;
    std::optional<std::string> position_;
};

/// The message and hint with which a statement is refused; empty if it is accepted.
QString refusal_of(const std::string& statement);

}  // namespace tideline::testing

/// Fails showing both, unless `text` contains `part`.
#define QCONTAINS(text, part)                                                        \
    do {                                                                             \
        const QString whole_text = (text);                                           \
        QVERIFY2(whole_text.contains(part), qPrintable("in \"" + whole_text + '"')); \
    } while (false)
