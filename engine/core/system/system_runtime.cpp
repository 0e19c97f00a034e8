#include <malloc.h>
#include <pthread.h>

#include <condition_variable>
#include <deque>
#include <map>
#include <mutex>
#include <utility>

#include "core/error.h"
#include "core/system/process_memory.h"
#include "core/system/runtime.h"

namespace tideline {
namespace {

/// Parsing and planning recurse as deeply as a statement nests. Only the pages used cost memory.
constexpr std::size_t kStackBytes = std::size_t{256} << 20;

class ThreadExecutor final : public Executor {
public:
    explicit ThreadExecutor(const std::string& name) {
        pthread_attr_t attributes;
        pthread_attr_init(&attributes);
        pthread_attr_setstacksize(&attributes, kStackBytes);
        const auto entry = [](void* self) -> void* {
            static_cast<ThreadExecutor*>(self)->serve();
            return nullptr;
        };
        const int failure = pthread_create(&thread_, &attributes, entry, this);
        pthread_attr_destroy(&attributes);
        if (failure != 0) throw Error(sqlstate::kOutOfMemory, "could not start a thread for {}", name);
        pthread_setname_np(thread_, name.substr(0, 15).c_str());
    }

    ~ThreadExecutor() override { stop(); }

    void post(Task task) override {
        std::unique_lock lock(mutex_);
        if (stopped_) return;
        ready_.push_back(std::move(task));
        if (is_running_) return;
        lock.unlock();
        wake_.notify_one();
    }

    void post_after(std::chrono::milliseconds delay, Task task) override {
        std::unique_lock lock(mutex_);
        if (stopped_) return;
        const auto timer = timers_.emplace(Steady::now() + std::min(delay, kLongestDelay), std::move(task));
        if (timer != timers_.begin()) return;
        lock.unlock();
        wake_.notify_one();
    }

    void dispatch(Task task) override {
        std::unique_lock lock(mutex_);
        if (stopped_ || is_running_ || !ready_.empty()) {
            lock.unlock();
            return post(std::move(task));
        }
        run(std::move(task), lock);
        if (stopped_ || !ready_.empty()) wake_.notify_one();
    }

    void stop() override {
        {
            const std::lock_guard lock(mutex_);
            if (std::exchange(stopped_, true)) return;
        }
        wake_.notify_one();
        pthread_join(thread_, nullptr);
        ready_.clear();
        timers_.clear();
    }

private:
    using Steady = std::chrono::steady_clock;
    /// Keeps deadlines within the steady clock's range.
    static constexpr std::chrono::milliseconds kLongestDelay = std::chrono::years(100);

    void run(Task task, std::unique_lock<std::mutex>& lock) {
        is_running_ = true;
        lock.unlock();
        std::exchange(task, {})();
        lock.lock();
        is_running_ = false;
    }

    /// It ends only once no other thread is running a task either.
    void serve() {
        std::unique_lock lock(mutex_);
        while (!stopped_ || is_running_) {
            while (!timers_.empty() && timers_.begin()->first <= Steady::now())
                ready_.push_back(std::move(timers_.extract(timers_.begin()).mapped()));
            if (!is_running_ && !ready_.empty()) {
                Task task = std::move(ready_.front());
                ready_.pop_front();
                run(std::move(task), lock);
            } else if (timers_.empty()) {
                wake_.wait(lock);
            } else {
                wake_.wait_until(lock, timers_.begin()->first);
            }
        }
    }

    std::mutex mutex_;
    std::condition_variable wake_;
    std::deque<Task> ready_;
    std::multimap<Steady::time_point, Task> timers_;
    bool stopped_ = false;
    bool is_running_ = false;
    pthread_t thread_{};
};

class SystemRuntime final : public Runtime {
public:
    Time now() const override {
        const auto elapsed = std::chrono::system_clock::now().time_since_epoch();
        return std::chrono::duration_cast<std::chrono::milliseconds>(elapsed).count();
    }

    Time uptime() const override {
        timespec elapsed{};
        clock_gettime(CLOCK_BOOTTIME, &elapsed);
        return static_cast<Time>(elapsed.tv_sec) * 1000 + elapsed.tv_nsec / 1'000'000;
    }

    std::unique_ptr<Executor> start_executor(const std::string& name) override {
        return std::make_unique<ThreadExecutor>(name);
    }

    /// Measuring costs as much as a tenth of a short statement, so one measure serves for a millisecond.
    MemoryUse memory() const override {
        const std::lock_guard lock(mutex_);
        if (const Time now = uptime(); std::exchange(measured_at_, now) != now) measured_ = memory_.measure();
        return measured_;
    }

    void trim_memory() const override {
        malloc_trim(0);
        const std::lock_guard lock(mutex_);
        measured_at_.reset();
    }

private:
    ProcessMemory memory_;
    mutable std::mutex mutex_;
    mutable std::optional<Time> measured_at_;
    mutable MemoryUse measured_{};
};

}  // namespace

std::unique_ptr<Runtime> make_system_runtime() {
    return std::make_unique<SystemRuntime>();
}

}  // namespace tideline
