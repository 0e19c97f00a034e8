// The relations of schema `tideline`.

#include "adapter/introspection/pg/cells.h"
#include "expr/reference.h"
#include "expr/registry.h"
#include "plan/distribution.h"
#include "plan/explain.h"
#include "sql/parser/spans.h"

namespace tideline::adapter {
namespace {

template <class AddRows>
std::vector<Row> for_users_objects(const catalog::Catalog& catalog, AddRows add_rows) {
    std::vector<Row> rows;
    for (const catalog::Object* object : catalog.objects()) {
        if (!object->is_builtin()) add_rows(*object, rows);
    }
    return rows;
}

std::vector<Row> object_rows(const Coordinator& coordinator, const catalog::Catalog& catalog) {
    return for_users_objects(catalog, [&](const catalog::Object& object, std::vector<Row>& rows) {
        const auto [status, error] = status_of(coordinator, object);
        rows.push_back({Value(object.name.name), Value(std::string(to_string(object.kind()))),
                        text_or_null(object.timeline), Value(std::string(to_string(object.volatility.level))),
                        Value(object.volatility.reason), text_or_null(object.cluster), text_or_null(status),
                        text_or_null(error), Value(object.definition), Value(object.name.schema)});
    });
}

std::vector<Row> frontier_rows(const Coordinator& coordinator, const catalog::Catalog& /*catalog*/) {
    return for_users_objects(coordinator.catalog(), [&](const catalog::Object& object,
                                                        std::vector<Row>& rows) {
        const api::Object described = describe_object(coordinator, object);
        const std::optional<api::Frontiers>& frontiers = described.frontiers;
        const std::optional<api::EventTime>& events = described.event_time;
        if (!frontiers) return;
        rows.push_back({Value(object.name.name), time_value(frontiers->since), time_value(frontiers->upper),
                        time_value(frontiers->lag), text_or_null(frontiers->waiting_on),
                        frontiers->holds.empty() ? Value() : Value(frontiers->holds.front().holder),
                        Value(object.name.schema), text_or_null(events ? events->watermark : ""),
                        events && events->late != 0 ? Value(static_cast<Word>(events->late_rows)) : Value(),
                        text_or_null(events ? events->held_by : "")});
    });
}

std::vector<Row> dependency_rows(const Coordinator& /*coordinator*/, const catalog::Catalog& catalog) {
    return for_users_objects(catalog, [&](const catalog::Object& object, std::vector<Row>& rows) {
        for (const ObjectId dependency : object.dependencies) {
            rows.push_back({Value(object.name.to_string()), Value(catalog.get(dependency).name.to_string())});
        }
    });
}

Value count_value(std::size_t count) {
    return Value(static_cast<Word>(count));
}

std::vector<Row> timeline_rows(const Coordinator& coordinator, const catalog::Catalog& catalog) {
    std::vector<Row> rows;
    for (const auto* timeline : catalog.all<catalog::Timeline>()) {
        const api::Timeline described = describe_timeline(coordinator, catalog, timeline->name);
        const auto members = std::ranges::count(catalog.members_of<catalog::Timeline>(timeline->name), false,
                                                &catalog::Object::is_builtin);
        rows.push_back({Value(timeline->name), Value(Word{described.unix_milliseconds}),
                        time_value(described.now), count_value(members)});
    }
    return rows;
}

std::vector<Row> clock_rows(const Coordinator& coordinator, const catalog::Catalog& /*catalog*/) {
    const storage::ClockState state = coordinator.clock().state();
    return {{Value(system_setting(coordinator, "clock").value_or("")), Value(std::bit_cast<Word>(state.rate)),
             time_value(coordinator.clock().now()), Value(state.offset)}};
}

std::vector<Row> replica_rows(const Coordinator& coordinator, const catalog::Catalog& /*catalog*/) {
    std::vector<Row> rows;
    for (const auto* replica : coordinator.catalog().all<catalog::Replica>()) {
        const compute::Replica& running = *coordinator.replicas().find(*replica);
        rows.push_back({Value(replica->cluster), Value(replica->name), Value(replica->sizing.size_name()),
                        count_value(running.spec().workers), Value(replica_status(coordinator, *replica)),
                        count_value(running.memory()), count_value(running.spec().memory_limit)});
    }
    return rows;
}

/// The SQL that an operator stands for, the object whose definition has it, and how many bytes come before it
/// there.
Row clause_cells(const Coordinator& coordinator, ObjectId dataflow, const SqlSpanPtr& span) {
    if (!span) return Row(3);
    return {text_or_null(std::string(sql::text_of(span))),
            Value(name_of(coordinator, span->view != ObjectId{} ? span->view : dataflow)),
            count_value(sql::locate(*span).offset)};
}

void add_operator_rows(const Coordinator& coordinator, ObjectId dataflow, const compute::Run& run,
                       const Row& place, std::vector<Row>& rows) {
    const std::vector<std::string> texts =
        plan::describe_nodes(*run.probe.plan, [&](ObjectId id) { return name_of(coordinator, id); });
    const std::vector<plan::NodeId> numbers = plan::original_numbers(*run.probe.plan);
    std::vector<Row> clauses;
    for (const plan::Node& node : run.probe.plan->nodes)
        clauses.push_back(clause_cells(coordinator, dataflow, node.span));
    for (std::size_t i = 0; i < run.probe.gauges->size(); ++i) {
        const compute::OperatorGauge& gauge = (*run.probe.gauges)[i];
        const std::size_t at = i % texts.size();
        const plan::Node& node = run.probe.plan->nodes[at];
        std::vector<plan::NodeId> inputs = node.inputs;
        for (plan::NodeId& input : inputs) input = numbers[input];
        Row& row = rows.emplace_back(
            Row{Value(name_of(coordinator, dataflow)), place[0], place[1], count_value(i / texts.size()),
                count_value(numbers[at]), Value(texts[at]), count_value(gauge.rows), count_value(gauge.bytes),
                Value(Word{gauge.is_busy}), count_value(gauge.busy_nanoseconds / 1000),
                Value(fmt::to_string(fmt::join(inputs, ","))),
                Value(fmt::to_string(fmt::join(public_ids(plan::Plan{{node}}.indexes()), ","))),
                count_value(static_cast<std::size_t>(dataflow))});
        row.insert(row.end(), clauses[at].begin(), clauses[at].end());
    }
}

std::vector<Row> operator_rows(const Coordinator& coordinator, const catalog::Catalog& /*catalog*/) {
    std::vector<Row> rows;
    for (const auto* replica : coordinator.catalog().all<catalog::Replica>()) {
        // Watching its own operators would keep a query changing for ever.
        if (replica->cluster == catalog::kIntrospectionCluster) continue;
        for (const auto& [id, flow] : coordinator.controller().flows()) {
            const auto run = flow.runs.find(coordinator.replicas().find(*replica)->spec().id);
            if (run != flow.runs.end() && run->second.has_started() && !run->second.failure)
                add_operator_rows(coordinator, id, run->second,
                                  {Value(replica->cluster), Value(replica->name)}, rows);
        }
    }
    return rows;
}

std::vector<Row> subscription_rows(const Coordinator& coordinator, const catalog::Catalog& /*catalog*/) {
    std::vector<Row> rows;
    for (const auto& [id, reader] : coordinator.readers()) {
        if (!reader.subscription || !reader.subscription->describe) continue;
        const api::Object described = reader.subscription->describe();
        const api::Frontiers frontiers = described.frontiers.value_or(api::Frontiers());
        rows.push_back({count_value(described.id), Value(described.name), text_or_null(described.timeline),
                        Value(described.cluster), time_value(frontiers.since), time_value(frontiers.upper),
                        time_value(frontiers.lag), text_or_null(frontiers.waiting_on),
                        Value(described.definition)});
    }
    return rows;
}

std::vector<Row> check_rows(const Coordinator& coordinator, const catalog::Catalog& catalog) {
    return for_users_objects(catalog, [&](const catalog::Object& object, std::vector<Row>& rows) {
        constexpr std::array kStatuses{"holds", "failing", "failed"};
        const CheckMonitor* monitor = coordinator.check(object.id);
        if (monitor == nullptr) return;
        const api::CheckRecord& record = monitor->record();
        rows.push_back({Value(object.name.name),
                        Value(std::string(kStatuses.at(static_cast<std::size_t>(record.status)))),
                        record.first_failed_at ? time_value(*record.first_failed_at) : Value(),
                        count_value(record.failures), Value(object.name.schema)});
    });
}

std::vector<Row> cleanup_rows(const Coordinator& coordinator, const catalog::Catalog& /*catalog*/) {
    std::vector<Row> rows;
    for (const auto& [name, failure] : coordinator.cleanups().pending())
        rows.push_back({Value(name), text_or_null(failure ? explain_in_line(*failure) : "")});
    return rows;
}

std::vector<Row> function_rows(const Coordinator& /*coordinator*/, const catalog::Catalog& /*catalog*/) {
    std::vector<Row> rows;
    for (const expr::Registry::Chapter& chapter : expr::Registry::instance().chapters()) {
        for (const expr::Function* function : chapter.functions) {
            if (!expr::is_operator(function->name))
                rows.push_back(
                    {Value(function->name), Value(expr::describe(*function)), Value(function->summary)});
        }
    }
    return rows;
}

std::vector<BuiltinRelation> tideline_relations(const QueryLog& queries) {
    constexpr TypeId kText = TypeId::Text;
    constexpr TypeId kTime = TypeId::BigInt;
    constexpr TypeId kCount = TypeId::BigInt;
    return {
        {{"tideline", "objects"},
         {{"name", kText},
          {"kind", kText},
          {"timeline", kText},
          {"volatility", kText},
          {"volatility_reason", kText},
          {"cluster", kText},
          {"status", kText},
          {"error", kText},
          {"definition", kText},
          {"schema", kText}},
         object_rows},
        {{"tideline", "frontiers"},
         {{"name", kText},
          {"read_frontier", kTime},
          {"write_frontier", kTime},
          {"lag", kTime},
          {"waiting_on", kText},
          {"held_by", kText},
          {"schema", kText},
          {"watermark", kText},
          {"late_rows", kCount},
          {"watermark_held_by", kText}},
         frontier_rows},
        {{"tideline", "dependencies"}, {{"name", kText}, {"depends_on", kText}}, dependency_rows},
        {{"tideline", "timelines"},
         {{"name", kText},
          {"unix_milliseconds", TypeId::Boolean},
          {"write_frontier", kTime},
          {"objects", kCount}},
         timeline_rows},
        {{"tideline", "clock"},
         {{"mode", kText}, {"rate", TypeId::Double}, {"now", kTime}, {"offset_ms", kTime}},
         clock_rows},
        {{"tideline", "replicas"},
         {{"cluster", kText},
          {"name", kText},
          {"size", kText},
          {"workers", kCount},
          {"status", kText},
          {"memory_bytes", kCount},
          {"memory_limit", kCount}},
         replica_rows},
        {{"tideline", "operators"},
         {{"name", kText},
          {"cluster", kText},
          {"replica", kText},
          {"worker", kCount},
          {"node", kCount},
          {"operator", kText},
          {"rows", kCount},
          {"memory_bytes", kCount},
          {"busy", TypeId::Boolean},
          {"busy_microseconds", kCount},
          {"input_nodes", kText},
          {"input_indexes", kText},
          {"id", kCount},
          {"sql", kText},
          {"sql_in", kText},
          {"sql_offset", kCount}},
         operator_rows},
        {{"tideline", "subscriptions"},
         {{"id", kCount},
          {"name", kText},
          {"timeline", kText},
          {"cluster", kText},
          {"as_of", kTime},
          {"write_frontier", kTime},
          {"lag", kTime},
          {"waiting_on", kText},
          {"definition", kText}},
         subscription_rows},
        {{"tideline", "queries"},
         {{"query", kText},
          {"timeline", kText},
          {"as_of", kTime},
          {"running", TypeId::Boolean},
          {"waiting_on", kText},
          {"cluster", kText},
          {"microseconds", kCount}},
         [&queries](const Coordinator& coordinator, const catalog::Catalog&) {
             return queries.rows(coordinator);
         }},
        {{"tideline", "functions"},
         {{"name", kText}, {"signature", kText}, {"summary", kText}},
         function_rows},
        {{"tideline", "cleanups"}, {{"name", kText}, {"error", kText}}, cleanup_rows},
        {{"tideline", "checks"},
         {{"name", kText},
          {"status", kText},
          {"first_failed_at", kTime},
          {"failures", kCount},
          {"schema", kText}},
         check_rows},
    };
}

}  // namespace

std::vector<BuiltinRelation> builtin_relations(const QueryLog& queries) {
    std::vector<BuiltinRelation> relations = tideline_relations(queries);
    for (const auto list :
         {pg_object_relations, pg_declaration_relations, pg_fixed_relations, information_schema_relations})
        std::ranges::move(list(), std::back_inserter(relations));
    return relations;
}

}  // namespace tideline::adapter
