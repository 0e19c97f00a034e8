// Why a read waits or fails, for errors and for introspection.
#pragma once

#include "adapter/coordinator/coordinator.h"

namespace tideline::adapter {

/// The error of a source or sink whose status is "held".
inline constexpr std::string_view kHeldMessage =
    "it touches nothing outside until you agree to that, with CALL tideline.trust()";

inline constexpr std::string_view kLongPastAdvice =
    "every row that a filter on time has seen is more than a day in the past, so none passes; to follow the "
    "data's own dates, end CREATE SOURCE with TIMESTAMP BY its time column";

/// Whether that advice is for this dataflow.
inline bool is_long_past(const compute::Flow& flow, const std::string& timeline) {
    return timeline == catalog::kSystemTimeline && flow.ages.are_all_long_past();
}

/// Of an object or a dataflow, which may have been dropped.
std::string name_of(const Coordinator& coordinator, ObjectId id);
/// Empty if it has been dropped.
std::string cluster_name(const catalog::Catalog& catalog, ObjectId cluster);
/// The root cause of a write frontier standing where it does; nothing if that is only the passing of time.
std::optional<api::Cause> root_cause(const Coordinator& coordinator, ObjectId id);
/// Whether its own work on its first contents is under way.
bool is_loading(const Coordinator& coordinator, const catalog::Object& object);
/// The cause as a phrase, such as "ticks, which is paused".
std::string waiting_on(const Coordinator& coordinator, const api::Cause& cause);
/// An error for want of memory gets a detail that says what has the most. Any other stays as it is.
Error name_memory_holders(const Coordinator& coordinator, Error error);

}  // namespace tideline::adapter
