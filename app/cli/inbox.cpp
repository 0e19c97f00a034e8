#include "inbox.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <climits>
#include <csignal>
#include <deque>
#include <mutex>
#include <system_error>

#include "output/standard_output.h"

namespace tideline::cli {

namespace {

std::atomic<bool> interrupted;
std::atomic<int> interrupt_bell;

void on_interrupt(int /*signal*/) {
    interrupted = true;
    eventfd_write(interrupt_bell, 1);
}

}  // namespace

struct Inbox::Queue {
    Queue() {
        if (bell < 0) throw std::system_error(errno, std::generic_category(), "eventfd");
    }
    ~Queue() { close(bell); }

    void push(api::Event event) {
        const std::scoped_lock lock(mutex);
        events.push_back(std::move(event));
        if (events.size() == 1) eventfd_write(bell, 1);
    }

    std::optional<api::Event> pop() {
        const std::scoped_lock lock(mutex);
        if (events.empty()) return std::nullopt;
        api::Event event = std::move(events.front());
        events.pop_front();
        return event;
    }

    const int bell = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    std::mutex mutex;
    std::deque<api::Event> events;
};

Inbox::Inbox(std::optional<std::chrono::milliseconds> time_limit)
    : Inbox(time_limit, SA_RESETHAND | SA_RESTART) {}

Inbox::Inbox(std::optional<std::chrono::milliseconds> time_limit, int signal_flags)
    : queue_(std::make_shared<Queue>()) {
    if (time_limit) deadline_ = Instant::clock::now() + *time_limit;
    interrupt_bell = queue_->bell;
    struct sigaction action{};
    action.sa_handler = on_interrupt;
    action.sa_flags = signal_flags;
    sigaction(SIGINT, &action, nullptr);
}

Inbox Inbox::interactive() {
    return {std::nullopt, SA_RESTART};
}

Inbox::~Inbox() {
    std::signal(SIGINT, SIG_DFL);
}

std::function<void(api::Event)> Inbox::sender() const {
    return [queue = queue_](api::Event event) { queue->push(std::move(event)); };
}

std::variant<api::Event, Inbox::Stop> Inbox::next(bool watch_output) {
    return *next_before(Instant::max(), watch_output);
}

std::optional<std::variant<api::Event, Inbox::Stop>> Inbox::next_before(Instant until, bool watch_output) {
    while (true) {
        const Instant now = Instant::clock::now();
        if (const auto reason = stop()) return *reason;
        if (now >= until) return std::nullopt;
        if (auto event = queue_->pop()) return std::move(*event);

        // poll() reports a pipe without a reader unasked, and skips a negative descriptor.
        std::array<pollfd, 2> watched{{{queue_->bell, POLLIN, 0}, {watch_output ? STDOUT_FILENO : -1, 0, 0}}};
        const auto left = std::chrono::ceil<std::chrono::milliseconds>(std::min(until, deadline_) - now);
        poll(watched.data(), watched.size(), static_cast<int>(std::min<std::int64_t>(left.count(), INT_MAX)));
        if (watched[1].revents != 0) throw OutputClosed();
        eventfd_t rings = 0;
        eventfd_read(queue_->bell, &rings);
    }
}

std::optional<Inbox::Stop> Inbox::stop() const {
    if (interrupted) return Stop::Interrupted;
    return Instant::clock::now() >= deadline_ ? std::optional(Stop::OutOfTime) : std::nullopt;
}

void Inbox::carry_on() {
    interrupted = false;
}

}  // namespace tideline::cli
