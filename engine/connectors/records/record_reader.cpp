#include "connectors/records/record_reader.h"

#include <condition_variable>
#include <mutex>

namespace tideline::connectors {

Time wall_time() {
    const auto since_epoch = std::chrono::system_clock::now().time_since_epoch();
    return static_cast<Time>(std::chrono::duration_cast<std::chrono::milliseconds>(since_epoch).count());
}

void wait_until(std::chrono::steady_clock::time_point moment, const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any().wait_until(lock, stop, moment, [] { return false; });
    throw_if_stopped(stop);
}

}  // namespace tideline::connectors
