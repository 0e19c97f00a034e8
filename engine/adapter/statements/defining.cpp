#include "adapter/statements/defining.h"

#include "adapter/sinks/delivery.h"
#include "adapter/statements/object_kinds.h"
#include "adapter/workspace/workspace.h"

namespace tideline::adapter {
namespace {

/// A table would lose its rows, and a part of a source has no definition of its own.
bool is_meant_to_be_replaced(const catalog::Object& object) {
    return object.kind != catalog::Kind::Table && (object.kind != catalog::Kind::Source || !object.owner);
}

}  // namespace

catalog::Name full_name(const ast::Name& name) {
    return {name.schema.empty() ? std::string(catalog::kDefaultSchema) : name.schema, name.name};
}

bool should_create(Execution& execution, const ast::Create& statement, catalog::Kind kind) {
    const catalog::Catalog& catalog = execution.coordinator.catalog;
    const catalog::Name name = full_name(statement.name);
    if (catalog::is_builtin_schema(name.schema)) {
        throw Error(sqlstate::kInsufficientPrivilege, "schema \"{}\" is built in, and cannot be changed",
                    name.schema)
            .at(statement.name.position);
    }
    const catalog::Object* existing = catalog.find(name);
    if (existing != nullptr && statement.if_not_exists) {
        execution.emit(Notice{fmt::format("relation \"{}\" already exists, skipping", name.name)});
        return false;
    }
    if (existing != nullptr && statement.or_replace && existing->statement == execution.statement->text) {
        execution.emit(Notice{fmt::format("the definition of \"{}\" is unchanged", name.name)});
        return false;
    }
    if (existing != nullptr && statement.or_replace) {
        resolve_object(catalog, {name.schema, name.name, statement.name.position}, kind);
        return true;
    }
    try {
        catalog.check_available(name);
    } catch (Error& error) {
        if (existing != nullptr && existing->kind == kind && is_meant_to_be_replaced(*existing))
            error.hint = "To change its definition, start with CREATE OR REPLACE.";
        throw std::move(error).at(statement.name.position);
    }
    return true;
}

bool should_create(Execution& execution, const ast::Create& statement, std::string_view kind, bool exists,
                   SqlState if_exists) {
    if (execution.session.in_block())
        throw Error(sqlstate::kActiveTransaction, "a {} cannot be created inside a transaction block", kind);
    if (!exists) return true;
    if (!statement.if_not_exists && !statement.or_replace)
        throw Error(if_exists, "{} \"{}\" already exists", kind, statement.name.name)
            .at(statement.name.position);
    execution.emit(Notice{fmt::format("{} \"{}\" already exists, skipping", kind, statement.name.name)});
    return false;
}

const catalog::Object& add_object(Execution& execution, catalog::Object object) {
    if (object.definition.empty()) object.definition = execution.statement->text;
    if (object.statement.empty()) object.statement = object.definition;
    object.recursion_limit = execution.session.settings.optimizer().max_recursive_iterations;
    const catalog::Object& added = execution.coordinator.catalog.add(std::move(object));
    execution.session.note_created(added.id);
    return added;
}

std::string maker_for(const Execution& execution) {
    return execution.coordinator.workspace->maker_of(execution.maker, execution.statement->text);
}

connectors::Preparation preparation_for(const Execution& execution, std::shared_ptr<storage::Secrets> used) {
    const Coordinator& coordinator = execution.coordinator;
    // A workspace in memory has its secrets only here.
    storage::Secrets known;
    for (const auto& [id, source] : coordinator.sources)
        known.merge(storage::Secrets(coordinator.secrets_of(id)));
    for (const auto& [id, sink] : coordinator.sinks)
        known.merge(storage::Secrets(coordinator.secrets_of(id)));
    const Workspace& workspace = *coordinator.workspace;
    const std::string maker = maker_for(execution);
    return {
        .now = coordinator.clock.now(),
        .is_saved = workspace.is_restoring(),
        .find_secret =
            [known, used = std::move(used), find = workspace.secret_finder(maker)](const std::string& key) {
                auto secret = known.contains(key) ? known.at(key) : find(key);
                if (secret) used->emplace(key, *secret);
                return secret;
            },
        .is_durable = workspace.is_saved(),
        .was_saved_later = workspace.was_saved_later,
        .folder = workspace.folder(),
        .workspace_id = workspace.id(),
        .is_inherited = workspace.is_inherited(maker)};
}

void check_outside_block(const Execution& execution, std::string_view command) {
    if (!execution.session.in_block()) return;
    throw Error(sqlstate::kActiveTransaction, "{} cannot run inside a transaction block", command)
        .with_detail("A rollback could not undo it.");
}

}  // namespace tideline::adapter
