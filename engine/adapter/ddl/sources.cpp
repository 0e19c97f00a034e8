// CREATE SOURCE and ALTER SOURCE.

#include "adapter/coordinator/sources/ingestion.h"
#include "adapter/ddl/names.h"
#include "adapter/ddl/objects.h"
#include "adapter/ddl/statements.h"
#include "catalog/inheritance.h"
#include "catalog/saved_form.h"
#include "storage/file/locked_file.h"

namespace tideline::adapter {
namespace {

using catalog::Object;

std::string choose_timeline(const ast::CreateSource& statement, bool carries_times) {
    const ast::Option* named = find_option(statement.options, "timeline");
    if (flag_option(statement.options, "epoch_ms_timeline", false)) {
        const ast::Position position = find_option(statement.options, "epoch_ms_timeline")->position;
        if (named != nullptr) {
            throw Error(sqlstate::kInvalidParameterValue,
                        "timeline and epoch_ms_timeline cannot be used together")
                .with_detail("epoch_ms_timeline puts the source on the system timeline.")
                .at(position);
        }
        if (carries_times) return std::string(catalog::kSystemTimeline);
        throw Error(sqlstate::kInvalidParameterValue,
                    "epoch_ms_timeline is only for a source whose data carries its own times")
            .with_hint("This source is stamped with Unix milliseconds already. Leave the option out.")
            .at(position);
    }
    if (named != nullptr) {
        check_timeline_name(named->value, named->position);
        return named->value;
    }
    if (!carries_times) return std::string(catalog::kSystemTimeline);
    return std::string(catalog::kOwnTimelinePrefix) + full_name(statement.name).to_string();
}

/// A source's schemas are copied into its definition. One from elsewhere must not fetch any as it is opened.
void check_has_own_schemas(const ast::CreateSource& source) {
    for (const std::optional<ast::Format>& format : {source.key_format, source.format}) {
        if (format && (format->kind == ast::Format::Kind::AvroSchemaFile ||
                       (format->kind == ast::Format::Kind::AvroRegistry && !format->seed)))
            throw Error(sqlstate::kDataCorrupted, "its Avro schema was not saved with it");
    }
}

/// It has a thread of its own, so all that its cluster does is keep it.
std::string cluster_named(const Draft& draft, const ast::CreateSource& statement) {
    const std::optional<ast::Name>& cluster = statement.cluster;
    return cluster ? users_cluster(draft.catalog, cluster->name, cluster->position).name : "";
}

/// Naming a timeline creates it.
void add_source(Draft& draft, const catalog::Definition& definition, const ast::CreateSource& statement,
                connectors::PreparedSource prepared, const PartIds& ids) {
    if (draft.coordinator.source_adapter())
        draft.coordinator.source_adapter()(definition.name.name, prepared);
    const std::string timeline = choose_timeline(statement, prepared.carries_times);
    if (draft.catalog.find<catalog::Timeline>(timeline) == nullptr)
        draft.catalog.put(catalog::Timeline{draft.coordinator.allocate_id(), timeline});
    const std::vector<connectors::SourceRelation>& relations = prepared.relations;
    const bool has_subsources =
        std::ranges::count(relations, false, &connectors::SourceRelation::is_companion) != 1 ||
        relations.front().name != definition.name.name;
    Retention retention = retention_of(timeline, statement.options);
    retention.keeps_all = statement.timestamp_by && timeline != catalog::kSystemTimeline;
    add_object(draft, definition,
               {.details = catalog::Source{connector_for(draft, definition, prepared.secrets), has_subsources,
                                           prepared.carries_times, definition.is_paused, prepared.pace},
                .columns = has_subsources ? Schema() : relations.front().columns,
                .timeline = timeline,
                .volatility =
                    catalog::own_volatility(definition.name, prepared.volatility, prepared.volatility_reason),
                .cluster = cluster_named(draft, statement),
                .retention = retention,
                .uses = prepared.uses});
    std::vector<ObjectId> holders;
    for (const connectors::SourceRelation& relation : relations) {
        const bool is_own = !has_subsources && holders.empty();
        holders.push_back(is_own ? definition.id
                                 : add_part(draft, definition.id, relation.name, relation.columns,
                                            relation.details(), ids));
    }
    for (std::size_t i = 0; i < relations.size(); ++i) {
        draft.catalog.amend(
            holders[i], [&](Object& holder) { holder.default_collation = relations[i].default_collation; });
        if (relations[i].event_time.is_declared())
            settle_event_time(draft, holders[i], relations[i].event_time);
    }
    draft.catalog.amend(definition.id,
                        [&](Object& source) { source.as<catalog::Source>()->relations = holders; });
    const Object& source = draft.catalog.get(definition.id);
    draft.prepared.sources[PreparedObjects::version_of(source)] =
        std::make_shared<connectors::PreparedSource>(std::move(prepared));
}

const Object& resolve_file_source(const Draft& draft, const ast::Name& name) {
    const Object& source = resolve_source(draft.catalog, name);
    const ast::StatementPtr statement = parse_definition(catalog::definition_of(source));
    if (std::holds_alternative<ast::FileConnector>(statement->as<ast::CreateSource>()->connector))
        return source;
    throw Error(sqlstate::kWrongObjectType, "only a file source can be replayed").at(name.position);
}

}  // namespace

void plan_source(Draft& draft, const catalog::Definition& definition, const ast::CreateSource& statement,
                 const PartIds& ids) {
    check_has_own_schemas(statement);
    const auto used = std::make_shared<catalog::Secrets>();
    connectors::Preparation preparation = preparation_for(draft, definition.maker, used);
    preparation.is_saved = true;
    connectors::PreparedSource prepared = connectors::prepare_source(statement, preparation);
    prepared.secrets.merge(*used);
    add_source(draft, definition, statement, std::move(prepared), ids);
}

Preparer<connectors::PreparedSource> begin_statement(Draft& draft, const ast::CreateSource& statement,
                                                     const std::string& text) {
    if (!should_create(draft, statement, catalog::Kind::Source, text)) return {};
    cluster_named(draft, statement);
    const Workspace& workspace = draft.coordinator.workspace();
    if (const auto* file = std::get_if<ast::FileConnector>(&statement.connector))
        storage::check_not_a_workspace(workspace.locate(file->path));
    return [statement, preparation = preparation_for(draft, workspace.id())](
               const std::stop_token& stop, std::function<void(std::string)> report_progress) mutable {
        preparation.stop = stop;
        preparation.report_progress = std::move(report_progress);
        return connectors::prepare_source(statement, preparation);
    };
}

void finish_statement(Draft& draft, const ast::CreateSource& statement, const std::string& text,
                      connectors::PreparedSource prepared, const catalog::Needs& needs) {
    if (!should_create(draft, statement, catalog::Kind::Source, text)) return;
    catalog::Definition definition = new_definition(draft, full_name(statement.name), prepared.definition);
    definition.written = text;
    definition.layout = to_string(needs);
    for (const std::string& notice : prepared.notices) draft.notify(notice);
    const std::optional<connectors::Declarations> declarations = prepared.declarations;
    create_or_replace(draft, definition.name, [&] {
        if (declarations) {
            declare_types(draft, *declarations);
            draft.prepared.secrets.insert(prepared.secrets.begin(), prepared.secrets.end());
            plan_definition(draft, definition);
        } else {
            add_source(draft, definition, statement, std::move(prepared), {});
        }
        if (!statement.materialized) return;
        for (const Object* relation : draft.catalog.downstream_of({&definition.id, 1})) {
            if (relation->is_readable()) add_default_index(draft, *relation);
        }
    });
    if (declarations) make_imports(draft, *declarations);
}

std::string plan_statement(Draft& draft, const ast::PauseSource& statement, const std::string& /*text*/) {
    draft.catalog.amend(resolve_source(draft.catalog, statement.name).id,
                        [&](Object& source) { source.as<catalog::Source>()->is_paused = statement.paused; });
    return "ALTER SOURCE";
}

/// Its definition shows the new pace. The user's own text stays, so running its script again changes nothing.
std::string plan_statement(Draft& draft, const ast::PaceSource& statement, const std::string& /*text*/) {
    check_options(statement.options, {"rows_per_second", "replay_speed", "replay_by"});
    const catalog::Definition definition = catalog::definition_of(resolve_file_source(draft, statement.name));
    ast::CreateSource paced = *parse_definition(definition)->as<ast::CreateSource>();
    std::erase_if(paced.options, [&](const ast::Option& option) {
        return option.name == "rows_per_second" || option.name == "replay_speed" ||
               find_option(statement.options, option.name) != nullptr;
    });
    std::ranges::copy(statement.options, std::back_inserter(paced.options));
    paced.connector_position = statement.name.position;
    connectors::Preparation preparation = preparation_for(draft, definition.maker);
    preparation.is_saved = true;
    const connectors::PreparedSource prepared = connectors::prepare_source(paced, preparation);
    for (const ObjectId id : std::vector(draft.catalog.get(definition.id).as<catalog::Source>()->relations)) {
        draft.catalog.amend(id, [&](Object& relation) {
            relation.definition = prepared.definition;
            if (auto* source = relation.as<catalog::Source>()) source->pace = prepared.pace;
        });
    }
    return "ALTER SOURCE";
}

/// The source is replaced by one with the same definition, which has read nothing.
std::string plan_statement(Draft& draft, const ast::RestartSource& statement, const std::string& /*text*/) {
    catalog::Definition definition = catalog::definition_of(resolve_file_source(draft, statement.name));
    if (const Ingestion* running = draft.coordinator.source(definition.id)) running->check_is_not_held();
    definition.id = draft.coordinator.allocate_id();
    definition.is_paused = false;
    create_or_replace(draft, definition.name, [&] { plan_definition(draft, definition); });
    return "ALTER SOURCE";
}

}  // namespace tideline::adapter
