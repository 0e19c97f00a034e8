// An executor for work that waits on something outside, so that the coordinator never does.
#pragma once

#include <stop_token>

#include "adapter/async.h"

namespace tideline::adapter {

class BlockingExecutor {
public:
    using Work = std::function<void(const std::stop_token&)>;

    BlockingExecutor(Runtime& runtime, Executor& home, const std::string& name)
        : home_(home), executor_(runtime.start_executor(name)) {}
    BlockingExecutor(const BlockingExecutor&) = delete;
    BlockingExecutor& operator=(const BlockingExecutor&) = delete;
    ~BlockingExecutor() { finish(); }

    /// Asks the work in hand to stop.
    void cancel() { stop_.request_stop(); }
    /// The same, and waits for it. Nothing more is run.
    void finish() {
        cancel();
        executor_->stop();
    }

    /// Throws what the work threw. The work goes on if its waiter is destroyed, so it must own what it uses.
    Async run(Work work) {
        Signal done(home_);
        const auto failure = std::make_shared<std::exception_ptr>();
        executor_->post([work = std::move(work), stop = stop_.get_token(), failure, finish = done.trigger()] {
            try {
                work(stop);
            } catch (const std::exception&) {
                *failure = std::current_exception();
            }
            finish();
        });
        co_await done;
        // Taken out, so that the exception ends on this thread, where it is read.
        if (*failure) std::rethrow_exception(std::exchange(*failure, nullptr));
    }

private:
    Executor& home_;
    std::stop_source stop_;
    std::unique_ptr<Executor> executor_;
};

}  // namespace tideline::adapter
