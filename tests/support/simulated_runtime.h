// Runs every executor on the calling thread, in an order drawn from a seed, on a clock that the test moves.
#pragma once

#include <deque>
#include <map>
#include <random>
#include <utility>
#include <vector>

#include "core/system/runtime.h"

namespace tideline::testing {

class SimulatedRuntime final : public Runtime {
public:
    SimulatedRuntime(unsigned seed, Time start) : random_(seed), now_(start) {}

    Time now() const override { return now_ + skew_; }
    Time uptime() const override { return now_; }
    MemoryUse memory() const override { return memory_use; }
    void trim_memory() const override {}
    /// Sets the wall clock, as an administrator might. Timers take no notice.
    void jump(std::int64_t milliseconds) { skew_ += milliseconds; }

    std::unique_ptr<Executor> start_executor(const std::string& /*name*/) override {
        std::erase_if(queues_, [](const auto& queue) { return queue->stopped; });
        return std::make_unique<Simulated>(*this, queues_.emplace_back(std::make_shared<Queue>()));
    }

    /// Runs one task, of any executor that has one. False if none has.
    bool step() {
        std::vector<std::shared_ptr<Queue>> ready;
        std::ranges::copy_if(queues_, std::back_inserter(ready),
                             [](const auto& queue) { return !queue->tasks.empty(); });
        if (ready.empty()) return false;
        const std::shared_ptr<Queue> queue = ready[random_() % ready.size()];
        const Task task = std::move(queue->tasks.front());
        queue->tasks.pop_front();
        task();
        return true;
    }

    void settle() {
        while (step()) {
        }
    }

    /// Moves the clock to the next timer, but not past `limit`, and makes that timer's task ready.
    bool fire_next_timer(Time limit) {
        if (timers_.empty() || timers_.begin()->first + skew_ > limit) return false;
        auto timer = timers_.extract(timers_.begin());
        now_ = std::max(now_, timer.key());
        timer.mapped().first->push(std::move(timer.mapped().second));
        return true;
    }

    void run_until(Time time) {
        do {
            settle();
        } while (fire_next_timer(time));
        pass_time_to(time);
    }

    /// Without running anything.
    void pass_time_to(Time time) {
        while (fire_next_timer(time)) {
        }
        now_ = std::max(now_, time - skew_);
    }

    MemoryUse memory_use{.capacity = std::size_t{16} << 30};  ///< It changes only when a test says so.

private:
    struct Queue {
        void push(Task task) {
            if (!stopped) tasks.push_back(std::move(task));
        }
        std::deque<Task> tasks;
        bool stopped = false;
    };

    class Simulated final : public Executor {
    public:
        Simulated(SimulatedRuntime& runtime, std::shared_ptr<Queue> queue)
            : runtime_(runtime), queue_(std::move(queue)) {}
        ~Simulated() override { stop(); }

        void post(Task task) override { queue_->push(std::move(task)); }
        void post_after(std::chrono::milliseconds delay, Task task) override {
            runtime_.timers_.emplace(runtime_.now_ + delay.count(), std::pair{queue_, std::move(task)});
        }
        void stop() override {
            queue_->stopped = true;
            std::exchange(queue_->tasks, {});
        }

    private:
        SimulatedRuntime& runtime_;
        std::shared_ptr<Queue> queue_;
    };

    std::mt19937 random_;
    Time now_;
    Time skew_ = 0;  ///< Wraps around when negative.
    std::vector<std::shared_ptr<Queue>> queues_;
    std::multimap<Time, std::pair<std::shared_ptr<Queue>, Task>> timers_;
};

}  // namespace tideline::testing
