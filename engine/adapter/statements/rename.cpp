// ALTER … RENAME TO. Definitions are kept as text, so each one that mentions the old name is rewritten.
// That is done on a copy of the catalog, which takes the place of the real one only if all still hold.

#include "adapter/statements/defining.h"
#include "adapter/statements/object_kinds.h"
#include "adapter/statements/options.h"
#include "adapter/workspace/definitions.h"
#include "catalog/inheritance.h"
#include "core/overloaded.h"
#include "core/spelling.h"
#include "core/values/ascii.h"
#include "expr/scalars/quoting.h"
#include "sql/parser/parser.h"
#include "sql/parser/text_editor.h"

namespace tideline::adapter {
namespace {

using NewNames = std::map<std::string, std::string>;

class Renaming {
public:
    explicit Renaming(const Execution& execution)
        : execution_(execution), coordinator_(execution.coordinator) {}

    /// Throws if a definition would not hold.
    void apply() {
        catalog::Catalog renamed = coordinator_.catalog;
        for (const auto& [id, name] : objects) {
            renamed.add_schema(name.schema);
            renamed.rename(id, name);
            const catalog::Object& object = coordinator_.catalog.get(id);
            if (object.kind == catalog::Kind::Source && !object.owner &&
                object.timeline.starts_with(catalog::kOwnTimelinePrefix))
                timelines[object.timeline] = std::string(catalog::kOwnTimelinePrefix) + name.to_string();
        }
        for (const auto& [id, object] : coordinator_.catalog.objects()) {
            if (!object.is_builtin()) update(object, renamed);
        }
        coordinator_.catalog = std::move(renamed);

        for (const auto& [id, name] : objects) {
            if (coordinator_.controller.flows().contains(id))
                coordinator_.controller.rename(id, name.to_string());
        }
        for (auto& [id, reader] : coordinator_.readers) forbid_replanning(reader);
        for (const auto& [name, new_name] : clusters) coordinator_.clusters.rename(name, new_name);
        for (const auto& [name, new_name] : timelines) {
            auto timeline = coordinator_.timelines.extract(name);
            timeline.key() = new_name;
            coordinator_.timelines.insert(std::move(timeline));
        }
    }

    std::map<ObjectId, catalog::Name> objects;
    NewNames clusters, timelines;

private:
    sql::Environment environment_on(const catalog::Catalog& catalog) const {
        const sql::Environment usual = execution_.environment();
        return {.catalog = catalog, .settings = usual.settings, .setting = usual.setting};
    }

    /// A subscription's query keeps the old name, which may come to mean something else.
    void forbid_replanning(Reader& reader) const {
        const auto is_renamed = [&](ObjectId id) { return objects.contains(id); };
        if (!reader.replan || std::ranges::none_of(reader.dependencies, is_renamed)) return;
        reader.replan = [interrupt = reader.interrupt] {
            interrupt(Error(sqlstate::kObjectNotInPrerequisiteState,
                            "what the subscription reads was renamed, and then replaced")
                          .with_hint("Subscribe again."));
        };
    }

    void update(const catalog::Object& old, catalog::Catalog& renamed) const {
        catalog::Object& object = renamed.edit(old.id);
        if (clusters.contains(old.cluster)) object.cluster = clusters.at(old.cluster);
        if (timelines.contains(old.timeline)) object.timeline = timelines.at(old.timeline);
        if (old.fault) return;

        const bool is_root = old.kind == catalog::Kind::Table || old.kind == catalog::Kind::Source;
        object.volatility =
            is_root ? catalog::own_volatility(object.name, old.volatility.level, old.volatility.root_reason)
                    : catalog::inherited_volatility(renamed, object.name.to_string(), old.dependencies);
        if (is_root && old.owner) {
            object.definition = renamed.get(*old.owner).definition;
            return;
        }
        const auto is_renamed = [&](ObjectId id) { return objects.contains(id); };
        if (!is_renamed(old.id) && std::ranges::none_of(old.dependencies, is_renamed) &&
            object.cluster == old.cluster && object.timeline == old.timeline) {
            return;
        }
        object.statement = object.definition = rewritten(old);
        try {
            reread(old, renamed);
        } catch (const Error& error) {
            throw Error(sqlstate::kDependentObjectsExist,
                        "cannot rename it because {} {} would no longer work", to_string(old.kind),
                        old.name.to_string())
                .with_detail(error.message);
        }
    }

