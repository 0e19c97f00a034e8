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

/// A materialized view's first output goes with its definition, for as long as that takes.
void Workspace::adopt_new_views() {
    for (const ObjectId id : kept_traces()) {
        if (coordinator_.catalog.get(id).kind != catalog::Kind::MaterializedView || views_.watches(id))
            continue;
        owed_.cleared.push_back(id);
        for (Delta& delta : coordinator_.collections.at(id)->history()) {
            checkpointer_.count_saved(id, delta);
            owed_.updates.emplace_back(id, std::move(delta));
        }
        watch_view(id, coordinator_.controller.upper(id));
    }
}

void Workspace::watch_view(ObjectId id, Time upper) {
    views_.watch(id, upper);
    // After a restart this also ends the saved quiet, since the inputs may now compact past the change that
    // did.
    owed_.bookmarks.emplace_back(id, to_bookmark({upper}));
}

void Workspace::add_frontiers(storage::Changeset& changes, bool has_catalog) {
    storage::Changeset added;
    views_.begin(added);
    if (std::exchange(is_upkeep_due_, false) || has_catalog) sinces_.begin(kept_traces(), added);
    for (const auto& [id, delta] : added.updates) checkpointer_.count_saved(id, delta);
    changes.add(std::move(added));
}

void Workspace::keep_views_up() {
    turn_away_stuck_queries();
    if (!journal_ || is_writing_ || !(views_.has_output() || views_.choose_retry())) return;
    is_writing_ = true;
    journal_->submit({}, [](const Error*) {});
}

bool Workspace::is_held_up(ObjectId id) const {
    return views_.any_stalled() &&
           std::ranges::any_of(coordinator_.upstream_of({&id, 1}),
                               [&](ObjectId each) { return obstacle_to(each) != nullptr; });
}

/// A subscription can wait for room on the disk. A query should say why it has no answer.
void Workspace::turn_away_stuck_queries() {
    if (!views_.any_stalled()) return;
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
