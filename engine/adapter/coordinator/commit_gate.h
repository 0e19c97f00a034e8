// Commits pass through here in turn. Normally that takes no time. A statement that lost a race for its table
// takes its turn before trying again, so that it cannot lose twice. A commit with definitions keeps its turn
// until it has been applied, so that every other commit is checked against a catalog that stands still.
#pragma once

#include <list>

#include "adapter/async.h"

namespace tideline::adapter {

class CommitGate {
public:
    /// A place in the queue, given up on destruction.
    class Turn {
    public:
        Turn(CommitGate& gate, Executor& executor)
            : gate_(gate),
              reached_(executor),
              place_(gate.queue_.insert(gate.queue_.end(), reached_.trigger())) {}
        Turn(const Turn&) = delete;
        Turn& operator=(const Turn&) = delete;
        ~Turn() {
            const bool was_first = await_ready();
            gate_.queue_.erase(place_);
            if (was_first && !gate_.queue_.empty()) gate_.queue_.front()();
        }

        bool await_ready() const { return place_ == gate_.queue_.begin(); }
        void await_suspend(std::coroutine_handle<> waiter) const { reached_.await_suspend(waiter); }
        void await_resume() const {}

    private:
        CommitGate& gate_;
        Signal reached_;
        std::list<Task>::iterator place_;
    };

private:
    std::list<Task> queue_;
};

}  // namespace tideline::adapter
