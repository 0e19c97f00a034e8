#include "events/event_scene.h"

#include <algorithm>
#include <cmath>
#include <ranges>

namespace tideline::widgets {
namespace {

class SceneComposer {
public:
    SceneComposer(const ArrivalLog& log, const SceneRequest& request)
        : log_(log), request_(request), at_(request.cursor.value_or(api::kEndOfTime - 1)) {}

    EventScene compose() && {
        scene_.cursor = request_.cursor;
        if (log_.rows().empty()) return std::move(scene_);
        scene_.span = choose_span();
        const auto shown =
            std::ranges::subrange(std::ranges::lower_bound(log_.rows(), scene_.span.from, {}, &Arrival::time),
                                  rows_after(scene_.span.to));
        choose_range(shown);
        thin_out(shown, false, kDotPitch, scene_.on_time);
        thin_out(shown, true, kCrossPitch, scene_.late);
        trace_watermark();
        gather_bands();
        count_rows();
        return std::move(scene_);
    }

private:
    using Rows = std::ranges::subrange<std::deque<Arrival>::const_iterator>;

    // In pixels.
    static constexpr int kDotPitch = 2, kCrossPitch = 5;
    static constexpr double kThinnestBand = 4;

    std::deque<Arrival>::const_iterator rows_after(api::Time time) const {
        return std::ranges::upper_bound(log_.rows(), time, {}, &Arrival::time);
    }

    /// A minute, or longer if few rows came in it. It is shorter where event time passes so fast that the
    /// watermark's delay, or a window, would be too thin to see.
    api::Time usual_length(api::Time to) const {
        constexpr api::Time kMinuteLong = 60'000;
        constexpr api::Time kShortest = 5000;
        constexpr std::size_t kUsualRows = 200;
        constexpr double kDelaysInSight = 20;
        constexpr double kWindowsInSight = 6;
        const std::deque<Arrival>& rows = log_.rows();
        const Rows latest(rows.end() - static_cast<std::ptrdiff_t>(std::min(rows.size(), kUsualRows)),
                          rows.end());
        const double watermark = log_.watermark_at(std::max<api::Time>(rows.back().time, 1) - 1);
        double range = kDelaysInSight * log_.delay();
        if (!log_.windows().empty()) {
            const auto [end, start] = log_.windows().rbegin()->first;
            range = std::max(range, kWindowsInSight * (end - start));
        }
        api::Time length = kMinuteLong;
        if (const auto from = log_.time_of_watermark(watermark - range);
            from && std::isfinite(range) && range > 0)
            length = std::clamp(to - *from, kShortest, kMinuteLong);
        return std::max(length, to - latest.front().time);
    }

    ArrivalSpan choose_span() const {
        constexpr api::Time kLeastSpan = 20;
        if (request_.held && request_.cursor && request_.held->contains(*request_.cursor))
            return *request_.held;
        const std::deque<Arrival>& rows = log_.rows();
        api::Time to = rows.back().time;
        if (!log_.watermarks().empty()) to = std::max(to, log_.watermarks().back().time);
        const api::Time whole = to - rows.front().time;
        const api::Time usual = request_.is_timeline ? whole : std::min(whole, usual_length(to));
        const api::Time length =
            std::max(kLeastSpan, static_cast<api::Time>(std::min(static_cast<double>(usual) / request_.zoom,
                                                                 static_cast<double>(whole))));
        if (whole == 0) to += length / 2;
        if (request_.cursor && *request_.cursor + length < to && length < whole)
            to = std::max(*request_.cursor + length / 2, rows.front().time + length);
        return {to - std::min(to, length), to};
    }

    /// A row that is very late must not flatten all the rest, so those may only double the range.
    void choose_range(const Rows& shown) {
        double low = HUGE_VAL;
        double high = -HUGE_VAL;
        double lowest_late = HUGE_VAL;
        for (const Arrival& row : shown) {
            double& least = row.is_late ? lowest_late : low;
            least = std::min(least, row.event);
            high = std::max(high, row.event);
        }
        for (const api::Time time : {scene_.span.from, scene_.span.to}) {
            if (const double watermark = watermark_at(time); std::isfinite(watermark)) {
                low = std::min(low, watermark);
                high = std::max(high, watermark);
            }
        }
        if (low > high) low = std::isfinite(lowest_late) ? lowest_late : high = log_.rows().back().event;
        low = std::max(std::min(low, lowest_late), low - std::max(high - low, 1000.0));
        const double margin = std::max({(high - low) * 0.06, std::abs(high) * 1e-12, 2.0});
        scene_.low = low - margin;
        scene_.high = high + margin;
    }

    double watermark_at(api::Time time) const {
        const double logged = log_.watermark_at(time);
        if (!request_.is_timeline || logged == HUGE_VAL) return logged;
        return static_cast<double>(std::min(time, log_.rows().back().time));
    }

