// What the frontier timeline says in words.
#pragma once

#include <QString>

#include "tideline/overview.h"

namespace tideline::widgets {

/// "lag 20 ms", "upper 42" or "complete".
QString lane_status(const api::Frontiers& frontiers, const api::Timeline& timeline);
/// As short as an axis with that step allows.
QString tick_label(api::Time time, api::Time step, const api::Timeline& timeline);
/// Likewise, for an axis of dates.
QString date_tick_label(double time, api::Time step);

/// The exact frontiers and holds, and what the lane has in `[time, time + step)`.
QString lane_description(const api::Object& object, bool clock, std::optional<api::Time> time,
                         api::Time step);
QString query_description(const api::Query& query, bool clock);

}  // namespace tideline::widgets