    std::string rewritten(const catalog::Object& object) const {
        sql::TextEditor editor(object.definition);
        const auto rename_own = [&](const ast::Create& statement) {
            if (!objects.contains(object.id) || !statement.name.position) return;
            catalog::Name name = objects.at(object.id);
            // An index is always in its object's schema.
            if (object.kind == catalog::Kind::Index) name.schema = catalog::kDefaultSchema;
            statement.name.name.empty() ? editor.insert(*statement.name.position, sql_name(name) + " ")
                                        : editor.replace_name(*statement.name.position, sql_name(name));
        };
        const auto rename_cluster = [&](const std::optional<ast::Name>& cluster) {
            if (cluster && cluster->position && clusters.contains(cluster->name))
                editor.replace_name(*cluster->position,
                                    expr::quote_name_if_needed(clusters.at(cluster->name)));
        };
        const auto rename_attached = [&](const auto& statement) {
            rename_own(statement);
            rename_cluster(statement.cluster);
            const ObjectId read = object.dependencies.front();
            if (objects.contains(read) && statement.relation.position)
                editor.replace_name(*statement.relation.position, sql_name(objects.at(read)));
        };
        std::visit(Overloaded{
                       [&](const ast::CreateTable& table) { rename_own(table); },
                       [&](const ast::CreateSource& source) {
                           rename_own(source);
                           const ast::Option* option = find_option(source.options, "timeline");
                           if (option != nullptr && option->position && timelines.contains(option->value))
                               editor.replace_option_value(*option->position,
                                                           quote_literal(timelines.at(option->value)));
                       },
                       [&](const ast::CreateView& view) {
                           rename_own(view);
                           rename_cluster(view.cluster);
                           rename_references(*view.query, editor);
                       },
                       [&](const ast::CreateIndex& index) { rename_attached(index); },
                       [&](const ast::CreateSink& sink) { rename_attached(sink); },
                       [](const auto&) {},
                   },
                   sql::parse_statement(object.definition)->node);
        return editor.result();
    }

    void rename_references(const ast::Query& query, sql::TextEditor& editor) const {
        sql::Environment environment = environment_on(coordinator_.catalog);
        environment.on_reference = [&](const catalog::Object& object, std::size_t position, bool has_alias) {
            if (!objects.contains(object.id)) return;
            const catalog::Name& name = objects.at(object.id);
            // Its columns may be qualified by the old name.
            const bool needs_alias = !has_alias && name.name != object.name.name;
            editor.replace_relation(position, sql_name(name), needs_alias ? object.name.name : "");
        };
        sql::describe_query(query, environment);
    }

    /// Takes up the new text, which must mean what the old did.
    void reread(const catalog::Object& old, catalog::Catalog& renamed) const {
        catalog::Object& object = renamed.edit(old.id);
        const ast::StatementPtr statement = sql::parse_statement(object.definition);
        sql::Environment environment = environment_on(renamed);
        if (const auto* view = statement->as<ast::CreateView>()) {
            object.query = view->query;
            if (count_references(*view->query, renamed) != count_references(*old.query, coordinator_.catalog))
                throw Error(sqlstate::kAmbiguousAlias, "its WITH clause uses the new name");
        } else if (const auto* table = statement->as<ast::CreateTable>()) {
            object.constraints.defaults = sql::define_table(*table, environment).constraints.defaults;
        } else if (const auto* index = statement->as<ast::CreateIndex>()) {
            catalog::Object& indexed = renamed.edit(old.dependencies.front());
            sql::plan_index(indexed, index->key, environment);
            if (!old.key.unique || object.name.name == old.name.name) return;
            std::vector<catalog::UniqueKey>& keys = indexed.constraints.keys;
            if (std::ranges::count(keys, object.name.name, &catalog::UniqueKey::name) > 0)
                throw Error(sqlstate::kDuplicateTable, "its table has a constraint of that name");
            std::ranges::find(keys, old.name.name, &catalog::UniqueKey::name)->name = object.name.name;
        }
    }

    std::map<ObjectId, std::size_t> count_references(const ast::Query& query,
                                                     const catalog::Catalog& catalog) const {
        std::map<ObjectId, std::size_t> counts;
        sql::Environment environment = environment_on(catalog);
        environment.on_reference = [&](const catalog::Object& object, std::size_t, bool) {
            ++counts[object.id];
        };
        sql::describe_query(query, environment);
        return counts;
    }

    const Execution& execution_;
    Coordinator& coordinator_;
};

}  // namespace

void define(Execution& execution, const ast::Rename& statement) {
    Coordinator& coordinator = execution.coordinator;
    const auto& [kind, if_exists, name, new_name] = statement;
    execution.tag = "ALTER " + ascii::uppered(kind_name(kind));
    check_outside_block(execution, "RENAME");
    if (if_exists && !name_exists(coordinator, kind, name)) {
        execution.emit(Notice{fmt::format("{} \"{}\" does not exist, skipping", kind_name(kind), name.name)});
        return;
    }
    check_changeable(coordinator, kind, name, "renamed");
    if (!catalog_kind(kind) && name_exists(coordinator, kind, {name.schema, new_name.name, {}}))
        throw Error(sqlstate::kDuplicateObject, "{} \"{}\" already exists", kind_name(kind), new_name.name)
            .at(new_name.position);

    Renaming renaming(execution);
    if (kind == ast::ObjectKind::Replica) {
        coordinator.clusters.get(name.schema).find(name.name)->name = new_name.name;
    } else if (kind == ast::ObjectKind::Cluster) {
        renaming.clusters[name.name] = new_name.name;
    } else if (kind == ast::ObjectKind::Timeline) {
        check_timeline_name(new_name.name, new_name.position);
        renaming.timelines[name.name] = new_name.name;
    } else if (kind == ast::ObjectKind::Schema) {
        for (const auto& [id, object] : coordinator.catalog.objects()) {
            if (object.name.schema == name.name) renaming.objects[id] = {new_name.name, object.name.name};
        }
    } else {
        const catalog::Object& object = resolve_object(coordinator.catalog, name);
        renaming.objects[object.id] = {object.name.schema, new_name.name};
    }
    renaming.apply();
    if (kind != ast::ObjectKind::Schema) return;
    coordinator.catalog.add_schema(new_name.name);
    coordinator.catalog.remove_schema(name.name);
}

}  // namespace tideline::adapter
