// The reads that are running, and what becomes of them when what they name changes.
#pragma once

#include "catalog/change.h"
#include "compute/controller.h"
#include "tideline/overview.h"

namespace tideline::adapter {

/// A query, subscription or sink that is running.
struct Reader {
    /// What only a subscription has.
    struct Subscription {
        ObjectId id;                            ///< It stays the same when another dataflow takes over.
        std::function<api::Object()> describe;  ///< Empty unless overviews list it.
        /// What it names has been replaced, and its new query is to take over no earlier than this.
        std::function<void(Time)> replan;
        const std::deque<Trace::Change>* changes;  ///< The recent ones, since it has no trace to say.
        std::string timeline{};
        std::vector<ObjectId> uses{};  ///< The types and functions that its query names.
        bool has_stale_names = false;  ///< Planning its text again might change its meaning.
    };

    std::vector<ObjectId> dependencies;
    std::function<void(const Error&)> interrupt;
    std::optional<Subscription> subscription{};
};

/// The first time from which a new plan may take over, for a commit at `time`. Only the system timeline has
/// that time.
inline Time seam_on(const std::string& timeline, Time time) {
    return timeline.empty() || timeline == catalog::kSystemTimeline ? time : 0;
}

/// Ends the reads that cannot go on after a change at `time`, and has subscriptions follow a name to its new
/// meaning.
void redirect_readers(std::map<ObjectId, Reader>& readers, const compute::Controller& controller,
                      const catalog::Change& change, Time time);

}  // namespace tideline::adapter
