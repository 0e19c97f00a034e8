// librdkafka uses C11's threads, which g++ 12's ThreadSanitizer does not see, and so crashes in. Linked into
// a program, these send them through the POSIX calls that it does see. glibc gives both the same layout.
#include <pthread.h>

#include <cerrno>
#include <memory>

namespace {

constexpr int kSuccess = 0, kError = 2, kTimedOut = 4;

int outcome(int status) {
    if (status == ETIMEDOUT) return kTimedOut;
    return status == 0 ? kSuccess : kError;
}

struct Start {
    int (*function)(void*);
    void* argument;
};

/// Nothing in the tests reads a thread's result.
void* run_thread(void* given) {
    const Start start = *std::unique_ptr<Start>(static_cast<Start*>(given));
    start.function(start.argument);
    return nullptr;
}

}  // namespace

extern "C" {

int thrd_create(pthread_t* thread, int (*function)(void*), void* argument) {
    return outcome(pthread_create(thread, nullptr, run_thread, new Start{function, argument}));
}
int thrd_join(pthread_t thread, int* result) {
    if (result != nullptr) *result = 0;
    return outcome(pthread_join(thread, nullptr));
}
int mtx_lock(pthread_mutex_t* mutex) {
    return outcome(pthread_mutex_lock(mutex));
}
int mtx_unlock(pthread_mutex_t* mutex) {
    return outcome(pthread_mutex_unlock(mutex));
}
int cnd_wait(pthread_cond_t* condition, pthread_mutex_t* mutex) {
    return outcome(pthread_cond_wait(condition, mutex));
}
int cnd_timedwait(pthread_cond_t* condition, pthread_mutex_t* mutex, const timespec* deadline) {
    return outcome(pthread_cond_timedwait(condition, mutex, deadline));
}
}
