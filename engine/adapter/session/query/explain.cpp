// EXPLAIN, EXPLAIN ANALYZE and EXPLAIN TIMESTAMP.

#include "plan/explain.h"

#include "adapter/ddl/names.h"
#include "adapter/introspection/introspection.h"
#include "adapter/session/query/analysis.h"
#include "adapter/session/query/reading.h"
#include "catalog/inheritance.h"
#include "sql/parser/parser.h"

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

std::function<std::string(ObjectId)> namer_for(const Execution& execution) {
    return [&execution](ObjectId id) {
        const catalog::Object* object = execution.catalog().find(id);
        return object != nullptr ? object->name.to_string() : name_of(execution.coordinator, id);
    };
}

/// What is maintained is shown as it has run so far. A query is run, and its rows are thrown away.
Async analyse(Execution& execution, const ast::Explain& statement, std::vector<std::string>& lines) {
    const auto describe = [&](const compute::Flow& flow) {
        lines = plan::explain(*flow.request.spec.plan, namer_for(execution), analyse_operators(flow));
    };
    ast::SelectStatement select = statement.select;
    if (statement.object) {
        const catalog::Object& object = resolve_object(execution.catalog(), *statement.object);
        object.check_usable();
        const auto& flows = execution.coordinator.controller().flows();
        if (flows.contains(object.id)) {
            describe(flows.at(object.id));
            co_return;
        }
        if (!object.is<catalog::View>())
            throw Error(sqlstate::kWrongObjectType, "{} has no plan that is running", object.title())
                .at(statement.object->position);
        select = *sql::parse_statement("TABLE " + object.name.to_qualified_sql())->as<ast::SelectStatement>();
    }
    sql::PlannedQuery query;
    Peek peek;
    peek.on_answer = describe;
    co_await prepare_peek(execution, select, query, peek);
    co_await run_peek(execution, peek);
}

void send_lines(const Execution& execution, const Schema& columns, const std::vector<std::string>& lines) {
    std::vector<Row> rows;
    rows.reserve(lines.size());
    for (const std::string& line : lines) rows.push_back({Value(line)});
    execution.send_rows(columns, rows);
}

}  // namespace

Async explain(Execution& execution, const ast::Explain& statement) {
    const catalog::Catalog& catalog = execution.catalog();
    const Schema columns{{statement.timestamp ? "Timestamp" : "QUERY PLAN", TypeId::Text}};
    execution.tag = "EXPLAIN";
    sql::Environment plain = execution.environment();
    if (execution.only_describes()) {
        const auto& query = statement.select.query;
        execution.announce(Started{columns},
                           query ? sql::describe_query(*query, plain, {statement.select.as_of}).parameters
                                 : std::vector<Type>{});
        co_return;
    }
    if (statement.analyzes) {
        std::vector<std::string> lines;
        co_await analyse(execution, statement, lines);
        send_lines(execution, columns, lines);
        co_return;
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

    send_lines(execution, columns,
               statement.timestamp ? explain_timestamp(execution, query, as_of)
                                   : plan::explain(*query.plan, namer_for(execution)));
}

}  // namespace tideline::adapter
