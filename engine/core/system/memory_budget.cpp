#include "core/system/memory_budget.h"

#include <utility>

namespace tideline {
namespace {

constexpr std::size_t kReportedGrowth = std::size_t{1} << 20;
constexpr std::size_t kSmallWrite = std::size_t{1} << 20;
constexpr std::size_t kLowerableCeiling = std::size_t{256} << 20;
/// Trimming walks all free memory.
constexpr Time kTrimIntervalMs = 200;

thread_local GrowthWatch* innermost_watch = nullptr;
thread_local std::size_t unreported_growth = 0;

}  // namespace

std::optional<std::size_t> MemoryBudget::choice() const {
    const std::size_t chosen = chosen_;
    return chosen == 0 ? std::nullopt : std::optional(chosen);
}

std::size_t MemoryBudget::limit_given(const MemoryUse& use, std::size_t percent) const {
    const std::size_t own = choice().value_or(use.capacity / 4 * 3) * percent / 100;
    // Under a limit on the address space, a new thread can lower the ceiling after a source has reached it.
    const std::size_t ceiling = std::min(use.ceiling, SIZE_MAX / 200);
    return std::min(own, percent > 100 ? ceiling + kLowerableCeiling : ceiling * percent / 100);
}

bool MemoryBudget::fits(std::size_t bytes, std::size_t percent) const {
    const auto fits_now = [&] {
        const MemoryUse use = runtime_.memory();
        return use.used + bytes <= limit_given(use, percent);
    };
    if (fits_now()) return true;
    if (runtime_.uptime() < next_trim_) return false;
    runtime_.trim_memory();
    const bool has_helped = fits_now();
    next_trim_ = has_helped ? 0 : runtime_.uptime() + kTrimIntervalMs;
    return has_helped;
}

void MemoryBudget::check_write(std::size_t bytes) const {
    const std::size_t percent = bytes <= kSmallWrite ? 110 : 100;
    if (fits(bytes, percent)) return;
    // A source can wait for the next trim, but a statement would fail over memory that a DROP has just freed.
    next_trim_ = 0;
    if (!fits(bytes, percent)) throw exhausted("the statement");
}

Error MemoryBudget::exhausted(std::string_view subject) const {
    return Error(sqlstate::kOutOfMemory, "{} needs more than is left of the memory budget, of {} MiB",
                 subject, limit() >> 20)
        .with_hint("Drop what is not needed, or allow more with ALTER SYSTEM SET memory_budget.");
}

void GrowingWrite::add(std::size_t bytes) {
    unchecked_bytes_ += bytes;
    if (unchecked_bytes_ > 2 * kSmallWrite) budget_.check_write(std::exchange(unchecked_bytes_, 0));
}

GrowthWatch::GrowthWatch(Listener listener)
    : listener_(std::move(listener)), outer_(std::exchange(innermost_watch, this)) {}

GrowthWatch::~GrowthWatch() {
    innermost_watch = outer_;
}

void GrowthWatch::note(std::size_t bytes) {
    if (innermost_watch == nullptr) return;
    unreported_growth += bytes;
    if (unreported_growth >= kReportedGrowth) innermost_watch->listener_(std::exchange(unreported_growth, 0));
}

}  // namespace tideline
