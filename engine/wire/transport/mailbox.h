// Carries values from other threads to a coroutine on the network thread.
#pragma once

#include <deque>
#include <mutex>

#include "core/system/runtime.h"
#include "wire/transport/async.h"

namespace tideline::wire {

/// Runs a task on the network thread. Any thread may call it.
using Post = std::function<void(Task)>;

template <class T>
class Mailbox {
    struct Shared {
        std::mutex mutex;
        const Post* post = nullptr;  ///< Null once the mailbox is gone.
        std::deque<T> values;
        bool awaited = false;
        Signal arrival;
    };

public:
    /// It may outlive the mailbox, and then drops what it is given.
    class Sender {
    public:
        explicit Sender(std::shared_ptr<Shared> shared) : shared_(std::move(shared)) {}

        /// Without `wake`, the value waits for a later one, which saves a switch of threads.
        void send(T value, bool wake = true) const {
            const std::lock_guard lock(shared_->mutex);
            if (shared_->post == nullptr) return;
            shared_->values.push_back(std::move(value));
            if (wake && std::exchange(shared_->awaited, false))
                (*shared_->post)([shared = shared_] { shared->arrival.wake(); });
        }

    private:
        std::shared_ptr<Shared> shared_;
    };

    explicit Mailbox(const Post& post) { shared_->post = &post; }
    Mailbox(const Mailbox&) = delete;
    Mailbox& operator=(const Mailbox&) = delete;
    ~Mailbox() {
        const std::lock_guard lock(shared_->mutex);
        shared_->post = nullptr;
    }

    Sender sender() const { return Sender(shared_); }

    bool empty() const {
        const std::lock_guard lock(shared_->mutex);
        return shared_->values.empty();
    }

    Async<T> receive() {
        while (true) {
            if (std::optional<T> value = take_or_ask()) co_return std::move(*value);
            co_await shared_->arrival.wait();
        }
    }

private:
    std::optional<T> take_or_ask() {
        const std::lock_guard lock(shared_->mutex);
        shared_->awaited = shared_->values.empty();
        if (shared_->awaited) return std::nullopt;
        std::optional<T> value = std::move(shared_->values.front());
        shared_->values.pop_front();
        return value;
    }

    std::shared_ptr<Shared> shared_ = std::make_shared<Shared>();
};

}  // namespace tideline::wire
