// DROP.

#include <ranges>

#include <deque>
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

/// All that goes with some objects, and the tables that stay but lose a part.
struct Fallout {
    Fallout(const catalog::Catalog& catalog, const std::vector<ObjectId>& targets)
        : doomed(targets.begin(), targets.end()) {
        for (std::deque<ObjectId> open(targets.begin(), targets.end()); !open.empty(); open.pop_front()) {
            const Object& needed = catalog.get(open.front());
            for (const Object* other : needers_of(catalog, needed)) {
                const bool is_own = goes_with(*other, needed);
                if (!is_own) needs.emplace_back(other, &needed);
                if (is_own) unasked.insert(other->id);
                if ((is_own || !other->is<catalog::Table>()) && doomed.insert(other->id).second)
                    open.push_back(other->id);
            }
        }
        unasked.insert(targets.begin(), targets.end());
        std::erase_if(needs, [&](const auto& need) { return unasked.contains(need.first->id); });
    }

    static std::vector<const Object*> needers_of(const catalog::Catalog& catalog, const Object& needed) {
        std::vector<const Object*> all = catalog.dependents_of(needed.id);
        std::ranges::copy(catalog.users_of(needed.id), std::back_inserter(all));
        if (needed.kind() == catalog::Kind::Table)
            std::ranges::copy(catalog.linked_to(needed.name), std::back_inserter(all));
        return all;
    }

    static bool goes_with(const Object& other, const Object& needed) {
        const auto* table = other.as<catalog::Table>();
        return other.owner == needed.id ||
               (needed.kind() == catalog::Kind::Table &&
                (other.is<catalog::Sequence>() ||
                 (table != nullptr && table->partition && table->partition->parent == needed.name)));
    }

    std::set<ObjectId> doomed;
    std::set<ObjectId> unasked;
    std::vector<std::pair<const Object*, const Object*>> needs;  ///< Each of the others, with what it needs.
};

void refuse_for(const Fallout& fallout) {
    std::vector<std::string> refusals;
    std::set<ObjectId> named;
    for (const auto& [dependent, needed] : fallout.needs) {
        if (named.insert(dependent->id).second)
            refusals.push_back(fmt::format("{} depends on {}", dependent->title(), needed->title()));
    }
    throw Error(sqlstate::kDependentObjectsExist, "cannot drop {} because other objects depend on it",
                fallout.needs.front().second->title())
        .with_detail(fmt::to_string(fmt::join(refusals, "\n")))
        .with_hint(std::string(kCascadeHint));
}

void remove_needs(Draft& draft, ObjectId id, const std::set<ObjectId>& doomed) {
    const Object table = draft.catalog.get(id);
    ast::AlterTable statement{};
    for (const catalog::ForeignKey& key : table.constraints().foreign_keys) {
        const Object* parent = draft.catalog.find(key.parent);
        if (parent != nullptr && doomed.contains(parent->id))
            statement.actions.emplace_back(ast::AlterTable::DropConstraint{key.name});
    }
    std::ranges::move(sql::actions_to_stop_using(table, doomed, draft.catalog),
                      std::back_inserter(statement.actions));
    if (statement.actions.empty()) return;
    draft.notify(fmt::format("drop cascades to part of {}", table.title()));
    alter_table(draft, id, statement);
}

}  // namespace

void drop_objects(Draft& draft, const std::vector<ObjectId>& targets, bool cascades) {
    const catalog::Catalog before = draft.catalog;
    const Fallout fallout(before, targets);
    if (!cascades && !fallout.needs.empty()) refuse_for(fallout);
    std::vector<const Object*> doomed;
    doomed.reserve(fallout.doomed.size());
    for (const ObjectId id : fallout.doomed) doomed.push_back(&before.get(id));
    std::ranges::sort(doomed, catalog::is_listed_before);

    // The tables that stay are altered while the types and sequences that they name are still there.
    const auto remove = [&](bool are_needed) {
        for (const Object* object : std::views::reverse(doomed)) {
            const bool is_needed = is_declaration(object->kind()) || object->kind() == catalog::Kind::Table;
            if (is_needed != are_needed || draft.catalog.find(object->id) == nullptr) continue;
            if (!object->owner && !fallout.unasked.contains(object->id))
                draft.notify("drop cascades to " + object->title());
            remove_object(draft, object->id);
            if (object->is<catalog::Source>()) remove_timeline_if_unused(draft, object->timeline);
        }
    };
    remove(false);
    for (const auto& [table, needed] : fallout.needs) {
        if (!fallout.doomed.contains(table->id)) remove_needs(draft, table->id, fallout.doomed);
    }
    remove(true);
}

void drop_temporary(Draft& draft, const std::vector<catalog::Name>& names) {
    const auto* schema = draft.catalog.find<catalog::Namespace>(draft.search_path.temporary);
    if (schema == nullptr) return;
    std::vector<ObjectId> objects;
    for (const Object* object : draft.catalog.members_of<catalog::Namespace>(schema->name)) {
        if (names.empty() || std::ranges::count(names, object->name) > 0) objects.push_back(object->id);
    }
    if (names.empty()) draft.catalog.remove(schema->id);
    drop_objects(draft, objects, true);
}

std::string plan_statement(Draft& draft, const ast::Drop& statement, const std::string& /*text*/) {
    std::vector<ObjectId> objects;
    std::vector<ObjectId> others;
    for (std::size_t i = 0; i < statement.names.size(); ++i) {
        const ast::Name& name = statement.names[i];
        const ast::ParameterTypes parameters =
            i < statement.parameters.size() ? statement.parameters[i] : std::nullopt;
        if (statement.if_exists && find_entry(draft, statement.kind, name, parameters) == nullptr) {
            draft.notify(
                fmt::format("{} \"{}\" does not exist, skipping", kind_name(statement.kind), name.name));
            continue;
        }
        const catalog::Entry& entry = resolve_changeable(draft, statement.kind, name, "dropped", parameters);
        (catalog_kind(statement.kind) ? objects : others).push_back(catalog::id_of(entry));
        gather_members(draft.catalog, entry, statement.cascade, objects, others);
    }
    drop_objects(draft, objects, statement.cascade);
    for (const ObjectId id : others) draft.catalog.remove(id);
    return "DROP " + ascii::uppered(kind_name(statement.kind));
}

}  // namespace tideline::adapter
