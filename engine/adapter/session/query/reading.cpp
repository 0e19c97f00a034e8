#include "adapter/session/query/reading.h"

#include "adapter/coordinator/causes.h"
#include "adapter/coordinator/sources/ingestion.h"
#include "adapter/ddl/names.h"
#include "adapter/session/query/small_read.h"
#include "catalog/inheritance.h"

namespace tideline::adapter {
namespace {

using Objects = std::vector<const catalog::Object*>;

/// The tables and sources under a query.
Objects roots_of(const catalog::Catalog& catalog, std::span<const ObjectId> dependencies) {
    Objects roots = catalog.upstream_of(dependencies);
    std::erase_if(roots, [](const catalog::Object* object) {
        return !object->is_stored() || object->is<catalog::View>();
    });
    return roots;
}

/// The rest have no frontiers yet, since only the transaction itself has them.
std::vector<ObjectId> committed_inputs(const Coordinator& coordinator, const plan::Plan& plan) {
    std::vector<ObjectId> inputs = plan.inputs();
    std::erase_if(inputs, [&](ObjectId id) { return coordinator.trace(id) == nullptr; });
    return inputs;
}

Time just_before(Time upper) {
    return upper == kEndOfTime ? upper : std::max<Time>(upper, 1) - 1;
}

/// The latest time that is complete in all of them. If all have ended, it is that of their last update.
Time latest_in_sources(const Execution& execution, std::span<const ObjectId> dependencies) {
    const Coordinator& coordinator = execution.coordinator;
    Time upper = kEndOfTime;
    Time last_update = 0;
    for (const catalog::Object* root : roots_of(execution.catalog(), dependencies)) {
        const Preview* preview = execution.transaction().preview_of(*root);
        upper = std::min(upper, preview != nullptr ? preview->upper() : coordinator.write_frontier(root->id));
        last_update =
            std::max(last_update, preview != nullptr ? preview->last_update()
                                                     : coordinator.trace(root->id)->last_complete());
    }
    return upper != kEndOfTime ? just_before(upper) : last_update;
}

/// Throws for a source that is short of `time`, and will stay so until the user acts.
void check_can_reach(const Coordinator& coordinator, const catalog::Object& root, Time time) {
    const ObjectId id = root.owner.value_or(root.id);
    const Ingestion* source = coordinator.source(id);
    if (source == nullptr || coordinator.trace(root.id) == nullptr ||
        coordinator.trace(root.id)->upper() > time)
        return;
    const bool has_loaded = source->bookmark().position.has_value();
    if (source->memory_shortage() && !has_loaded) throw Error(*source->memory_shortage());
    if (!source->is_held() || (has_loaded && !source->carries_times())) return;
    throw Error(sqlstate::kObjectNotInPrerequisiteState, "source {} is held, and has not read this far",
                name_of(coordinator, id))
        .with_hint("Start it with CALL tideline.trust().");
}

/// Whether each source that the transaction has created has been read as far as `time`.
bool have_previews(const Execution& execution, std::span<const ObjectId> dependencies, Time time) {
    if (!execution.transaction().has_definitions()) return true;
    bool are_ready = true;
    for (const catalog::Object* root : roots_of(execution.catalog(), dependencies)) {
        if (Preview* preview = execution.transaction().preview_of(*root)) are_ready &= preview->reaches(time);
    }
    return are_ready;
}

/// A source that carries its own times has none to choose from until its first batch.
bool have_first_batches(const Execution& execution, std::span<const ObjectId> dependencies) {
    bool are_ready = have_previews(execution, dependencies, 0);
    for (const catalog::Object* root : roots_of(execution.catalog(), dependencies)) {
        check_can_reach(execution.coordinator, *root, 0);
        const Trace* trace = execution.coordinator.trace(root->id);
        are_ready &= trace == nullptr || trace->upper() > 0;
    }
    return are_ready;
}

void check_not_compacted(const Coordinator& coordinator, const plan::Plan& plan, Time time) {
    for (const ObjectId input : committed_inputs(coordinator, plan)) {
        const Time since = coordinator.trace(input)->since();
        if (time >= since) continue;
        throw Error(sqlstate::kObjectNotInPrerequisiteState,
                    "cannot read {} as of {}: its read frontier is {}", name_of(coordinator, input), time,
                    since)
            .with_detail("Earlier history has been compacted, or is from before the object was created.")
            .with_hint("To keep more history, create it WITH (RETAIN HISTORY FOR '1 hour').");
    }
}

/// Calls `check` with each slot of a committed table that the plan reads.
template <class Check>
void for_each_slot(const Coordinator& coordinator, const plan::Plan& plan, const Check& check) {
    for (const plan::Node& node : plan.nodes) {
        const auto* scan = std::get_if<plan::Scan>(&node.op);
        const TableState* table = scan != nullptr ? coordinator.table(scan->object) : nullptr;
        if (table == nullptr) continue;
        for (const std::uint32_t slot : scan->columns) check(scan->object, *table, slot);
    }
}

/// A transaction must not find a table empty, or a column NULL, because that was made after its time.
void check_not_altered_since(const Coordinator& coordinator, const plan::Plan& plan, Time time) {
    for (const ObjectId id : plan.collections()) {
        if (coordinator.table(id) == nullptr || coordinator.trace(id)->since() <= time) continue;
        throw serialization_failure().with_detail(fmt::format(
            "Table {} was created after this transaction began to read.", name_of(coordinator, id)));
    }
    for_each_slot(coordinator, plan, [&](ObjectId id, const TableState& table, std::uint32_t slot) {
        if (!table.added_at.contains(slot) || table.added_at.at(slot) <= time) return;
        throw serialization_failure().with_detail(fmt::format(
            "Table {} was altered after this transaction began to read.", name_of(coordinator, id)));
    });
}

/// Whether the cluster has replicas only in the transaction's own catalog.
bool is_yet_to_start(const Execution& execution, const std::string& cluster) {
    if (!execution.transaction().has_definitions()) return false;
    const std::vector<const catalog::Replica*> replicas = execution.catalog().replicas_of(cluster);
    const auto is_running = [&](const catalog::Replica* replica) {
        return execution.coordinator.replicas().find(*replica) != nullptr;
    };
    return !replicas.empty() && std::ranges::none_of(replicas, is_running);
}

}  // namespace

sql::Environment indexed_environment(const Execution& execution, const std::string& cluster,
                                     std::optional<Time> time) {
    const Coordinator& coordinator = execution.coordinator;
    sql::Environment environment = execution.environment();
    environment.can_use_index = [&execution, &coordinator, cluster, time](const catalog::Object& index) {
        const bool is_here = index.timeline == catalog::kIntrospectionTimeline ||
                             (index.cluster == cluster && !is_yet_to_start(execution, cluster));
        const Trace* trace = coordinator.trace(index.id);
        return is_here && trace != nullptr && !coordinator.controller().flows().at(index.id).failure &&
               (!time || trace->since() <= *time);
    };
    environment.must_expand = [&execution, &coordinator](const catalog::Object& view) {
        return coordinator.trace(view.id) == nullptr ||
               execution.session.settings().get("enable_materialized_views") == "off";
    };
    return environment;
}

sql::Environment transaction_environment(const Execution& execution) {
    const Coordinator& coordinator = execution.coordinator;
    Transaction& transaction = execution.transaction();
    sql::Environment environment =
        indexed_environment(execution, execution.session.settings().cluster(), transaction.read_time());
    // What is stored or indexed lacks the transaction's own writes, and any that a full disk keeps from a
    // view.
    const auto is_behind = [&transaction,
                            &frontiers = coordinator.workspace().frontiers()](const catalog::Object& object) {
        const auto is_stalled = [&](const catalog::Object* input) {
            return frontiers.obstacle_to(input->id) != nullptr;
        };
        return transaction.affects(object) ||
               (frontiers.any_stalled() &&
                std::ranges::any_of(transaction.catalog().upstream_of({&object.id, 1}), is_stalled));
    };
    environment.can_use_index = [is_behind,
                                 is_readable = environment.can_use_index](const catalog::Object& index) {
        return is_readable(index) && !is_behind(index);
    };
    environment.must_expand = [is_behind, &transaction, &coordinator,
                               is_unread = environment.must_expand](const catalog::Object& view) {
        return is_unread(view) || is_behind(view) ||
               coordinator.trace(view.id)->since() > transaction.read_time().value_or(kEndOfTime);
    };
    return environment;
}

Time choose_time(const Execution& execution, const plan::Plan& plan, const std::string& timeline,
                 std::span<const ObjectId> dependencies) {
    Coordinator& coordinator = execution.coordinator;
    const bool introspects = timeline == catalog::kIntrospectionTimeline;
    if (introspects) coordinator.refresh_builtins(execution.catalog(), dependencies);
    Time time = coordinator.time().seal_present(timeline);
    if (!catalog::is_present_tense(timeline)) time = latest_in_sources(execution, dependencies);
    const std::vector<ObjectId> inputs = committed_inputs(coordinator, plan);
    if (!introspects && !execution.session.settings().is_strict()) {
        for (const ObjectId input : inputs)
            time = std::min(time, just_before(coordinator.write_frontier(input)));
    }
    for (const ObjectId input : inputs) time = std::max(time, coordinator.trace(input)->since());
    for_each_slot(coordinator, plan, [&](ObjectId, const TableState& table, std::uint32_t slot) {
        if (table.added_at.contains(slot)) time = std::max(time, table.added_at.at(slot));
    });
    return time;
}

bool awaits_files(const Execution& execution, const std::string& timeline) {
    return execution.coordinator.is_resuming_files(timeline) && execution.session.settings().is_strict();
}

ReadTime transaction_time(const Execution& execution, const plan::Plan& plan,
                          std::span<const ObjectId> dependencies) {
    const Coordinator& coordinator = execution.coordinator;
    const catalog::Catalog& catalog = execution.catalog();
    const std::string timeline = catalog::timeline_of(catalog, dependencies);
    // Client libraries look types up in the catalog in the middle of their users' transactions.
    const auto is_metadata = [&](ObjectId id) {
        return catalog.get(id).is_builtin() && catalog.get(id).name.schema != "tideline";
    };
    Transaction& transaction = execution.transaction();
    if (timeline.empty() && transaction.read_time()) return {*transaction.read_time()};
    if (timeline.empty() || std::ranges::all_of(dependencies, is_metadata))
        return {choose_time(execution, plan, timeline, dependencies)};

    transaction.use_timeline(timeline);
    const std::vector<ObjectId> named(dependencies.begin(), dependencies.end());
    if (!transaction.read_time()) {
        const auto are_ready = [&execution, timeline, named] {
            return (catalog::is_present_tense(timeline) || have_first_batches(execution, named)) &&
                   !awaits_files(execution, timeline);
        };
        if (!are_ready()) return {0, are_ready};
        transaction.read_at(timeline, choose_time(execution, plan, timeline, dependencies));
    }
    const Time time = *transaction.read_time();
    check_not_altered_since(coordinator, plan, time);
    check_not_compacted(coordinator, plan, time);
    for (const catalog::Object* input : catalog.upstream_of(dependencies)) {
        if (input->kind() == catalog::Kind::Source) check_can_reach(coordinator, *input, time);
        if (execution.session.in_block()) transaction.use_definition(*input);
    }

    const auto is_complete = [&execution, &coordinator, named, time,
                              is_system = timeline == catalog::kSystemTimeline] {
        // The tables' keys do not yet show a write that is being saved for this very time.
        const bool is_open = is_system && coordinator.time().oracle().upper() <= time;
        if (const Error* breakdown = coordinator.workspace().breakdown(); breakdown != nullptr && is_open)
            throw Error(*breakdown);
        return have_previews(execution, named, time) && !is_open;
    };
    return is_complete() ? ReadTime{time} : ReadTime{time, is_complete};
}

void check_readable(const Execution& execution, const plan::Plan& plan, Time time) {
    const Coordinator& coordinator = execution.coordinator;
    for (const ObjectId input : plan.collections()) {
        const catalog::Object& own = execution.catalog().get(input);
        const catalog::Object* committed = coordinator.catalog().find(input);
        if (committed != nullptr &&
            (!own.is<catalog::Table>() ||
             own.as<catalog::Table>()->layout == committed->as<catalog::Table>()->layout))
            continue;
        throw Error(sqlstate::kActiveTransaction, "{} {} has no history until this transaction commits",
                    to_string(own.kind()), own.name.to_string())
            .with_hint("Commit before you subscribe to it, or read it AS OF a time.");
    }
    check_not_compacted(coordinator, plan, time);
    for_each_slot(coordinator, plan, [&](ObjectId id, const TableState& table, std::uint32_t slot) {
        const auto retyped = table.marks.retyped_at.find(slot);
        if (retyped == table.marks.retyped_at.end() || retyped->second <= time) return;
        throw Error(sqlstate::kObjectNotInPrerequisiteState,
                    "cannot read {} as of {}: a column's type was changed at {}", name_of(coordinator, id),
                    time, retyped->second)
            .with_hint("Its other columns can be read at earlier times.");
    });
}

Blocks rows_as_of(const Execution& execution, const catalog::Object& relation, Time time) {
    Coordinator& coordinator = execution.coordinator;
    const auto* table = relation.as<catalog::Table>();
    check_readable(
        execution,
        {{{plan::Scan{relation.id, false, table != nullptr ? table->layout.slot_of : plan::Columns()}}}},
        time);
    if (catalog::is_present_tense(relation.timeline)) coordinator.time().seal_present(relation.timeline);
    const storage::Collection& stored = *coordinator.collection(relation.id);
    if (time >= stored.upper())
        throw Error(sqlstate::kObjectNotInPrerequisiteState,
                    "cannot compare {} with time {}: its write frontier is {}", relation.name.to_string(),
                    time, stored.upper());
    Blocks rows = stored.snapshot(time).blocks;
    for (BlockPtr& block : rows) block = table != nullptr ? table->layout.to_columns(block) : block;
    return rows;
}

ObjectId cluster_for(const Execution& execution, const std::string& timeline, const plan::Plan& plan) {
    const catalog::Catalog& catalog = execution.catalog();
    const std::string name = execution.session.settings().cluster();
    const bool has_replicas = !catalog.replicas_of(name).empty();
    // Clients check their connection with SELECT 1.
    if (timeline == catalog::kIntrospectionTimeline || is_yet_to_start(execution, name) ||
        (!has_replicas && plan.inputs().empty()))
        return catalog.find<catalog::Cluster>(catalog::kIntrospectionCluster)->id;
    const ObjectId id = resolve_cluster(catalog, name).id;
    if (!has_replicas)
        execution.notify(fmt::format("cluster \"{}\" has no replica, so this waits until it gets one", name));
    return id;
}

Started started_for(const catalog::Catalog& catalog, const sql::Description& query) {
    return {.columns = query.columns,
            .timeline = catalog::timeline_of(catalog, query.dependencies),
            .volatility = catalog::inherited_volatility(catalog, "", query.dependencies).level,
            .dependencies = query.dependencies,
            .key = query.key};
}

void advise_if_long_past(const Execution& execution, ObjectId dataflow, const std::string& timeline) {
    const auto& flows = execution.coordinator.controller().flows();
    const auto is_stale = [&](ObjectId id) {
        return flows.contains(id) && is_long_past(flows.at(id), timeline);
    };
    if (!flows.contains(dataflow) ||
        (!is_stale(dataflow) &&
         std::ranges::none_of(flows.at(dataflow).request.spec.plan->inputs(), is_stale)))
        return;
    execution.notify(std::string(kLongPastAdvice));
}

Async run_peek(Execution& execution, Peek& peek) {
    Coordinator& coordinator = execution.coordinator;
    const std::string timeline = catalog::timeline_of(execution.catalog(), peek.dependencies);
    const ObjectId cluster = cluster_for(execution, timeline, *peek.plan);
    if (std::optional<Delta> answer = !peek.on_answer && coordinator.controller().has_replica(cluster)
                                          ? answer_if_small(coordinator, peek)
                                          : std::nullopt) {
        const QueryLog::Entry listed = execution.list_read(peek.dependencies, peek.time, {}, peek.start);
        if (!answer->errors.empty()) throw Error(answer->errors.first());
        peek.rows = std::move(answer->blocks);
        co_return;
    }

    Signal answered(coordinator.executor());
    std::optional<Error> failure;
    compute::DataflowRequest request;
    request.spec = {.plan = peek.plan, .as_of = peek.time, .until = peek.time + 1, .order = peek.order};
    request.cluster = cluster;
    request.description = "a query";
    request.snapshots = std::move(peek.snapshots);
    request.on_output = [&, done = answered.trigger()](Batch batch) {
        for (Delta& delta : batch.deltas) {
            if (!delta.errors.empty() && !failure) failure = delta.errors.first();
            peek.rows = std::move(delta.blocks);
        }
        done();
    };
    const auto interrupt = [&, done = answered.trigger()](const Error& error) {
        failure = error;
        done();
    };
    const ReaderHandle reader(coordinator, std::move(request), timeline, {peek.dependencies, interrupt});
    const QueryLog::Entry listed = execution.list_read(peek.dependencies, peek.time, reader.id(), peek.start);
    co_await answered;
    if (failure) throw Error(*failure);
    if (peek.on_answer) peek.on_answer(coordinator.controller().flows().at(reader.id()));
    advise_if_long_past(execution, reader.id(), timeline);
}

Async prepare_peek(Execution& execution, const ast::SelectStatement& select, sql::PlannedQuery& query,
                   Peek& peek) {
    Coordinator& coordinator = execution.coordinator;
    if (select.as_of) {
        // What a string of statements has defined gets its history now.
        if (!execution.session.in_block() && execution.transaction().has_definitions())
            co_await execution.session.commit();
        sql::Environment plain = execution.environment();
        peek.time = sql::evaluate_time(*select.as_of, "AS OF", plain);
        sql::Environment environment =
            indexed_environment(execution, execution.session.settings().cluster(), peek.time);
        query = sql::plan_query(*select.query, environment);
        check_readable(execution, *query.plan, peek.time);
    } else {
        while (true) {
            sql::Environment environment = transaction_environment(execution);
            environment.notes_row_ages = true;
            query = execution.session.plans().plan_query(select.query, execution, environment);
            const ReadTime chosen = transaction_time(execution, *query.plan, query.dependencies);
            peek.time = chosen.time;
            if (!chosen.readiness) break;
            const QueryLog::Entry listed = execution.list_read(query.dependencies);
            co_await coordinator.wait_until(chosen.readiness);
        }
        peek.snapshots = execution.transaction().read(query, false);
    }
    peek.plan = query.plan;
    peek.dependencies = query.dependencies;
    peek.order = query.order;
}

Async run_select(Execution& execution, const ast::SelectStatement& select) {
    if (execution.only_describes()) {
        sql::Environment environment = execution.environment();
        const sql::Description query = sql::describe_query(*select.query, environment, {select.as_of});
        execution.announce(started_for(execution.catalog(), query), query.parameters);
        co_return;
    }
    Peek peek;
    sql::PlannedQuery query;
    co_await prepare_peek(execution, select, query, peek);
    Started started = started_for(execution.catalog(), query);
    started.as_of = peek.time;
    co_await run_peek(execution, peek);

    execution.announce(std::move(started));
    Diff count = 0;
    for (BlockPtr& block : peek.rows) {
        for (const Diff copies : block->diffs()) count += copies;
        execution.emit(ResultRows{std::move(block)});
    }
    execution.tag = fmt::format("SELECT {}", count);
}

}  // namespace tideline::adapter
