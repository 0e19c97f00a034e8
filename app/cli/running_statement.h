#pragma once

#include "inbox.h"
#include "output/progress_line.h"

namespace tideline::cli {

/// One statement's events. Notices and progress go to standard error while it waits for the others.
class RunningStatement {
public:
    using Next = std::variant<api::Event, Inbox::Stop>;

    RunningStatement(api::Engine& engine, api::Session& session, Inbox& inbox, std::string statement);

    Next next() { return *next_before(Inbox::Instant::max()); }
    std::optional<Next> next_before(Inbox::Instant until);
    /// Asks it to stop, and passes over its events up to the last. That is a Done if it was too late.
    api::Event cancel();

    bool was_canceled() const { return was_canceled_; }
    ProgressLine::Clock::duration elapsed() const { return progress_.elapsed(); }

private:
    api::Session& session_;
    Inbox& inbox_;
    ProgressLine progress_;
    bool is_subscription_ = false;
    bool was_canceled_ = false;
};

inline bool is_last(const api::Event& event) {
    return std::holds_alternative<api::Done>(event) || std::holds_alternative<api::Failure>(event);
}

}  // namespace tideline::cli
