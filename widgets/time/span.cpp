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
    // What was made at that time has none before it to compare with.
    const bool is_a_beginning = std::ranges::any_of(overview.objects, [&](const api::Object& object) {
        return object.timeline == timeline && object.kind != api::ObjectKind::Subscription &&
               object.frontiers && object.frontiers->since >= last;
    });
    return is_a_beginning ? std::nullopt : std::optional(Span{timeline, {last}});
}

}  // namespace tideline::widgets
