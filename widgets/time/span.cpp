#include "time/span.h"

namespace tideline::widgets {

std::optional<Span> span_in_view(const PanelContext& context, const std::string& timeline) {
    if (const auto moment = context.cursor.moment(timeline)) return Span{timeline, *moment};
    const api::Overview& overview = context.overview();
    const api::Timeline* found = find_timeline(overview, timeline);
    if (found == nullptr || !found->follows_clock || !overview.clock.frozen || found->now == 0)
        return std::nullopt;
    const api::Time last = found->now - 1;
    if (const auto& step = overview.clock.last_step;
        step && step->first != step->second && last <= step->second)
        return Span{timeline, {step->second, step->first}, true};
    return Span{timeline, {last}};
}

}  // namespace tideline::widgets
