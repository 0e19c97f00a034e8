// Which axes and lanes the frontier timeline has, and where each one is.
#pragma once

#include <QString>

#include <map>

#include "frontiers/time_scale.h"

namespace tideline::widgets {

inline constexpr int kAxisHeight = 30;
inline constexpr int kLaneHeight = 26;
/// Under a timeline's last lane, for the word "now".
inline constexpr int kFooterHeight = 16;

/// A timeline's axis, with a lane under it for each of its objects. It points into an overview.
struct LaneGroup {
    const api::Timeline* timeline = nullptr;
    std::vector<const api::Object*> objects;
    api::Time earliest = 0;  ///< The least read frontier; or where the times are dates, the first of those.
    int top = 0;
    /// Recent queries, by the lanes that they read.
    std::map<api::Id, std::vector<const api::Query*>> queries;
    /// The frontiers of their late rows, for the lanes that have a watermark.
    std::map<api::Id, const api::Frontiers*> late_rows;

    int lane_top(std::size_t lane) const { return top + kAxisHeight + static_cast<int>(lane) * kLaneHeight; }
    int lanes_bottom() const { return lane_top(objects.size()); }
    int bottom() const { return lanes_bottom() + kFooterHeight; }
    /// The axis stays in view while its lanes scroll under it.
    int axis_top(int scroll) const;
    const api::Object* object_at(int y) const;
    const std::vector<const api::Query*>& queries_of(api::Id lane) const;
};

/// Leaves out objects that have no frontiers or do not match the filter, and timelines that have no lanes.
/// Only a filter finds the hidden parts.
std::vector<LaneGroup> lay_out_lanes(const api::Overview& overview, const QString& filter = {});

/// Sums activity into bins that start at multiples of `step`, so that bars keep their shape as they move.
std::vector<api::Activity> bin_activity(const std::vector<api::Activity>& activity, api::Time from,
                                        api::Time step);

}  // namespace tideline::widgets
