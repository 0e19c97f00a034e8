// ALTER … RENAME TO. Definitions are kept as text, so each one that mentions the old name is rewritten.
// Every entry keeps its id, and so whatever is running for it goes on.

#include "adapter/ddl/names.h"
#include "adapter/ddl/objects.h"
#include "adapter/ddl/statements.h"
#include "catalog/inheritance.h"
#include "core/overloaded.h"
#include "core/spelling.h"
#include "core/values/ascii.h"
#include "expr/scalars/quoting.h"
#include "sql/ddl/table_definition.h"
#include "sql/parser/parser.h"
#include "sql/parser/text_editor.h"
#include "sql/pg_catalog/model.h"
#include "sql/planner.h"

namespace tideline::adapter {
namespace {

using catalog::Object;
using NewNames = std::map<std::string, std::string>;

class Renaming {
public:
    explicit Renaming(Draft& draft) : draft_(draft), before_(draft.catalog) {}

    void operator()(const Object& object, const std::string& name) {
        before_.check_available({object.name.schema, name});
        rename_object(object, {object.name.schema, name});
        for (const auto& [id, suffix] :
             {std::pair{object.event_time.late_rows, catalog::kLateSuffix},
              std::pair{object.event_time.watermarks, catalog::kWatermarkSuffix}}) {
            const catalog::Name renamed{object.name.schema, catalog::companion_name(name, suffix)};
            if (id && before_.get(*id).name != renamed) (*this)(before_.get(*id), renamed.name);
        }
    }

    void operator()(const catalog::Namespace& schema, const std::string& name) {
        draft_.catalog.put(catalog::Namespace{schema.id, name});
        for (const Object* member : before_.members_of<catalog::Namespace>(schema.name))
            rename_object(*member, {name, member->name.name});
    }

    void operator()(const catalog::Timeline& timeline, const std::string& name) {
        draft_.catalog.put(catalog::Timeline{timeline.id, timelines_[timeline.name] = name});
        for (const Object* member : before_.members_of<catalog::Timeline>(timeline.name))
            touched_.push_back(member->id);
    }

    void operator()(const catalog::Cluster& cluster, const std::string& name) {
        draft_.catalog.put(catalog::Cluster{cluster.id, clusters_[cluster.name] = name, cluster.sizing});
        for (const catalog::Replica* replica : before_.replicas_of(cluster.name))
            draft_.catalog.put(catalog::Replica{replica->id, replica->name, name, replica->sizing});
        for (const Object* member : before_.members_of<catalog::Cluster>(cluster.name))
            touched_.push_back(member->id);
    }

    void operator()(const catalog::Replica& replica, const std::string& name) {
        draft_.catalog.put(catalog::Replica{replica.id, name, replica.cluster, replica.sizing});
    }

    /// A setting cannot be renamed, so no statement comes here.
    void operator()(const catalog::Setting& /*setting*/, const std::string& /*name*/) {}

    /// Throws if a definition would not hold. A verdict of volatility has names in it, so all dependents are
    /// visited.
    void update_objects() {
        for (const Object* old : before_.downstream_of(touched_))
            draft_.catalog.amend(old->id, [&](Object& object) { update(*old, object); });
    }

private:
    void rename_object(const Object& object, const catalog::Name& name) {
        objects_[object.id] = name;
        touched_.push_back(object.id);
        if (object.is<catalog::Source>() && object.timeline.starts_with(catalog::kOwnTimelinePrefix))
            (*this)(before_.timeline(object.timeline),
                    std::string(catalog::kOwnTimelinePrefix) + name.to_string());
    }

    void update(const Object& old, Object& object) {
        if (objects_.contains(old.id)) object.name = objects_.at(old.id);
        if (clusters_.contains(old.cluster)) object.cluster = clusters_.at(old.cluster);
        if (timelines_.contains(old.timeline)) object.timeline = timelines_.at(old.timeline);
        if (old.is<catalog::Broken>()) return outdate_if_broken(object);

        object.volatility =
            old.kind() == catalog::Kind::Table || old.kind() == catalog::Kind::Source
                ? catalog::own_volatility(object.name, old.volatility.level, old.volatility.root_reason)
                : catalog::inherited_volatility(draft_.catalog, object.name.to_string(), old.dependencies);
        object.definition = old.is_part() ? draft_.catalog.get(*old.owner).definition : rewritten(old);
        if (object.definition == old.definition || old.is_part()) return;
        try {
            reread(old, object);
        } catch (const Error& error) {
            throw Error(sqlstate::kDependentObjectsExist,
                        "cannot rename it because {} {} would no longer work", to_string(old.kind()),
                        old.name.to_string())
                .with_detail(error.message);
        }
    }

