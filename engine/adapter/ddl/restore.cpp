#include "adapter/ddl/restore.h"

#include "adapter/ddl/containers.h"
#include "adapter/ddl/objects.h"
#include "catalog/inheritance.h"

namespace tideline::adapter {
namespace {

void add_builtins(Draft& draft, std::vector<BuiltinRelation> relations) {
    std::uint64_t last_id = 0;
    const auto next_id = [&] { return ObjectId{++last_id}; };
    for (const std::string_view name : catalog::kBuiltinSchemas)
        draft.catalog.put(catalog::Namespace{next_id(), std::string(name)});
    for (const std::string_view name : {catalog::kSystemTimeline, catalog::kIntrospectionTimeline})
        draft.catalog.put(catalog::Timeline{next_id(), std::string(name)});
    const std::string cluster(catalog::kIntrospectionCluster);
    draft.catalog.put(catalog::Cluster{next_id(), cluster});
    draft.catalog.put(catalog::Replica{next_id(), "r1", cluster});
    for (BuiltinRelation& relation : relations) {
        const ObjectId id = next_id();
        draft.catalog.put(catalog::Object{
            .id = id,
            .name = relation.name,
            .details = catalog::Builtin{relation.function},
            .columns = relation.columns,
            .timeline = std::string(catalog::kIntrospectionTimeline),
            .volatility = catalog::own_volatility(relation.name, catalog::Volatility::Volatile,
                                                  "It shows the state of this run of the engine."),
            .retention = retention_of(catalog::kIntrospectionTimeline)});
        draft.prepared.builtins[id] = std::move(relation.rows);
    }
}

/// These are the user's to change, and so are saved. The main cluster cannot be dropped, so a file without it
/// is new.
void add_defaults(Draft& draft) {
    const std::string cluster(catalog::kMainCluster);
    if (draft.catalog.find<catalog::Cluster>(cluster) != nullptr) return;
    if (draft.catalog.find<catalog::Namespace>(catalog::kDefaultSchema) == nullptr)
        draft.catalog.put(
            catalog::Namespace{draft.coordinator.allocate_id(), std::string(catalog::kDefaultSchema)});
    draft.catalog.put(catalog::Cluster{draft.coordinator.allocate_id(), cluster});
    draft.catalog.put(catalog::Replica{draft.coordinator.allocate_id(), "r1", cluster});
}

class Restorer {
public:
    Restorer(Draft& draft, const storage::Contents& saved) : draft_(draft), saved_(saved) {
        for (const catalog::Definition& each : saved.definitions) {
            if (each.sql.empty() && each.owner) parts_[{*each.owner, each.name.name}] = each.id;
        }
    }

    void restore_container(const catalog::Definition& definition) const try {
        catalog::Entry entry = plan_container(definition);
        const auto exists = [&](const catalog::Key& key) { return draft_.catalog.entry(key) != nullptr; };
        if (!exists(catalog::key_of(entry)) && std::ranges::all_of(catalog::containers_of(entry), exists))
            draft_.catalog.put(std::move(entry));
    } catch (const Error&) {
        return;  // Whatever it held is left broken, and says what it lacks.
    }

    /// False if it cannot be planned yet. On the last try it is kept as broken.
    bool restore_object(const catalog::Definition& definition, bool is_last_try) const {
        if (draft_.catalog.find(definition.id) != nullptr) return true;
        const catalog::Catalog untried = draft_.catalog;
        try {
            if (definition.sql.empty())
                throw Error(sqlstate::kDataCorrupted, "the object that it is part of did not make it");
            plan_definition(draft_, definition, [&](const std::string& name) {
                const auto found = parts_.find({definition.id, name});
                return found != parts_.end() ? std::optional(found->second) : std::nullopt;
            });
            const catalog::Change made(untried, draft_.catalog);
            for (const auto& edit : made.objects()) check_rows_fit(*edit.after);
        } catch (const std::exception&) {
            draft_.catalog = untried;
            if (is_last_try) keep_as_broken(definition, current_error().message);
            return is_last_try;
        }
        return true;
    }

private:
    /// A materialized view can simply be worked out again.
    void check_rows_fit(const catalog::Object& object) const {
        const auto rows = saved_.objects.find(object.id);
        if (rows == saved_.objects.end() || object.is<catalog::View>()) return;
        const auto* table = object.as<catalog::Table>();
        // Rows are narrower than their table if it has gained a column since.
        if (table != nullptr ? rows->second.fits(table->layout.types, true)
                             : rows->second.fits(types_of(object.columns)))
            return;
        throw Error(sqlstate::kDatatypeMismatch, "its saved rows do not have its columns");
    }

    /// It keeps its name, its text and its saved rows, for a later version or for its owner to mend.
    void keep_as_broken(catalog::Definition definition, const std::string& cause) const {
        catalog::Catalog& catalog = draft_.catalog;
        if (catalog.find<catalog::Namespace>(definition.name.schema) == nullptr)
            catalog.put(catalog::Namespace{draft_.coordinator.allocate_id(), definition.name.schema});
        const catalog::NameSet set = name_set_of(catalog::kind_named(definition.kind).value());
        while (set != catalog::NameSet::Routines && !catalog.all_named(set, definition.name).empty())
            definition.name.name += "_";
        if (definition.owner && catalog.find(*definition.owner) == nullptr) definition.owner.reset();
        add_broken(draft_, {definition, cause},
                   definition.owner ? std::vector{*definition.owner} : std::vector<ObjectId>());
    }

    Draft& draft_;
    const storage::Contents& saved_;
    std::map<std::pair<ObjectId, std::string>, ObjectId> parts_;
};

/// The order of restoring: containers, replicas, declarations, other objects, and then sinks. Within a stage
/// the order of ids puts each object after its inputs. A sink comes last since it keeps its id when its input
/// is replaced.
int stage_of(const catalog::Definition* definition) {
    const std::optional<catalog::Kind> kind = catalog::kind_named(definition->kind);
    if (!kind) return definition->kind == catalog::Replica::kKind ? 1 : 0;
    if (is_declaration(*kind)) return 2;
    return kind == catalog::Kind::Sink ? 4 : 3;
}

}  // namespace

void restore_catalog(Draft& draft, std::vector<BuiltinRelation> relations, const storage::Contents& saved) {
    add_builtins(draft, std::move(relations));
    std::vector<const catalog::Definition*> definitions;
    definitions.reserve(saved.definitions.size());
    for (const catalog::Definition& definition : saved.definitions) {
        if (definition.id > catalog::kLastBuiltinId) definitions.push_back(&definition);
    }
    std::ranges::stable_sort(definitions, {}, stage_of);
    const auto objects = std::ranges::lower_bound(definitions, 2, {}, stage_of);

    const Restorer restorer(draft, saved);
    std::for_each(definitions.begin(), objects, [&](const auto* each) { restorer.restore_container(*each); });
    add_defaults(draft);
    // A definition that has been altered may use something that was made after it.
    std::vector<const catalog::Definition*> waiting(objects, definitions.end());
    while (std::erase_if(waiting, [&](const auto* each) { return restorer.restore_object(*each, false); }) >
           0)
        continue;
    for (const catalog::Definition* each : waiting) restorer.restore_object(*each, true);
}

}  // namespace tideline::adapter
