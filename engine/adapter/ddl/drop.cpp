// DROP.

#include <ranges>

#include "adapter/ddl/names.h"
#include "adapter/ddl/objects.h"
#include "adapter/ddl/statements.h"
#include "core/values/ascii.h"

namespace tideline::adapter {
namespace {

using catalog::Object;

constexpr std::string_view kCascadeHint = "Use DROP ... CASCADE to drop the dependent objects too.";

/// Adds the objects that a schema, timeline or cluster holds to `objects`, and its replicas to `others`.
void gather_members(const catalog::Catalog& catalog, const catalog::Entry& container, bool cascades,
                    std::vector<ObjectId>& objects, std::vector<ObjectId>& others) {
    const catalog::Key key = catalog::key_of(container);
    std::vector<std::string> names;
    for (const ObjectId id : catalog.ids_using(key)) {
        const Object* object = catalog.find(id);
        (object != nullptr ? objects : others).push_back(id);
        if (object != nullptr) names.push_back(object->name.to_string());
    }
    if (names.empty() || cascades) return;
    throw Error(sqlstate::kDependentObjectsExist, "cannot drop {} {} because other objects depend on it",
                key.kind, key.name.name)
        .with_detail(fmt::format("It holds {}.", fmt::join(names, ", ")))
        .with_hint(std::string(kCascadeHint));
}

/// Without CASCADE, only the targets' own parts may go with them.
void check_only_parts_go(const catalog::Catalog& catalog, const std::vector<const Object*>& doomed,
                         std::set<ObjectId> reached) {
    std::vector<std::string> refusals;
    const Object* first_needed = nullptr;
    for (const Object* needed : doomed) {
        for (const Object* dependent : catalog.dependents_of(needed->id)) {
            if (!reached.insert(dependent->id).second || dependent->owner == needed->id) continue;
            if (first_needed == nullptr) first_needed = needed;
            refusals.push_back(fmt::format("{} {} depends on {} {}", to_string(dependent->kind()),
                                           dependent->name.to_string(), to_string(needed->kind()),
                                           needed->name.to_string()));
        }
    }
    if (first_needed == nullptr) return;
    throw Error(sqlstate::kDependentObjectsExist, "cannot drop {} {} because other objects depend on it",
                to_string(first_needed->kind()), first_needed->name.to_string())
        .with_detail(fmt::to_string(fmt::join(refusals, "\n")))
        .with_hint(std::string(kCascadeHint));
}

}  // namespace

void drop_objects(Draft& draft, const std::vector<ObjectId>& targets, bool cascades) {
    const std::vector<const Object*> doomed = draft.catalog.downstream_of(targets);
    const std::set<ObjectId> named(targets.begin(), targets.end());
    if (!cascades) check_only_parts_go(draft.catalog, doomed, named);
    for (const Object* object : std::views::reverse(doomed)) {
        if (!object->owner && !named.contains(object->id))
            draft.notify(
                fmt::format("drop cascades to {} {}", to_string(object->kind()), object->name.to_string()));
    }
    const catalog::Catalog keeping_them_alive = draft.catalog;
    for (const Object* object : std::views::reverse(doomed)) {
        remove_object(draft, object->id);
        if (object->is<catalog::Source>()) remove_timeline_if_unused(draft, object->timeline);
    }
}

std::string plan_statement(Draft& draft, const ast::Drop& statement, const std::string& /*text*/) {
    std::vector<ObjectId> objects;
    std::vector<ObjectId> others;
    for (const ast::Name& name : statement.names) {
        if (statement.if_exists && find_entry(draft.catalog, statement.kind, name) == nullptr) {
            draft.notify(
                fmt::format("{} \"{}\" does not exist, skipping", kind_name(statement.kind), name.name));
            continue;
        }
        const catalog::Entry& entry = resolve_changeable(draft.catalog, statement.kind, name, "dropped");
        (catalog_kind(statement.kind) ? objects : others).push_back(catalog::id_of(entry));
        gather_members(draft.catalog, entry, statement.cascade, objects, others);
    }
    drop_objects(draft, objects, statement.cascade);
    for (const ObjectId id : others) draft.catalog.remove(id);
    return "DROP " + ascii::uppered(kind_name(statement.kind));
}

}  // namespace tideline::adapter
