// Where the main thread waits: for the engine, for Ctrl-C, for its reader to leave, or for time to run out.
#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <variant>

#include "tideline/results.h"

namespace tideline::cli {

/// Takes over Ctrl-C while it lives, so there is only one at a time.
class Inbox {
public:
    using Instant = std::chrono::steady_clock::time_point;
    enum class Stop : std::uint8_t { Interrupted, OutOfTime };

    /// A second Ctrl-C ends the program, even in a blocked write.
    explicit Inbox(std::optional<std::chrono::milliseconds> time_limit);
    /// For a program that Ctrl-C must never end.
    static Inbox interactive();
    Inbox(const Inbox&) = delete;
    Inbox& operator=(const Inbox&) = delete;
    ~Inbox();

    /// A callback for the engine, which may outlive the inbox.
    std::function<void(api::Event)> sender() const;

    /// Waits for the next event. With `watch_output`, throws OutputClosed if nobody would read it.
    std::variant<api::Event, Stop> next(bool watch_output);
    /// The same, or nothing once `until` has passed, even if events are waiting.
    std::optional<std::variant<api::Event, Stop>> next_before(Instant until, bool watch_output);
    /// Does not wait.
    std::optional<Stop> stop() const;
    /// Forgets any Ctrl-C so far.
    void carry_on();

private:
    struct Queue;

    Inbox(std::optional<std::chrono::milliseconds> time_limit, int signal_flags);

    std::shared_ptr<Queue> queue_;
    Instant deadline_ = Instant::max();
};

}  // namespace tideline::cli