    int column_of(api::Time time) const {
        return static_cast<int>(
            static_cast<double>(time - scene_.span.from) * request_.size.width() /
            static_cast<double>(std::max<api::Time>(scene_.span.to - scene_.span.from, 1)));
    }

    double height_of(double milliseconds) const {
        return milliseconds / (scene_.high - scene_.low) * request_.size.height();
    }

    /// Keeps the first row in each square of the picture. The rows come column by column.
    void thin_out(const Rows& shown, bool is_late, int pitch, std::vector<Arrival>& kept) const {
        std::vector<int> last_column(request_.size.height() / pitch + 1, -1);
        for (const Arrival& row : shown) {
            if (row.is_late != is_late) continue;
            const auto line =
                static_cast<std::size_t>(std::max(height_of(row.event - scene_.low), 0.0)) / pitch;
            const int column = column_of(row.time) / pitch;
            if (std::exchange(last_column.at(line), column) != column) kept.push_back(row);
        }
    }

    void trace_watermark() {
        const auto [from, to] = scene_.span;
        if (request_.is_timeline) {
            scene_.watermarks = {{from, static_cast<double>(from)}, {to, static_cast<double>(to)}};
            return;
        }
        if (const double first = watermark_at(from); first > -HUGE_VAL)
            scene_.watermarks.push_back({from, first});
        for (auto step = std::ranges::upper_bound(log_.watermarks(), from, {}, &WatermarkStep::time);
             step != log_.watermarks().end() && step->time <= to; ++step) {
            if (scene_.watermarks.size() > 1 && std::isfinite(step->value) &&
                column_of(scene_.watermarks.back().time) == column_of(step->time))
                scene_.watermarks.pop_back();
            scene_.watermarks.push_back(*step);
        }
    }

    /// A closing view may wait for other watermarks too, so it is its rows that say when a window closed.
    std::optional<api::Time> closing_time(double end, const LoggedWindow& window) const {
        std::optional<api::Time> time = log_.time_of_watermark(end);
        if (request_.is_timeline && end <= static_cast<double>(log_.rows().back().time))
            time = static_cast<api::Time>(std::max(end, 0.0));
        if (request_.emits_on_close && window.from > 0) time = window.from;
        return time && *time <= at_ ? time : std::nullopt;
    }

    void gather_bands() {
        std::vector<EventScene::Band>& bands = scene_.bands;
        for (const auto& [bounds, window] :
             std::ranges::subrange(log_.windows().lower_bound({scene_.low, 0}), log_.windows().end())) {
            // A window that a closing view has yet to give is there all the same, and open.
            const bool is_there = at_ < window.until && (window.from <= at_ || request_.emits_on_close);
            if (!is_there || window.start >= scene_.high) continue;
            const EventScene::Band band{window.start, bounds.first, closing_time(bounds.first, window)};
            if (!bands.empty() && height_of(band.end - band.start) < kThinnestBand &&
                height_of(band.start - bands.back().end) < 1 &&
                height_of(bands.back().end - bands.back().start) < kThinnestBand &&
                band.closed_at.has_value() == bands.back().closed_at.has_value()) {
                bands.back() = {std::min(band.start, bands.back().start), band.end, band.closed_at,
                                bands.back().windows + 1};
            } else if (bands.size() < static_cast<std::size_t>(request_.size.height())) {
                bands.push_back(band);
            }
        }
    }

    void count_rows() {
        std::vector<EventScene::Band*> counted;
        for (EventScene::Band& band : scene_.bands) {
            const bool has_label =
                band.windows == 1 && height_of(band.end - band.start) >= kLabelledBandHeight;
            if (!has_label || !request_.counts_windows || !log_.is_whole()) continue;
            band.rows.emplace(0, 0);
            counted.push_back(&band);
        }
        for (const Arrival& row : Rows(log_.rows().begin(), rows_after(at_))) {
            (row.is_late ? scene_.late_rows : scene_.on_time_rows) += row.copies;
            for (auto band = std::ranges::upper_bound(counted, row.event, {}, &EventScene::Band::end);
                 band != counted.end() && (*band)->start <= row.event; ++band)
                (row.is_late ? (*band)->rows->second : (*band)->rows->first) += row.copies;
        }
        scene_.watermark = watermark_at(at_);
        scene_.is_whole = log_.is_whole();
        scene_.came_at_once = log_.rows().size() > 1 && log_.rows().front().time == log_.rows().back().time;
    }

    const ArrivalLog& log_;
    const SceneRequest& request_;
    api::Time at_;
    EventScene scene_;
};

}  // namespace

EventScene compose_scene(const ArrivalLog& log, const SceneRequest& request) {
    return SceneComposer(log, request).compose();
}

}  // namespace tideline::widgets
