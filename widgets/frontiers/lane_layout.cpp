#include "frontiers/lane_layout.h"

#include <algorithm>
#include <set>

#include "bridge/overview_queries.h"
#include "theme/wording.h"

namespace tideline::widgets {
namespace {

/// A query that names a plain view reads the lanes under it.
void mark_queries(const api::Overview& overview, LaneGroup& group) {
    std::map<api::Id, const api::Object*> views;
    for (const api::Object& object : overview.objects) {
        if (!object.frontiers) views[object.id] = &object;
    }
    for (const api::Query& query : overview.queries) {
        if (!query.time || query.timeline != group.timeline->name) continue;
        std::set<api::Id> seen;
        for (std::vector<api::Id> open = query.dependencies; !open.empty();) {
            const api::Id id = open.back();
            open.pop_back();
            if (!seen.insert(id).second) continue;
            if (const auto view = views.find(id); view != views.end())
                open.insert(open.end(), view->second->dependencies.begin(), view->second->dependencies.end());
            else
                group.queries[id].push_back(&query);
        }
    }
}

/// A log is readable from 1970, and reference data is there from then. An axis starts at the first date.
api::Time first_to_show(const api::Frontiers& frontiers, const api::Timeline& timeline) {
    if (!is_dated(timeline)) return frontiers.since;
    const auto first = std::ranges::lower_bound(frontiers.activity, std::max<api::Time>(frontiers.since, 1),
                                                {}, &api::Activity::time);
    return first == frontiers.activity.end() ? timeline.now : first->time;
}

}  // namespace

int LaneGroup::axis_top(int scroll) const {
    return std::clamp(scroll, top, lanes_bottom() - kAxisHeight);
}

const api::Object* LaneGroup::object_at(int y) const {
    return y >= lane_top(0) && y < lanes_bottom() ? objects[(y - lane_top(0)) / kLaneHeight] : nullptr;
}

const std::vector<const api::Query*>& LaneGroup::queries_of(api::Id lane) const {
    static const std::vector<const api::Query*> none;
    const auto found = queries.find(lane);
    return found == queries.end() ? none : found->second;
}

std::vector<LaneGroup> lay_out_lanes(const api::Overview& overview, const QString& filter) {
    std::vector<LaneGroup> groups;
    std::set<api::Id> hidden = hidden_parts(overview);
    // A plain view has no lane, so its first subscription's stands for it.
    std::set<api::Id> lent;
    for (const api::Object& object : overview.objects) {
        const api::Object* read =
            object.dependencies.size() == 1 ? find_object(overview, object.dependencies.front()) : nullptr;
        if (object.kind == api::ObjectKind::Subscription && read != nullptr && !read->frontiers &&
            lent.insert(read->id).second)
            hidden.erase(object.id);
    }
    for (const api::Timeline& timeline : overview.timelines) {
        LaneGroup group{.timeline = &timeline,
                        .earliest = timeline.now,
                        .top = groups.empty() ? 0 : groups.back().bottom()};
        for (const api::Object& object : overview.objects) {
            if (!object.frontiers || object.timeline != timeline.name) continue;
            if (filter.isEmpty() ? hidden.contains(object.id)
                                 : !display_name(object).contains(filter, Qt::CaseInsensitive))
                continue;
            group.objects.push_back(&object);
            group.earliest = std::min(group.earliest, first_to_show(*object.frontiers, timeline));
            const api::Object* late =
                object.event_time ? find_object(overview, object.event_time->late) : nullptr;
            if (late != nullptr && late->frontiers) group.late_rows[object.id] = &*late->frontiers;
        }
        if (group.objects.empty()) continue;
        if (!overview.queries.empty()) mark_queries(overview, group);
        groups.push_back(std::move(group));
    }
    return groups;
}

std::vector<api::Activity> bin_activity(const std::vector<api::Activity>& activity, api::Time from,
                                        api::Time step) {
    std::vector<api::Activity> bins;
    for (auto at = std::ranges::lower_bound(activity, from, {}, &api::Activity::time); at != activity.end();
         ++at) {
        const api::Time start = at->time - at->time % step;
        if (bins.empty() || bins.back().time != start) bins.push_back({start, 0});
        bins.back().updates += at->updates;
    }
    return bins;
}

}  // namespace tideline::widgets
