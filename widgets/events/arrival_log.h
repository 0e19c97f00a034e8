// What a watermarked relation received and when, gathered from subscriptions.
#pragma once

#include <deque>
#include <map>

#include "tideline/results.h"

namespace tideline::widgets {

/// Copies of a row, at the virtual time when they came. Event times are in milliseconds.
struct Arrival {
    api::Time time = 0;
    double event = 0;
    std::uint32_t copies = 1;
    bool is_late = false;
};

struct WatermarkStep {
    api::Time time = 0;
    double value = 0;
};

/// It is in its view during `[from, until)`. One that was there before the log began is there from zero.
struct LoggedWindow {
    double start = 0;
    api::Time from = 0;
    api::Time until = api::kEndOfTime;
};

/// It keeps only the latest rows, so its size is bounded. One thread at a time may use it.
class ArrivalLog {
public:
    /// By end, and then by start.
    using Windows = std::map<std::pair<double, double>, LoggedWindow>;

    explicit ArrivalLog(std::size_t most_rows = 1'000'000) : most_rows_(most_rows) {}

    /// The query whose changes `add_rows` takes: a relation's event times, its late rows' and its watermark.
    static std::string rows_query(const api::Overview& overview, const api::Object& relation);
    /// Likewise for `add_windows`. Empty if the view's columns do not tell where its windows are.
    static std::string windows_query(const api::Object& view);

    /// The first changes of each kind are a snapshot.
    void add_rows(const api::Changes& changes);
    void add_windows(const api::Changes& changes);

    /// In time order, as is the watermark's history.
    const std::deque<Arrival>& rows() const { return rows_; }
    const std::deque<WatermarkStep>& watermarks() const { return watermarks_; }
    const Windows& windows() const { return windows_; }
    /// False once rows have been left out, for want of room.
    bool is_whole() const { return is_whole_; }
    /// How far the watermark was behind the greatest event time, when it last moved to a finite one.
    double delay() const { return delay_; }
    /// Minus infinity before the first.
    double watermark_at(api::Time time) const;
    /// When the watermark first reached a value, if it has.
    std::optional<api::Time> time_of_watermark(double value) const;

private:
    void trim();

    std::size_t most_rows_;
    std::deque<Arrival> rows_;
    std::deque<WatermarkStep> watermarks_;
    Windows windows_;
    double delay_ = 0;
    bool has_window_snapshot_ = false;
    bool is_whole_ = true;
};

}  // namespace tideline::widgets
