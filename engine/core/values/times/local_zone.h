// The time zone in which this thread reads, prints and takes apart a timestamptz.
#pragma once

#include <utility>

namespace tideline {

class TimeZone;

/// Sets it for as long as this lives. Null stands for UTC.
class LocalZone {
public:
    explicit LocalZone(const TimeZone* zone) : outer_(std::exchange(innermost, zone)) {}
    LocalZone(const LocalZone&) = delete;
    LocalZone& operator=(const LocalZone&) = delete;
    ~LocalZone() { innermost = outer_; }

    static const TimeZone* current() { return innermost; }

private:
    static inline thread_local const TimeZone* innermost = nullptr;

    const TimeZone* outer_;
};

}  // namespace tideline
