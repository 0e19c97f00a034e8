// CREATE SOURCE, and ALTER SOURCE … PAUSE.

#include "adapter/sources/ingestion.h"
#include "adapter/statements/defining.h"
#include "adapter/statements/object_kinds.h"
#include "adapter/statements/options.h"
#include "adapter/workspace/definitions.h"
#include "adapter/workspace/workspace.h"
#include "catalog/inheritance.h"
#include "storage/file/locked_file.h"

namespace tideline::adapter {
namespace {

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

void check_parts_available(const catalog::Catalog& catalog, const catalog::Name& source,
                           const std::vector<connectors::SourceRelation>& parts) {
    for (const connectors::SourceRelation& relation : parts) {
        const catalog::Name part{source.schema, relation.name};
        if (part != source && catalog.find(part) == nullptr) continue;
        throw Error(sqlstate::kDuplicateTable, "relation \"{}\" already exists", relation.name)
            .with_detail("The source makes a relation of that name.")
            .with_hint("Drop the other, or create the source under another name or in another schema.");
    }
}

void create_source(Execution& execution, const ast::CreateSource& statement,
                   std::unique_ptr<SourceRunner> runner, storage::Secrets secrets) {
    Coordinator& coordinator = execution.coordinator;
    Workspace& workspace = *coordinator.workspace;
    const connectors::PreparedSource& prepared = runner->prepared();
    const catalog::Name name = full_name(statement.name);
    const std::string timeline = choose_timeline(statement, prepared.carries_times);
    const Retention retention = retention_option(statement.options, timeline);
    const bool has_parts = prepared.relations.size() != 1 || prepared.relations.front().name != name.name;
    if (has_parts) check_parts_available(coordinator.catalog, name, prepared.relations);
    for (const std::string& notice : prepared.notices) execution.emit(Notice{notice});

    const auto add = [&](const catalog::Name& own_name, const Schema& columns,
                         std::optional<ObjectId> owner) {
        catalog::Object object{workspace.id_for(own_name), own_name, catalog::Kind::Source, columns,
                               workspace.is_restoring() ? execution.statement->text : prepared.definition};
        object.statement = execution.statement->text;
        object.owner = owner;
        object.maker = maker_for(execution);
        if (owner) object.dependencies = {*owner};
        object.timeline = timeline;
        object.volatility =
            catalog::own_volatility(own_name, prepared.volatility, prepared.volatility_reason);
        return add_object(execution, std::move(object)).id;
    };
    const ObjectId source = add(name, has_parts ? Schema() : prepared.relations.front().columns, {});
    const storage::Bookmark saved = workspace.saved_bookmark(source);
    if (!prepared.carries_times && !saved.position) coordinator.tick();
    const Time created = prepared.carries_times ? 0 : coordinator.timeline(timeline).times.seal_present();
    std::vector<ObjectId> relations;
    for (const connectors::SourceRelation& relation : prepared.relations) {
        relations.push_back(has_parts ? add({name.schema, relation.name}, relation.columns, source) : source);
        workspace.open_collection(coordinator.catalog.get(relations.back()), created, retention);
    }
    secrets.insert(prepared.secrets.begin(), prepared.secrets.end());
    Ingestion& ingestion =
        *(coordinator.sources[source] = std::make_shared<Ingestion>(coordinator, std::move(runner), source,
                                                                    relations, std::move(secrets), saved));
    const catalog::Object& object = coordinator.catalog.get(source);
    workspace.admit(object, !execution.maker) ? ingestion.start()
                                              : ingestion.hold(workspace.describe_reach(object));

    if (!statement.materialized) return;
    for (const ObjectId id : relations) {
        const catalog::Object& relation = coordinator.catalog.get(id);
        create_index(execution, relation, index_name(coordinator.catalog, relation, {}), {},
                     "CREATE DEFAULT INDEX ON " + sql_name(relation.name));
    }
}

}  // namespace

Async define(Execution& execution, const ast::CreateSource& statement) {
    Coordinator& coordinator = execution.coordinator;
    execution.tag = "CREATE SOURCE";
    if (!should_create(execution, statement, catalog::Kind::Source)) co_return;

    if (const auto* file = std::get_if<ast::FileConnector>(&statement.connector);
        file != nullptr && !execution.is_replay)
        storage::check_not_a_workspace(coordinator.workspace->locate(file->path));
    const auto used = std::make_shared<storage::Secrets>();
    connectors::Preparation preparation = preparation_for(execution, used);
    // It starts before its transaction commits, and a crash until then must leave nothing outside.
    preparation.is_durable &= !execution.session.in_block();
    auto runner =
        std::make_unique<SourceRunner>(coordinator.runtime, coordinator.clock, coordinator.memory_budget,
                                       coordinator.executor(), statement.name.name);
    co_await runner->prepare(execution.statement, preparation,
                             [&](std::string progress) { execution.session.progress = std::move(progress); });
    if (coordinator.adapt_source) coordinator.adapt_source(statement.name.name, runner->prepared());

    // Others have had their turns meanwhile.
    if (!should_create(execution, statement, catalog::Kind::Source)) co_return;
    create_or_replace(execution, full_name(statement.name),
                      [&] { create_source(execution, statement, std::move(runner), *used); });
}

void define(Execution& execution, const ast::PauseSource& statement) {
    execution.tag = "ALTER SOURCE";
    check_outside_block(execution, execution.tag);
    source_named(execution.coordinator, statement.name).set_paused(statement.paused);
    execution.coordinator.advance();
}

}  // namespace tideline::adapter
