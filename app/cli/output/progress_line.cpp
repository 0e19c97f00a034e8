#include "output/progress_line.h"

#include <fmt/format.h>
#include <unistd.h>

#include <iostream>
#include <utility>

#include "output/terminal_text.h"

namespace tideline::cli {

namespace {

constexpr std::chrono::milliseconds kQuietStart{400};
constexpr std::chrono::milliseconds kUpdateInterval{100};
constexpr std::string_view kEraseLine = "\r\x1B[K";

std::string activity_of(api::Id session, const api::Overview& overview) {
    for (const api::Load& load : overview.loads) {
        if (load.session == session) return load.progress;
    }
    for (const api::Query& query : overview.queries) {
        if (query.session == session && query.cause) return "waiting on " + query.waiting_on;
    }
    return "running";
}

}  // namespace

ProgressLine::ProgressLine(api::Engine& engine, api::Id session) : engine_(engine), session_(session) {
    if (screen_size(STDERR_FILENO)) next_update_ = start_ + kQuietStart;
}

void ProgressLine::update() {
    next_update_ = Clock::now() + kUpdateInterval;
    if (!watch_) {
        watch_ = engine_.watch([activity = activity_, session = session_](const auto& overview) {
            const std::scoped_lock lock(activity->mutex);
            activity->phrase = activity_of(session, *overview);
        });
        return;
    }
    std::unique_lock lock(activity_->mutex);
    const std::string text = fmt::format("{:.1f} s  {}", std::chrono::duration<double>(elapsed()).count(),
                                         printable(activity_->phrase));
    lock.unlock();
    const std::size_t width = screen_size(STDERR_FILENO).value_or(ScreenSize()).width;
    std::cerr << fmt::format("{}{}", kEraseLine, clipped(text, width - 1));
    is_shown_ = true;
}

void ProgressLine::erase() {
    if (std::exchange(is_shown_, false)) std::cerr << kEraseLine;
}

void ProgressLine::finish() {
    erase();
    watch_.reset();
    next_update_ = Clock::time_point::max();
}

}  // namespace tideline::cli
