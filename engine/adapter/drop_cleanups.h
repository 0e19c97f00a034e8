// What dropped sources and sinks must clear away outside, such as a replication slot.
#pragma once

#include <list>

#include "adapter/blocking_executor.h"
#include "connectors/source.h"

namespace tideline::adapter {

class DropCleanups {
public:
    DropCleanups(Runtime& runtime, Executor& home) : runtime_(runtime), home_(home) {}

    /// It is carried out whether or not anyone waits.
    void add(connectors::DropCleanup cleanup) {
        if (!cleanup) return;
        if (!blocking_) blocking_.emplace(runtime_, home_, "cleanup");
        ++added_;
        running_.remove_if([](const Async& work) { return work.is_done(); });
        running_.emplace_back(carry_out(std::move(cleanup))).start();
    }
    std::size_t added() const { return added_; }

    /// Waits for all that have been added.
    Async finish() {
        return blocking_ ? blocking_->run([](const std::stop_token&) {}) : Async();
    }
    std::vector<Error> take_failures() { return std::exchange(failures_, {}); }

private:
    Async carry_out(connectors::DropCleanup cleanup) {
        try {
            co_await blocking_->run(cleanup);
        } catch (const std::exception&) {
            failures_.push_back(current_error());
        }
    }

    Runtime& runtime_;
    Executor& home_;
    std::size_t added_ = 0;
    std::vector<Error> failures_;
    std::list<Async> running_;
    std::optional<BlockingExecutor> blocking_;
};

}  // namespace tideline::adapter
