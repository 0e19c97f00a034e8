// CREATE OR REPLACE. The old object and its dependents leave the catalog, but keep running until their
// successors exist and every subscription has moved over to them.

#include <absl/cleanup/cleanup.h>

#include "adapter/statements/defining.h"
#include "adapter/workspace/definitions.h"
#include "core/rows/consolidator.h"

namespace tideline::adapter {
namespace {

bool may_have_rows(const Coordinator& coordinator, const catalog::Object& table) {
    if (table.fault) return true;
    const auto writes_to_it = [&](const Transaction* other) { return other->writes().contains(table.id); };
    if (std::ranges::any_of(coordinator.committing, writes_to_it)) return true;
    return !consolidate(types_of(table.columns), coordinator.collections.at(table.id)->latest().blocks)
                .empty();
}

void check_replaceable(const Execution& execution, const catalog::Object& object) {
    check_outside_block(execution, "replacing a definition");
    const std::string name = object.name.to_string();
    if (object.kind == catalog::Kind::Table && may_have_rows(execution.coordinator, object)) {
        throw Error(sqlstate::kObjectNotInPrerequisiteState,
                    "cannot replace table {} because its rows would be lost", name)
            .with_hint("Empty it with TRUNCATE first.");
    }
    if (object.key.unique)
        throw unsupported("replacing a unique index").with_hint(fmt::format("Drop {} first.", name));
    if (object.kind == catalog::Kind::Source && object.owner)
        throw Error(sqlstate::kDependentObjectsExist, "cannot replace {} because it is part of a source",
                    name);
}

void rebuild(Coordinator& coordinator, const storage::Definition& dependent, const catalog::Name& replaced,
             std::vector<ObjectId>& made) {
    // A source makes its own parts, and may have made its default indexes.
    if (dependent.sql.empty() || coordinator.catalog.find({dependent.schema, dependent.name}) != nullptr)
        return;
    try {
        std::ranges::copy(define_again(coordinator, dependent), std::back_inserter(made));
    } catch (const Error& error) {
        throw Error(sqlstate::kDependentObjectsExist, "cannot replace {} because {} {} would no longer work",
                    replaced.to_string(), dependent.kind,
                    catalog::Name{dependent.schema, dependent.name}.to_string())
            .with_detail(error.message)
            .with_hint("Drop or replace that first.");
    }
}

/// `create` adds the objects that it makes to its argument, even if it then throws.
void replace(Coordinator& coordinator, ObjectId replaced,
             const std::function<void(std::vector<ObjectId>&)>& create) {
    const catalog::Name name = coordinator.catalog.get(replaced).name;
    std::vector<catalog::Object> old;  // Dependents first.
    std::deque<storage::Definition> dependents;
    for (const ObjectId id : coordinator.catalog.plan_drop({replaced}, true)) {
        dependents.push_front(definition_of(coordinator.catalog.get(id)));
        old.push_back(coordinator.catalog.remove(id));
    }
    dependents.pop_front();

    std::vector<ObjectId> made;
    try {
        create(made);
        for (const storage::Definition& dependent : dependents) rebuild(coordinator, dependent, name, made);
        for (const catalog::Object& object : old) {
            if (object.id != replaced) check_sink_succession(coordinator, object);
        }
    } catch (const std::exception&) {
        std::vector<catalog::Object> abandoned;
        for (const ObjectId id : coordinator.catalog.plan_drop(made, true))
            abandoned.push_back(coordinator.catalog.remove(id));
        for (; !old.empty(); old.pop_back()) coordinator.catalog.add(std::move(old.back()));
        for (const catalog::Object& object : abandoned) coordinator.retire(object);
        throw;
    }

    std::vector<Task> moves;
    for (const auto& [id, reader] : coordinator.readers) {
        const auto is_read = [&](const catalog::Object& object) {
            return std::ranges::count(reader.dependencies, object.id) > 0;
        };
        if (reader.replan && std::ranges::any_of(old, is_read)) moves.push_back(reader.replan);
    }
    for (const Task& move : moves) move();
    for (const catalog::Object& object : old) {
        if (object.id != replaced) hand_over_sink(coordinator, object);
    }
    for (const catalog::Object& object : old) coordinator.retire(object);
    // Streams get the difference at the first open time. As with a write, whoever comes next must include it.
    storage::Timeline& times = coordinator.timeline(catalog::kSystemTimeline).times;
    if (!coordinator.clock.is_frozen()) times.settle(times.stamp(), true);
    coordinator.tick();
    coordinator.advance();
}

/// Views that could not be restored do not know what they depend on, so all get another try.
void mend_broken_views(Coordinator& coordinator) {
    std::vector<ObjectId> broken;
    for (const auto& [id, object] : coordinator.catalog.objects()) {
        if (object.fault &&
            (object.kind == catalog::Kind::View || object.kind == catalog::Kind::MaterializedView))
            broken.push_back(id);
    }
    for (const ObjectId id : broken) {
        try {
            replace(coordinator, id,
                    [&, definition = definition_of(coordinator.catalog.get(id))](
                        std::vector<ObjectId>& made) { made = define_again(coordinator, definition); });
        } catch (const Error& error) {
            coordinator.catalog.edit(id).fault = error.message;
        }
    }
}

}  // namespace

void create_or_replace(Execution& execution, const catalog::Name& name, const Task& create) {
    Coordinator& coordinator = execution.coordinator;
    const catalog::Object* existing = coordinator.catalog.find(name);
    if (existing == nullptr) return create();
    check_replaceable(execution, *existing);

    const bool was_broken = existing->fault.has_value();
    replace(coordinator, existing->id, [&](std::vector<ObjectId>& made) {
        const absl::Cleanup hand_over = [&] { made = execution.session.keep_created(); };
        create();
    });
    warn_about_unwritten_differences(execution, coordinator.catalog.find(name)->id);
    if (was_broken) mend_broken_views(coordinator);
}

}  // namespace tideline::adapter
