// Coroutines for the network thread, so that a conversation reads in the order that it happens.
#pragma once

#include <coroutine>
#include <exception>
#include <optional>
#include <utility>

namespace tideline::wire {

template <class T>
struct Outcome {
    void return_value(T result) { value = std::move(result); }
    T take() { return std::move(*value); }

    std::optional<T> value;
};

template <>
struct Outcome<void> {
    void return_void() {}
    void take() {}
};

/// A coroutine that starts at once. Destroying it abandons it, along with all that it is waiting for.
template <class T = void>
class [[nodiscard]] Async {
public:
    struct Promise : Outcome<T> {
        struct ResumeCaller : std::suspend_always {
            std::coroutine_handle<> await_suspend(std::coroutine_handle<Promise> self) noexcept {
                return self.promise().caller;
            }
        };

        Async get_return_object() { return Async(std::coroutine_handle<Promise>::from_promise(*this)); }
        std::suspend_never initial_suspend() noexcept { return {}; }
        ResumeCaller final_suspend() noexcept { return {}; }
        void unhandled_exception() { failure = std::current_exception(); }

        std::coroutine_handle<> caller = std::noop_coroutine();
        std::exception_ptr failure;
    };
    using promise_type = Promise;

    Async(Async&& other) noexcept : handle_(std::exchange(other.handle_, nullptr)) {}
    ~Async() {
        if (handle_) handle_.destroy();
    }

    bool await_ready() const { return handle_.done(); }
    void await_suspend(std::coroutine_handle<> caller) { handle_.promise().caller = caller; }
    T await_resume() {
        if (handle_.promise().failure) std::rethrow_exception(handle_.promise().failure);
        return handle_.promise().take();
    }

private:
    explicit Async(std::coroutine_handle<Promise> handle) : handle_(handle) {}

    std::coroutine_handle<Promise> handle_;
};

/// Where one coroutine waits to be woken.
class Signal {
public:
    /// Lives in the waiting coroutine, so that one which is abandoned is never resumed.
    struct Wait : std::suspend_always {
        explicit Wait(Signal& signal) : signal(signal) {}
        Wait(const Wait&) = delete;
        ~Wait() { signal.waiter_ = nullptr; }

        void await_suspend(std::coroutine_handle<> waiter) { signal.waiter_ = waiter; }

        Signal& signal;
    };

    Wait wait() { return Wait(*this); }
    void wake() {
        if (const std::coroutine_handle<> waiter = std::exchange(waiter_, nullptr)) waiter.resume();
    }

private:
    std::coroutine_handle<> waiter_;
};

}  // namespace tideline::wire
