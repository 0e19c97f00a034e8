#include "adapter/coordinator/readers.h"

namespace tideline::adapter {
namespace {

using catalog::Object;

/// Whether a column has been dropped or retyped, so that an old plan would read NULLs in its place.
bool loses_slots(const Object& before, const Object& after) {
    const auto is_lost = [&](std::uint32_t slot) {
        return !after.as<catalog::Table>()->layout.has_slot(slot);
    };
    return before.is<catalog::Table>() &&
           std::ranges::any_of(before.as<catalog::Table>()->layout.slot_of, is_lost);
}

/// Whether the text of a query over the object might now mean something else: it has another name, or a
/// column has, or it has gained a column that `*` or NATURAL would take in.
bool changes_names(const Object& before, const Object& after) {
    const auto* table = before.as<catalog::Table>();
    for (std::size_t i = 0; table != nullptr && i < before.columns.size(); ++i) {
        const plan::Columns& slot_of = after.as<catalog::Table>()->layout.slot_of;
        const auto kept = std::ranges::find(slot_of, table->layout.slot_of[i]);
        if (kept != slot_of.end() && after.columns[kept - slot_of.begin()].name != before.columns[i].name)
            return true;
    }
    const auto is_added = [&](const Field& column) {
        return std::ranges::count(before.columns, column.name, &Field::name) == 0;
    };
    return before.name != after.name || std::ranges::any_of(after.columns, is_added);
}

bool uses_what_changed(const Reader::Subscription& subscription, const catalog::Change& change) {
    return std::ranges::any_of(subscription.uses, [&](ObjectId id) {
        const Object* before = change.before().find(id);
        const Object* after = change.after().find(id);
        return before != nullptr && (after == nullptr || after->definition != before->definition);
    });
}

/// Ends the read if it cannot go on. Gives any object that it names whose meaning has changed.
const Object* notice_changes(Reader& reader, const compute::DataflowRequest& request,
                             const catalog::Change& change, Time time) {
    const Object* changed = nullptr;
    for (const ObjectId id : reader.dependencies) {
        const Object* before = change.before().find(id);
        const Object* after = change.after().find(id);
        if (before == nullptr || before == after) continue;
        if (after == nullptr && !change.replaces({before, after})) {
            reader.interrupt(Error(sqlstate::kUndefinedTable, "{} \"{}\" was dropped",
                                   to_string(before->kind()), before->name.to_string()));
            return nullptr;
        }
        if (after != nullptr && reader.subscription)
            reader.subscription->has_stale_names |= changes_names(*before, *after);
        if (after != nullptr && !loses_slots(*before, *after)) continue;
        changed = before;
        if (after != nullptr && !reader.subscription && request.spec.as_of >= time &&
            !request.snapshots.contains(id)) {
            reader.interrupt(Error(sqlstate::kSerializationFailure,
                                   "table \"{}\" was altered while the query waited",
                                   before->name.to_string()));
        }
    }
    return changed;
}

}  // namespace

void redirect_readers(std::map<ObjectId, Reader>& readers, const compute::Controller& controller,
                      const catalog::Change& change, Time time) {
    const auto is_new = [](const catalog::Edit<Object>& edit) { return edit.before == nullptr; };
    if (std::ranges::all_of(change.objects(), is_new)) return;
    std::vector<Task> moves;
    for (auto& [id, reader] : readers) {
        const Object* changed = notice_changes(reader, controller.flows().at(id).request, change, time);
        if (!reader.subscription || (changed == nullptr && !uses_what_changed(*reader.subscription, change)))
            continue;
        if (reader.subscription->has_stale_names) {
            reader.interrupt(Error(sqlstate::kObjectNotInPrerequisiteState,
                                   "what the subscription reads was renamed or altered, and then replaced")
                                 .with_hint("Subscribe again."));
        } else {
            moves.emplace_back([replan = reader.subscription->replan,
                                seam = seam_on(reader.subscription->timeline, time)] { replan(seam); });
        }
    }
    for (const Task& move : moves) move();
}

}  // namespace tideline::adapter
