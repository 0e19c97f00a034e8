// CREATE SINK.

#include "adapter/sinks/flush.h"
#include "adapter/sinks/stream_delivery.h"
#include "adapter/sinks/table_delivery.h"
#include "adapter/statements/defining.h"
#include "adapter/statements/object_kinds.h"
#include "adapter/workspace/definitions.h"
#include "adapter/workspace/paths.h"
#include "adapter/workspace/workspace.h"
#include "catalog/inheritance.h"
#include "core/spelling.h"
#include "sql/parser/parser.h"
#include "storage/file/locked_file.h"

namespace tideline::adapter {
namespace {

/// Where two rows share a key the result has an error, which like any other holds the sink back.
std::string with_key_check(const catalog::Object& object, const std::vector<std::string>& key) {
    std::vector<std::string> columns;
    std::ranges::transform(key, std::back_inserter(columns), quote_identifier);
    return fmt::format(
        "TABLE {0} UNION ALL SELECT {1} FROM {0} GROUP BY {2} HAVING CASE WHEN count(*) > 1 THEN "
        "mz_error(concat('more than one row has the sink''s key, ', {3}, '=', ROW({2}))) END",
        sql_name(object.name), fmt::join(std::vector<std::string_view>(object.columns.size(), "NULL"), ", "),
        fmt::join(columns, ", "), quote_literal(fmt::format("({})", fmt::join(key, ", "))));
}

/// It reads no index, since it must be able to start again whatever has been dropped.
sql::PlannedQuery plan_sink(const Execution& execution, const ast::CreateSink& statement,
                            const std::vector<std::string>& unique_key = {}) {
    const catalog::Object& object = resolve_object(execution.coordinator.catalog, statement.relation);
    sql::Environment environment = execution.environment();
    environment.maintained = true;
    const ast::StatementPtr select = sql::parse_statement(
        unique_key.empty() ? "TABLE " + sql_name(object.name) : with_key_check(object, unique_key));
    try {
        return sql::plan_query(*std::get<ast::SelectStatement>(select->node).query, environment);
    } catch (Error& error) {
        error.position = statement.relation.position;
        throw;
    }
}

/// Gives the warnings. A workspace that is being opened has the sink already, whatever the verdict is now.
std::vector<std::string> check_exactly_once(const Execution& execution, const ast::CreateSink& statement,
                                            const catalog::Verdict& verdict) {
    const Workspace& workspace = *execution.coordinator.workspace;
    std::vector<std::string> warnings;
    if (verdict.level == catalog::Volatility::Volatile && !workspace.is_restoring()) {
        throw Error(sqlstate::kObjectNotInPrerequisiteState,
                    "an exactly-once sink relies on replay, and {} is volatile", verdict.path.back())
            .with_detail(verdict.reason)
            .with_hint("Leave out exactly_once, or read only from what is nonvolatile.")
            .at(statement.relation.position);
    }
    if (verdict.level == catalog::Volatility::Unknown) {
        warnings.push_back(
            fmt::format("exactly-once relies on replay, and the volatility of {} is unknown. {}",
                        verdict.path.back(), verdict.root_reason));
    }
    if (!workspace.is_saved())
        warnings.emplace_back("the workspace is in memory, so exactly-once covers only this run");
    return warnings;
}

void create_sink(Execution& execution, const ast::CreateSink& statement, const sql::PlannedQuery& query,
                 connectors::PreparedSink prepared) {
    Coordinator& coordinator = execution.coordinator;
    const auto* const stream = std::get_if<connectors::StreamOutput>(&prepared.output);
    catalog::Object sink{
        .name = full_name(statement.name), .kind = catalog::Kind::Sink, .columns = query.columns};
    sink.id = coordinator.workspace->id_for(sink.name);
    sink.definition = execution.is_replay ? execution.statement->text : prepared.definition;
    sink.statement = execution.statement->text;
    sink.maker = maker_for(execution);
    sink.dependencies = query.dependencies;
    sink.plan = stream != nullptr ? plan_sink(execution, statement, stream->unique_key).plan : query.plan;
    sink.timeline = catalog::timeline_of(coordinator.catalog, sink.dependencies);
    sink.volatility =
        catalog::inherited_volatility(coordinator.catalog, sink.name.to_string(), sink.dependencies);
    sink.cluster = statement.cluster ? statement.cluster->name : execution.session.settings.cluster();
    users_cluster(coordinator, sink.cluster,
                  statement.cluster ? statement.cluster->position : ast::Position());
    if (stream != nullptr && stream->is_exactly_once)
        std::ranges::move(check_exactly_once(execution, statement, sink.volatility),
                          std::back_inserter(prepared.notices));
    for (const std::string& notice : prepared.notices) execution.emit(Notice{notice});

    const ObjectId id = add_object(execution, std::move(sink)).id;
    if (stream != nullptr) {
        coordinator.sinks[id] = std::make_unique<StreamDelivery>(coordinator, id, std::move(prepared));
    } else {
        coordinator.sinks[id] = std::make_unique<TableDelivery>(coordinator, id, std::move(prepared));
    }
    const catalog::Object& added = coordinator.catalog.get(id);
    if (coordinator.workspace->admit(added, !execution.maker)) {
        coordinator.sinks[id]->start();
    } else {
        coordinator.sinks[id]->hold(coordinator.workspace->describe_reach(added));
    }
}

bool writes_a_history(const Coordinator& coordinator, const catalog::Object& object) {
    return coordinator.sinks.contains(object.id) && !coordinator.sinks.at(object.id)->writes_a_table();
}

}  // namespace

void check_sink_succession(const Coordinator& coordinator, const catalog::Object& old) {
    if (!writes_a_history(coordinator, old)) return;
    const catalog::Object& successor = *coordinator.catalog.find(old.name);
    const auto refuse = [&](std::string_view why) {
        throw Error(sqlstate::kDependentObjectsExist, "cannot replace it because sink {} {}",
                    old.name.to_string(), why)
            .with_hint("Drop the sink first.");
    };
    if (successor.columns != old.columns) refuse("would have other columns");
    if (successor.timeline != old.timeline) refuse("would be on another timeline");
    if (static_cast<const StreamDelivery&>(*coordinator.sinks.at(old.id)).has_ended())
        refuse("has come to the end of its times");
}

void hand_over_sink(Coordinator& coordinator, const catalog::Object& old) {
    if (!writes_a_history(coordinator, old)) return;
    const catalog::Object& successor = *coordinator.catalog.find(old.name);
    // The successor's own delivery has yet to begin, and goes with the old sink.
    std::swap(coordinator.sinks.at(old.id), coordinator.sinks.at(successor.id));
    static_cast<StreamDelivery&>(*coordinator.sinks.at(successor.id)).carry_on_as(old, successor);
}

void warn_about_unwritten_differences(Execution& execution, ObjectId replaced) {
    Coordinator& coordinator = execution.coordinator;
    if (!coordinator.workspace->is_saved()) return;
    for (const ObjectId id : coordinator.catalog.plan_drop({replaced}, true)) {
        const catalog::Object& sink = coordinator.catalog.get(id);
        try {
            if (id != replaced && writes_a_history(coordinator, sink))
                check_inputs_can_reach(coordinator, sink, kEndOfTime - 1);
        } catch (const Error& error) {
            execution.emit(Notice{error.message + ". Keep the workspace open until it has worked out the "
                                                  "difference, or it will lose its place"});
        }
    }
}

Async define(Execution& execution, const ast::CreateSink& statement) {
    Coordinator& coordinator = execution.coordinator;
    execution.tag = "CREATE SINK";
    check_outside_block(execution, execution.tag);
    if (!should_create(execution, statement, catalog::Kind::Sink)) co_return;

    const auto used = std::make_shared<storage::Secrets>();
    const auto prepared = std::make_shared<connectors::PreparedSink>();
    const sql::PlannedQuery first_plan = plan_sink(execution, statement);
    const Schema& columns = first_plan.columns;
    if (const auto* file = std::get_if<ast::FileDestination>(&statement.destination);
        file != nullptr && !execution.is_replay) {
        const std::string path = coordinator.workspace->locate(file->path);
        storage::check_not_a_workspace(path);
        check_not_an_input(coordinator, path, first_plan.dependencies);
    }
    connectors::Preparation preparation = preparation_for(execution, used);
    preparation.is_saved = execution.is_replay;
    const BlockingExecutor::Work prepare = [prepared, statement, columns,
                                            preparation](const std::stop_token& stop) mutable {
        preparation.stop = stop;
        *prepared = connectors::prepare_sink(statement, columns, preparation);
    };
    if (execution.is_replay) {
        prepare({});
    } else {
        BlockingExecutor blocking(coordinator.runtime, coordinator.executor(), statement.name.name);
        co_await blocking.run(prepare);
    }
    prepared->secrets.merge(*used);

    // Others have had their turns meanwhile.
    if (!should_create(execution, statement, catalog::Kind::Sink)) co_return;
    const sql::PlannedQuery query = plan_sink(execution, statement);
    if (query.columns != columns) throw serialization_failure();
    create_or_replace(execution, full_name(statement.name),
                      [&] { create_sink(execution, statement, query, std::move(*prepared)); });
}

}  // namespace tideline::adapter
