// EXPLAIN and EXPLAIN TIMESTAMP.

#include "plan/explain.h"

#include "adapter/ddl/names.h"
#include "adapter/introspection/introspection.h"
#include "adapter/session/query/reading.h"
#include "catalog/inheritance.h"

namespace tideline::adapter {
namespace {

std::string frontier_text(Time frontier) {
    return frontier == kEndOfTime ? "ended" : std::to_string(frontier);
}

std::vector<std::string> explain_timestamp(Execution& execution, const sql::PlannedQuery& query,
                                           std::optional<Time> as_of) {
    Coordinator& coordinator = execution.coordinator;
    const std::string timeline = catalog::timeline_of(execution.catalog(), query.dependencies);
    if (!as_of) as_of = execution.transaction().read_time();
    check_readable(execution, *query.plan, kEndOfTime);
    const Time time = as_of ? *as_of : choose_time(execution, *query.plan, timeline, query.dependencies);
    check_readable(execution, *query.plan, time);

    std::vector<std::string> lines{fmt::format("Time: {}", time),
                                   "Timeline: " + (timeline.empty() ? "none" : timeline), ""};
    std::vector<std::string> behind;
    for (const ObjectId input : query.plan->inputs()) {
        if (coordinator.trace(input) == nullptr) continue;
        const Trace& trace = *coordinator.trace(input);
        const std::string name = name_of(coordinator, input);
        lines.push_back(fmt::format("{}: read frontier {}, write frontier {}", name, trace.since(),
                                    frontier_text(coordinator.write_frontier(input))));
        if (trace.upper() <= time) behind.push_back(name);
    }
    const std::string cluster = execution.session.settings().cluster();
    if (execution.catalog().find<catalog::Cluster>(cluster) != nullptr &&
        execution.catalog().replicas_of(cluster).empty() && timeline != catalog::kIntrospectionTimeline &&
        !timeline.empty())
        behind.push_back("a replica of cluster " + cluster);
    lines[2] =
        behind.empty() ? "Would wait: no" : fmt::format("Would wait: yes, for {}", fmt::join(behind, ", "));
    return lines;
}

}  // namespace

void explain(Execution& execution, const ast::Explain& statement) {
    const catalog::Catalog& catalog = execution.catalog();
    const Schema columns{{statement.timestamp ? "Timestamp" : "QUERY PLAN", TypeId::Text}};
    execution.tag = "EXPLAIN";
    sql::Environment plain = execution.environment();
    if (execution.only_describes()) {
        const auto& query = statement.select.query;
        execution.announce(Started{columns},
                           query ? sql::describe_query(*query, plain, {statement.select.as_of}).parameters
                                 : std::vector<Type>{});
        return;
    }
    std::optional<Time> as_of;
    if (statement.select.as_of) as_of = sql::evaluate_time(*statement.select.as_of, "AS OF", plain);
    sql::Environment environment =
        as_of || statement.maintained
            ? indexed_environment(execution, execution.session.settings().cluster(), as_of)
            : transaction_environment(execution);
    environment.maintained = statement.maintained;

    const catalog::Object* object = statement.object ? &resolve_object(catalog, *statement.object) : nullptr;
    sql::PlannedQuery query;
    if (object != nullptr) object->check_usable();
    if (object != nullptr && object->is<catalog::Maintained>()) {
        query.plan = object->as<catalog::Maintained>()->plan;
        query.dependencies = object->dependencies;
    } else if (object == nullptr || object->is<catalog::View>()) {
        if (object != nullptr) environment.bindings = object->bindings;
        query = sql::plan_query(
            object != nullptr ? *object->as<catalog::View>()->query : *statement.select.query, environment);
    } else {
        throw Error(sqlstate::kWrongObjectType, "{} \"{}\" has no plan", to_string(object->kind()),
                    object->name.name)
            .at(statement.object->position);
    }

    const auto namer = [&](ObjectId id) {
        return catalog.find(id) != nullptr ? catalog.get(id).name.to_string()
                                           : name_of(execution.coordinator, id);
    };
    std::vector<Row> rows;
    for (const std::string& line : statement.timestamp ? explain_timestamp(execution, query, as_of)
                                                       : plan::explain(*query.plan, namer)) {
        rows.push_back({Value(line)});
    }
    execution.send_rows(columns, rows);
}

}  // namespace tideline::adapter