    /// With its schema, if a built-in relation would otherwise be found in its place.
    std::string reference_to(ObjectId renamed) const {
        const catalog::Name& name = objects_.at(renamed);
        const bool is_hidden = name.schema == catalog::kDefaultSchema && !sql::pg::is_visible(name, before_);
        return (is_hidden ? name.schema + "." : "") + name.to_sql();
    }

    std::string rewritten(const Object& object) const {
        sql::TextEditor editor(object.definition);
        const auto rename_own = [&](const ast::Create& statement) {
            if (!objects_.contains(object.id) || !statement.name.position) return;
            catalog::Name name = objects_.at(object.id);
            // An index is always in its object's schema.
            if (object.is<catalog::Index>()) name.schema = catalog::kDefaultSchema;
            statement.name.name.empty() ? editor.insert(*statement.name.position, name.to_sql() + " ")
                                        : editor.replace_name(*statement.name.position, name.to_sql());
        };
        const auto rename_cluster = [&](const std::optional<ast::Name>& cluster) {
            if (cluster && cluster->position && clusters_.contains(cluster->name))
                editor.replace_name(*cluster->position,
                                    expr::quote_name_if_needed(clusters_.at(cluster->name)));
        };
        const auto rename_attached = [&](const auto& statement) {
            rename_own(statement);
            rename_cluster(statement.cluster);
            const ObjectId read = object.dependencies.front();
            if (objects_.contains(read) && statement.relation.position)
                editor.replace_name(*statement.relation.position, reference_to(read));
        };
        std::visit(Overloaded{
                       [&](const ast::CreateTable& table) {
                           rename_own(table);
                           if (objects_.contains(object.id)) pin_constraint_names(object, table, editor);
                       },
                       [&](const ast::CreateSource& source) {
                           rename_own(source);
                           const ast::Option* option = find_option(source.options, "timeline");
                           if (option != nullptr && option->position && timelines_.contains(option->value))
                               editor.replace_option_value(*option->position,
                                                           quote_literal(timelines_.at(option->value)));
                       },
                       [&](const ast::CreateView& view) {
                           rename_own(view);
                           rename_cluster(view.cluster);
                           rename_references(object, *view.query, editor);
                       },
                       [&](const ast::CreateIndex& index) { rename_attached(index); },
                       [&](const ast::CreateSink& sink) { rename_attached(sink); },
                       [](const auto&) {},
                   },
                   sql::parse_statement(object.definition)->node);
        return editor.result();
    }

    /// As in PostgreSQL, a constraint keeps the name that it got from its table's old one.
    void pin_constraint_names(const Object& table, const ast::CreateTable& statement,
                              sql::TextEditor& editor) const {
        if (objects_.at(table.id).name == table.name.name) return;
        auto key = table.constraints().keys.begin();
        auto check = table.constraints().checks.begin();
        for (const ast::Constraint& constraint : statement.constraints) {
            const std::string& name =
                constraint.kind == ast::Constraint::Kind::Check ? (check++)->name : (key++)->name;
            if (constraint.name.empty() && constraint.position)
                editor.insert(*constraint.position, "CONSTRAINT " + expr::quote_name_if_needed(name) + " ");
        }
    }

    void rename_references(const Object& view, const ast::Query& query, sql::TextEditor& editor) const {
        if (std::ranges::none_of(view.dependencies, [&](ObjectId id) { return objects_.contains(id); }))
            return;
        sql::Environment environment = draft_.environment_on(before_);
        environment.bindings = view.bindings;
        environment.on_reference = [&](const Object& object, std::size_t position, bool has_alias) {
            if (!objects_.contains(object.id)) return;
            // Its columns may be qualified by the old name.
            const bool needs_alias = !has_alias && objects_.at(object.id).name != object.name.name;
            editor.replace_relation(position, reference_to(object.id), needs_alias ? object.name.name : "");
        };
        sql::describe_query(query, environment);
    }

