// The time zone in which this thread reads, prints and takes apart a timestamptz, and its present moment.
#pragma once

#include <cstdint>
#include <optional>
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

/// For as long as this lives, 'now' and 'today' can be read. They cannot where the moment is absent.
class LocalMoment {
public:
    explicit LocalMoment(std::optional<std::int64_t> micros) : outer_(std::exchange(innermost, micros)) {}
    LocalMoment(const LocalMoment&) = delete;
    LocalMoment& operator=(const LocalMoment&) = delete;
    ~LocalMoment() { innermost = outer_; }

    static std::optional<std::int64_t> current() { return innermost; }

private:
    static inline thread_local std::optional<std::int64_t> innermost;
    std::optional<std::int64_t> outer_;
};

}  // namespace tideline
