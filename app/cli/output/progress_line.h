#pragma once

#include <chrono>
#include <mutex>

#include "tideline/tideline.h"

namespace tideline::cli {

/// Says, on one line of a terminal, how long a statement has run and what it is doing or waiting for.
/// It shows nothing for a quick statement, or if standard error is not a terminal.
class ProgressLine {
public:
    using Clock = std::chrono::steady_clock;

    ProgressLine(api::Engine& engine, api::Id session);
    ProgressLine(const ProgressLine&) = delete;
    ProgressLine& operator=(const ProgressLine&) = delete;
    ~ProgressLine() { erase(); }

    Clock::time_point next_update() const { return next_update_; }
    void update();
    /// Makes way for other output, until the next update.
    void erase();
    /// Makes way for good.
    void finish();

    Clock::duration elapsed() const { return Clock::now() - start_; }

private:
    struct Activity {
        std::mutex mutex;
        std::string phrase;
    };

    api::Engine& engine_;
    api::Id session_;
    Clock::time_point start_ = Clock::now();
    Clock::time_point next_update_ = Clock::time_point::max();
    std::shared_ptr<Activity> activity_ = std::make_shared<Activity>();
    std::unique_ptr<api::Handle> watch_;
    bool is_shown_ = false;
};

}  // namespace tideline::cli