    /// Takes up the new text, which must mean what the old did.
    void reread(const Object& old, Object& object) {
        const ast::StatementPtr statement = sql::parse_statement(object.definition);
        for (const ObjectId id : old.dependencies) {
            if (objects_.contains(id)) object.bindings.erase(before_.get(id).name.name);
        }
        sql::Environment environment = draft_.environment();
        if (auto* connector = object.as<catalog::Connector>()) connector->written = object.definition;
        if (const auto* view = statement->as<ast::CreateView>()) {
            object.as<catalog::View>()->query = view->query;
            catalog::Bindings old_bindings = old.bindings;
            if (count_references(*view->query, draft_.catalog, object.bindings) !=
                count_references(*old.as<catalog::View>()->query, before_, old_bindings))
                throw Error(sqlstate::kAmbiguousAlias, "its WITH clause uses the new name");
        } else if (const auto* table = statement->as<ast::CreateTable>()) {
            sql::define_table(*table, environment);
        } else if (const auto* sink = statement->as<ast::CreateSink>()) {
            resolve_bound(draft_.catalog, sink->relation, object.bindings);
        } else if (const auto* index = statement->as<ast::CreateIndex>()) {
            sql::plan_index(resolve_bound(draft_.catalog, index->relation, object.bindings), index->key,
                            environment);
            if (index->unique && object.name.name != old.name.name) rename_key(object);
        }
    }

    void rename_key(const Object& index) {
        draft_.catalog.amend(*index.owner, [&](Object& table) {
            std::vector<catalog::UniqueKey>& keys = table.as<catalog::Table>()->constraints.keys;
            if (std::ranges::count(keys, index.name.name, &catalog::UniqueKey::name) > 0)
                throw Error(sqlstate::kDuplicateTable, "its table has a constraint of that name");
            std::ranges::find(keys, index.id, &catalog::UniqueKey::index)->name = index.name.name;
        });
    }

    /// Also brings the `bindings` up to date.
    std::map<ObjectId, std::size_t> count_references(const ast::Query& query, const catalog::Catalog& catalog,
                                                     catalog::Bindings& bindings) const {
        std::map<ObjectId, std::size_t> counts;
        sql::Environment environment = draft_.environment_on(catalog);
        environment.bindings = bindings;
        environment.on_reference = [&](const Object& object, std::size_t, bool) { ++counts[object.id]; };
        bindings = sql::describe_query(query, environment).bindings;
        return counts;
    }

    Draft& draft_;
    const catalog::Catalog before_;
    std::map<ObjectId, catalog::Name> objects_;
    NewNames clusters_, timelines_;
    std::vector<ObjectId> touched_;
};

}  // namespace

std::string plan_statement(Draft& draft, const ast::Rename& statement, const std::string& /*text*/) {
    const auto& [kind, if_exists, name, new_name] = statement;
    std::string tag = "ALTER " + ascii::uppered(kind_name(kind));
    if (if_exists && find_entry(draft.catalog, kind, name) == nullptr) {
        draft.notify(fmt::format("{} \"{}\" does not exist, skipping", kind_name(kind), name.name));
        return tag;
    }
    const catalog::Entry& entry = resolve_changeable(draft.catalog, kind, name, "renamed");
    if (!catalog_kind(kind) && find_entry(draft.catalog, kind, {name.schema, new_name.name, {}}) != nullptr)
        throw Error(sqlstate::kDuplicateObject, "{} \"{}\" already exists", kind_name(kind), new_name.name)
            .at(new_name.position);
    if (kind == ast::ObjectKind::Timeline) check_timeline_name(new_name.name, new_name.position);

    Renaming renaming(draft);
    std::visit([&](const auto& renamed) { renaming(renamed, statement.new_name.name); }, entry);
    renaming.update_objects();
    return tag;
}

}  // namespace tideline::adapter
