// Runs a source on an executor of its own, and carries what it reads to the coordinator's.
#pragma once

#include <atomic>

#include "adapter/coordinator/coordinator.h"

namespace tideline::adapter {

struct SourceCommit {
    std::variant<connectors::SourceUpdates, std::vector<Batch>> updates;
    std::string position;
    Task accepted;             ///< To be given to `accept`.
    bool is_addendum = false;  ///< Whether `position` is only what the last one has gained.
};

class SourceRunner final : connectors::Feed {
public:
    /// All are called on the coordinator's executor, and not after the runner has gone.
    struct Listener {
        std::function<void(SourceCommit)> on_commit;
        std::function<void(connectors::SourceStatus, std::string)> on_status;
        std::function<Delta(std::size_t relation)> contents;
        /// Called again and again while the source waits for memory, and once more when it has some.
        std::function<void(bool is_short)> on_memory;
        std::function<void(connectors::SourceProgress)> on_progress = [](const connectors::SourceProgress&) {
        };
        std::function<void(connectors::Proposal)> on_proposal = [](const connectors::Proposal& proposal) {
            proposal.refuse(unsupported("redefining a source before its transaction commits"));
        };
    };

    SourceRunner(const Coordinator& coordinator, const std::string& name,
                 connectors::PreparedSource prepared);
    SourceRunner(const SourceRunner&) = delete;
    SourceRunner& operator=(const SourceRunner&) = delete;
    ~SourceRunner() override { finish(); }

    const connectors::PreparedSource& prepared() const { return prepared_; }

    void start(Listener listener, std::optional<connectors::Resumption> resumption);
    void accept(Task accepted);
    /// `done` gets the error, or null once the command has been committed. It may come on any executor.
    void drive(connectors::ManualCommand command, const std::function<void(const Error*)>& done);
    void set_pace(const catalog::Pace& pace);
    /// Runs the tasks whose time has come.
    void clock_changed();
    /// Calls back, after its commits, once the source has no task that is ready to run.
    void when_idle(Task task);

    /// About how much it has read since its last commit. Any thread may ask.
    std::size_t uncommitted_bytes() const { return uncommitted_bytes_; }

    /// Asks the source to stop. Its listener hears no more.
    void abandon();
    /// Waits for it to stop, which a service that does not answer can make slow. Any thread may call this.
    void finish();

private:
    void commit(connectors::SourceUpdates updates, std::string position, Task accepted) override;
    void commit_batches(std::vector<Batch> batches, std::string position, bool is_addendum,
                        Task accepted) override;
    void read_back(std::size_t relation, std::function<void(Delta)> then) override;
    void report(connectors::SourceStatus status, std::string message) override;
    void report_progress(connectors::SourceProgress progress) override;
    void propose(const connectors::Proposal& proposal) override;
    Time now() const override { return clock_.now(); }
    bool is_clock_frozen() const override { return clock_.is_frozen(); }
    void wake_at(Time time, Task task) override;
    void post(Task task) override;
    void await_memory(std::size_t bytes) override;
    std::stop_token stop_token() const override { return stop_.get_token(); }

    void send(SourceCommit commit);
    void tell(std::function<void(Listener&)> message);
    void set_timer();
    void ring();

    const storage::Clock& clock_;
    const MemoryBudget& budget_;
    Executor& home_;
    std::unique_ptr<Executor> executor_;
    std::stop_source stop_;
    connectors::PreparedSource prepared_;
    std::shared_ptr<Listener> listener_ = std::make_shared<Listener>();
    const std::weak_ptr<Listener> audience_ = listener_;
    std::atomic<std::size_t> posted_ = 0;
    std::atomic<std::size_t> uncommitted_bytes_ = 0;

    // Only the source's executor touches these.
    std::multimap<Time, Task> alarms_;
    std::uint64_t timers_set_ = 0;
};

}  // namespace tideline::adapter
