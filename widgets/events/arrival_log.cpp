#include "events/arrival_log.h"

#include <algorithm>
#include <cmath>

#include "bridge/event_times.h"
#include "bridge/overview_queries.h"
#include "bridge/sql_text.h"

namespace tideline::widgets {
namespace {

/// The first column of `rows_query`.
constexpr char kOnTimeMark = 'o', kLateMark = 'l', kWatermarkMark = 'w';
/// The log keeps a step of the watermark, and a window, for each so many rows that it may keep.
constexpr std::size_t kRowsPerStep = 5;

std::string marked_times(char mark, const api::Object& relation, const std::string& column) {
    return std::string("SELECT '") + mark + "', " + milliseconds_sql(column, column_type(relation, column)) +
           " FROM " + sql_name(relation);
}

}  // namespace

std::string ArrivalLog::rows_query(const api::Overview& overview, const api::Object& relation) {
    const api::EventTime& terms = *relation.event_time;
    std::string query = marked_times(kOnTimeMark, relation, terms.column);
    if (const api::Object* late = find_object(overview, terms.late))
        query += " UNION ALL " + marked_times(kLateMark, *late, terms.column);
    if (const api::Object* watermarks = find_object(overview, terms.watermarks))
        query += " UNION ALL " + marked_times(kWatermarkMark, *watermarks, "watermark");
    return query;
}

std::string ArrivalLog::windows_query(const api::Object& view) {
    const api::Windows& windows = *view.windows;
    const auto bound = [&](const std::string& own, const std::string& other,
                           const char* sign) -> std::string {
        if (!own.empty()) return milliseconds_sql(own, column_type(view, own));
        if (other.empty() || windows.size == 0) return {};
        return milliseconds_sql(other, column_type(view, other)) + sign + std::to_string(windows.size);
    };
    const std::string start = bound(windows.start_column, windows.end_column, " - ");
    const std::string end = bound(windows.end_column, windows.start_column, " + ");
    return start.empty() || end.empty() ? ""
                                        : "SELECT DISTINCT " + start + ", " + end + " FROM " + sql_name(view);
}

void ArrivalLog::add_rows(const api::Changes& changes) {
    std::size_t total = 0;
    for (const api::RowsPtr& batch : changes.rows) total += batch->size();
    // More rows than there is room for, all at one time, are sampled.
    const std::size_t stride = total / most_rows_ + 1;

    std::vector<Arrival> arrivals;
    std::optional<double> watermark;
    for (std::size_t seen = 0; const api::RowsPtr& batch : changes.rows) {
        for (std::size_t row = 0; row < batch->size(); ++row) {
            const char mark = batch->text(row, 0)->front();
            const std::int64_t diff = batch->diff(row);
            if (mark == kWatermarkMark) {
                if (diff > 0 || !watermark)
                    watermark = diff > 0 ? parse_milliseconds(batch->text(row, 1)) : -HUGE_VAL;
            } else if (diff > 0 && seen++ % stride == 0) {
                const double event = parse_milliseconds(batch->text(row, 1));
                if (std::isfinite(event))
                    arrivals.push_back(
                        {changes.time, event, static_cast<std::uint32_t>(diff), mark == kLateMark});
            }
        }
    }
    // A watermark goes back only when its source starts again.
    if (watermark && *watermark < watermark_at(changes.time)) {
        rows_.clear();
        watermarks_.clear();
        is_whole_ = true;
    }
    if (watermark && *watermark > -HUGE_VAL) watermarks_.push_back({changes.time, *watermark});
    if (watermark && std::isfinite(*watermark) && !arrivals.empty())
        delay_ = std::max(std::ranges::max(arrivals, {}, &Arrival::event).event - *watermark, 0.0);
    rows_.insert(rows_.end(), arrivals.begin(), arrivals.end());
    is_whole_ &= stride == 1;
    trim();
}

void ArrivalLog::add_windows(const api::Changes& changes) {
    const api::Time from = std::exchange(has_window_snapshot_, true) ? changes.time : 0;
    for (const api::RowsPtr& batch : changes.rows) {
        for (std::size_t row = 0; row < batch->size(); ++row) {
            const double start = parse_milliseconds(batch->text(row, 0));
            const double end = parse_milliseconds(batch->text(row, 1));
            if (!std::isfinite(end - start)) continue;
            if (batch->diff(row) > 0)
                windows_[{end, start}] = {start, from};
            else if (const auto known = windows_.find({end, start}); known != windows_.end())
                known->second.until = changes.time;
        }
    }
    trim();
}

double ArrivalLog::watermark_at(api::Time time) const {
    const auto after = std::ranges::upper_bound(watermarks_, time, {}, &WatermarkStep::time);
    return after == watermarks_.begin() ? -HUGE_VAL : std::prev(after)->value;
}

std::optional<api::Time> ArrivalLog::time_of_watermark(double value) const {
    const auto step = std::ranges::lower_bound(watermarks_, value, {}, &WatermarkStep::value);
    return step == watermarks_.end() ? std::nullopt : std::optional(step->time);
}

void ArrivalLog::trim() {
    for (; rows_.size() > most_rows_; is_whole_ = false) rows_.pop_front();
    while (watermarks_.size() > most_rows_ / kRowsPerStep + 1) watermarks_.pop_front();
    while (windows_.size() > most_rows_ / kRowsPerStep + 1) windows_.erase(windows_.begin());
}

}  // namespace tideline::widgets
