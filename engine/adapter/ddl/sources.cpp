// CREATE SOURCE, and ALTER SOURCE … PAUSE.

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

void add_subsource(Draft& draft, const Object& source, const connectors::SourceRelation& relation,
                   const SubsourceIds& ids) {
    Object part = source;
    part.name.name = relation.name;
    if (draft.catalog.find(part.name) != nullptr) {
        throw Error(sqlstate::kDuplicateTable, "relation \"{}\" already exists", relation.name)
            .with_detail("The source makes a relation of that name.")
            .with_hint("Drop the other, or create the source under another name or in another schema.");
    }
    const std::optional<ObjectId> known = ids ? ids(relation.name) : std::nullopt;
    part.id = known ? *known : draft.coordinator.allocate_id();
    part.details = catalog::Subsource();
    part.columns = relation.columns;
    part.dependencies = {*(part.owner = source.id)};
    part.volatility =
        catalog::own_volatility(part.name, source.volatility.level, source.volatility.root_reason);
    draft.catalog.put(std::move(part));
}

/// Naming a timeline creates it.
void add_source(Draft& draft, const catalog::Definition& definition, const ast::CreateSource& statement,
                connectors::PreparedSource prepared, const SubsourceIds& ids) {
    if (draft.coordinator.source_adapter())
        draft.coordinator.source_adapter()(definition.name.name, prepared);
    const std::string timeline = choose_timeline(statement, prepared.carries_times);
    if (draft.catalog.find<catalog::Timeline>(timeline) == nullptr)
        draft.catalog.put(catalog::Timeline{draft.coordinator.allocate_id(), timeline});
    const bool has_subsources =
        prepared.relations.size() != 1 || prepared.relations.front().name != definition.name.name;
    add_object(draft, definition,
               {.details = catalog::Source{connector_for(draft, definition, prepared.secrets), has_subsources,
                                           prepared.carries_times, definition.is_paused},
                .columns = has_subsources ? Schema() : prepared.relations.front().columns,
                .timeline = timeline,
                .volatility =
                    catalog::own_volatility(definition.name, prepared.volatility, prepared.volatility_reason),
                .retention = retention_of(timeline, statement.options)});
    const Object& source = draft.catalog.get(definition.id);
    for (std::size_t i = 0; has_subsources && i < prepared.relations.size(); ++i)
        add_subsource(draft, source, prepared.relations[i], ids);
    draft.prepared.sources[PreparedObjects::version_of(source)] =
        std::make_shared<connectors::PreparedSource>(std::move(prepared));
}

}  // namespace

void plan_source(Draft& draft, const catalog::Definition& definition, const ast::CreateSource& statement,
                 const SubsourceIds& ids) {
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
                      connectors::PreparedSource prepared) {
    if (!should_create(draft, statement, catalog::Kind::Source, text)) return;
    catalog::Definition definition = new_definition(draft, full_name(statement.name), prepared.definition);
    definition.written = text;
    for (const std::string& notice : prepared.notices) draft.notify(notice);
    create_or_replace(draft, definition.name, [&] {
        add_source(draft, definition, statement, std::move(prepared), {});
        if (!statement.materialized) return;
        for (const Object* relation : draft.catalog.downstream_of({&definition.id, 1})) {
            if (relation->is_readable()) add_default_index(draft, *relation);
        }
    });
}

void redefine_source(Draft& draft, ObjectId source, const std::string& definition) {
    const catalog::Catalog before = draft.catalog;
    catalog::Definition redefined = catalog::definition_of(before.get(source));
    redefined.sql = redefined.written = definition;
    redefined.revision = before.get(source).revision + 1;
    std::map<std::string, ObjectId> parts;
    for (const Object* part : before.dependents_of(source)) {
        parts[part->name.name] = part->id;
        draft.catalog.remove(part->id);
    }
    draft.catalog.remove(source);
    plan_definition(draft, redefined, [&](const std::string& name) {
        return parts.contains(name) ? std::optional(parts.at(name)) : std::nullopt;
    });
}

std::string plan_statement(Draft& draft, const ast::PauseSource& statement, const std::string& /*text*/) {
    draft.catalog.amend(resolve_source(draft.catalog, statement.name).id,
                        [&](Object& source) { source.as<catalog::Source>()->is_paused = statement.paused; });
    return "ALTER SOURCE";
}

}  // namespace tideline::adapter
