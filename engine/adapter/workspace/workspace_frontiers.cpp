// Neither frontier may go back in a crash, so a workspace saves each move before it is made.

#include "adapter/introspection/introspection.h"
#include "adapter/workspace/workspace.h"

namespace tideline::adapter {

/// What introspection shows belongs to this run alone.
bool Workspace::keeps_frontiers_of(const catalog::Object& object) const {
    return journal_ && object.timeline != catalog::kIntrospectionTimeline &&
           !provisional.contains(object.id) && coordinator_.trace(object.id) != nullptr;
}

std::vector<ObjectId> Workspace::kept_traces() const {
    std::vector<ObjectId> ids;
    for (const auto& [id, object] : coordinator_.catalog.objects()) {
        if (keeps_frontiers_of(object)) ids.push_back(id);
    }
    return ids;
}

Time Workspace::allow_since(ObjectId id, Time wanted) {
    const catalog::Object* object = coordinator_.catalog.find(id);
    return object != nullptr && keeps_frontiers_of(*object) ? sinces_.allow(id, wanted) : wanted;
}

/// An object's first frontiers go with its definition.
void Workspace::add_frontiers(storage::Changeset& changes, bool has_catalog) {
    const bool is_upkeep = std::exchange(is_upkeep_due_, false);
    storage::Changeset added;
    // After a failure, commits get their chance without the views' output.
    if (is_upkeep || !views_.failure()) views_.begin_output(added);
    if (is_upkeep || has_catalog) {
        const std::vector<ObjectId> kept = kept_traces();
        sinces_.begin(kept, added);
        for (const ObjectId id : kept) {
            if (coordinator_.catalog.get(id).kind == catalog::Kind::MaterializedView)
                views_.begin_view(id, added);
        }
    }
    for (const auto& [id, delta] : added.updates) checkpointer_.count_saved(id, delta);
    changes.add(std::move(added));
}

void Workspace::keep_views_up() {
    if (!journal_ || is_writing_) return;
    if (views_.failure()) return turn_away_stuck_queries();
    if (!views_.has_output()) return;
    is_writing_ = true;
    journal_->submit({}, [](const Error*) {});
}

const Error* Workspace::obstacle_to(ObjectId view) const {
    return views_.failure() && views_.is_stuck(view) ? &*views_.failure() : nullptr;
}

bool Workspace::is_held_up(ObjectId id) const {
    return views_.failure() && std::ranges::any_of(coordinator_.upstream_of({&id, 1}),
                                                   [&](ObjectId each) { return views_.is_stuck(each); });
}

/// A subscription can wait for room on the disk. A query should say why it has no answer.
void Workspace::turn_away_stuck_queries() {
    if (!views_.failure()) return;
    for (const auto& [id, reader] : coordinator_.readers) {
        const compute::DataflowSpec& spec = coordinator_.controller.flows().at(id).request.spec;
        if (reader.describe || spec.until == kEndOfTime || coordinator_.controller.upper(id) >= spec.until)
            continue;
        const std::optional<api::Cause> cause = root_cause(coordinator_, id);
        const Error* obstacle = cause ? obstacle_to(ObjectId{cause->object}) : nullptr;
        if (obstacle == nullptr || coordinator_.trace(ObjectId{cause->object})->upper() > spec.as_of)
            continue;
        reader.interrupt(Error(*obstacle).with_detail(fmt::format(
            "The query reads materialized view {}, whose latest changes cannot be saved.", cause->subject)));
    }
}

}  // namespace tideline::adapter
