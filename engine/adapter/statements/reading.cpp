#include "adapter/statements/reading.h"

#include "adapter/introspection/introspection.h"
#include "adapter/sources/ingestion.h"
#include "adapter/workspace/workspace.h"
#include "catalog/inheritance.h"

namespace tideline::adapter {

namespace {

/// The tables and sources under a query.
std::vector<ObjectId> roots_of(const Coordinator& coordinator, std::span<const ObjectId> dependencies) {
    std::vector<ObjectId> roots;
    for (const ObjectId id : coordinator.upstream_of(dependencies)) {
        if (!coordinator.catalog.get(id).query && coordinator.collections.contains(id)) roots.push_back(id);
    }
    return roots;
}

/// The latest time that is complete in all of them; kEndOfTime if all have ended.
Time latest_complete(const Coordinator& coordinator, std::span<const ObjectId> objects) {
    Time upper = kEndOfTime;
    for (const ObjectId id : objects) upper = std::min(upper, coordinator.write_frontier(id));
    return upper == kEndOfTime ? upper : std::max<Time>(upper, 1) - 1;
}

Time latest_in_sources(const Coordinator& coordinator, std::span<const ObjectId> dependencies) {
    const std::vector<ObjectId> roots = roots_of(coordinator, dependencies);
    if (const Time complete = latest_complete(coordinator, roots); complete != kEndOfTime) return complete;
    Time last_update = 0;
    for (const ObjectId id : roots)
        last_update = std::max(last_update, coordinator.trace(id)->last_complete());
    return last_update;
}

/// A source that carries its own times has none to choose from until its first batch.
bool have_first_batches(const Coordinator& coordinator, std::span<const ObjectId> roots) {
    return std::ranges::none_of(roots, [&](ObjectId id) {
        return coordinator.trace(id) != nullptr && coordinator.trace(id)->upper() == 0;
    });
}

/// Throws for a source that is short of `time`, and will stay so until the user acts.
void check_sources_can_reach(const Coordinator& coordinator, std::span<const ObjectId> dependencies,
                             Time time) {
    for (const auto& [id, source] : coordinator.sources) {
        if (source->held_reach() == nullptr && (!source->memory_shortage() || source->bookmark().position))
            continue;
        const Trace* trace =
            source->relations().empty() ? nullptr : coordinator.trace(source->relations().front());
        const bool is_short = trace != nullptr && trace->upper() <= time &&
                              (source->carries_times() || !source->bookmark().position);
        if (!is_short || !coordinator.upstream_of(dependencies).contains(id)) continue;
        if (source->memory_shortage()) throw Error(*source->memory_shortage());
        throw Error(sqlstate::kObjectNotInPrerequisiteState, "source {} is held, and has not read this far",
                    name_of(coordinator, id))
            .with_hint("Start it with CALL tideline.trust().");
    }
}

}  // namespace

sql::Environment indexed_environment(const Execution& execution, const std::string& cluster,
                                     std::optional<Time> time) {
    sql::Environment environment = execution.environment();
    environment.can_use_index = [&coordinator = execution.coordinator, cluster,
                                 time](const catalog::Object& index) {
        const bool is_here = index.cluster == cluster || index.timeline == catalog::kIntrospectionTimeline;
        return is_here && !coordinator.controller.flows().at(index.id).failure &&
               (!time || coordinator.trace(index.id)->since() <= *time);
    };
    if (execution.session.settings.get("enable_materialized_views") == "off")
        environment.must_expand = [](const catalog::Object& /*view*/) { return true; };
    return environment;
}

sql::Environment transaction_environment(const Execution& execution) {
    const Transaction& transaction = execution.session.transaction();
    sql::Environment environment =
        indexed_environment(execution, execution.session.settings.cluster(), transaction.read_time());
    // What is stored or indexed lacks the transaction's own writes, and any that a full disk keeps from a
    // view.
    const auto is_behind = [&transaction,
                            &workspace = *execution.coordinator.workspace](const catalog::Object& object) {
        return transaction.affects(object) || workspace.is_held_up(object.id);
    };
    environment.can_use_index = [is_behind,
                                 is_readable = environment.can_use_index](const catalog::Object& index) {
        return is_readable(index) && !is_behind(index);
    };
    if (environment.must_expand) return environment;
    environment.must_expand = [is_behind, &transaction,
                               &coordinator = execution.coordinator](const catalog::Object& view) {
        return is_behind(view) ||
               coordinator.trace(view.id)->since() > transaction.read_time().value_or(kEndOfTime);
    };
    return environment;
}

Time choose_time(const Execution& execution, const plan::Plan& plan, const std::string& timeline,
                 std::span<const ObjectId> dependencies) {
    Coordinator& coordinator = execution.coordinator;
    const bool introspects = timeline == catalog::kIntrospectionTimeline;
    if (introspects) coordinator.introspection->refresh(coordinator.upstream_of(dependencies));
    Time time = coordinator.timeline(timeline).times.seal_present();
    if (!is_present_tense(timeline)) time = latest_in_sources(coordinator, dependencies);
    const std::vector<ObjectId> inputs = plan.inputs();
    if (!introspects && !execution.session.settings.is_strict())
        time = std::min(time, latest_complete(coordinator, inputs));
    for (const ObjectId input : inputs) time = std::max(time, coordinator.trace(input)->since());
    return time;
}

bool awaits_files(const Execution& execution, const std::string& timeline) {
    const Coordinator& coordinator = execution.coordinator;
    return std::ranges::any_of(coordinator.sources, [&](const auto& source) {
        return source.second->is_resuming() && coordinator.catalog.get(source.first).timeline == timeline &&
               execution.session.settings.is_strict();
    });
}

ReadTime transaction_time(const Execution& execution, const plan::Plan& plan,
                          std::span<const ObjectId> dependencies) {
    Coordinator& coordinator = execution.coordinator;
    const catalog::Catalog& catalog = coordinator.catalog;
    const std::string timeline = catalog::timeline_of(catalog, dependencies);
    // Client libraries look types up in the catalog in the middle of their users' transactions.
    const auto is_metadata = [&](ObjectId id) {
        return catalog.get(id).is_builtin() && catalog.get(id).name.schema != "tideline";
    };
    Transaction& transaction = execution.session.transaction();
    if (timeline.empty() && transaction.read_time()) return {*transaction.read_time()};
    if (timeline.empty() || std::ranges::all_of(dependencies, is_metadata))
        return {choose_time(execution, plan, timeline, dependencies)};

    transaction.use_timeline(timeline);
    if (!transaction.read_time()) {
        std::vector<ObjectId> roots;
        if (!is_present_tense(timeline)) roots = roots_of(coordinator, dependencies);
        const auto are_ready = [&execution, timeline, roots] {
            std::vector<ObjectId> remaining = roots;
            std::erase_if(remaining,
                          [&](ObjectId id) { return execution.coordinator.catalog.find(id) == nullptr; });
            check_sources_can_reach(execution.coordinator, remaining, 0);
            return have_first_batches(execution.coordinator, roots) && !awaits_files(execution, timeline);
        };
        if (!are_ready()) return {0, are_ready};
        transaction.read_at(timeline, choose_time(execution, plan, timeline, dependencies));
    }
    const Time time = *transaction.read_time();
    check_readable(coordinator, plan, time);
    check_sources_can_reach(coordinator, dependencies, time);
    if (execution.session.in_block()) {
        for (const ObjectId id : coordinator.upstream_of(dependencies)) {
            if (!execution.session.was_created_here(id)) transaction.use_definition(catalog.get(id));
        }
    }

    // The tables' keys do not yet show a write that is being saved for this very time.
    const auto is_complete = [&coordinator, &times = coordinator.timeline(timeline).times, time] {
        if (const Error* breakdown = coordinator.workspace->breakdown();
            breakdown != nullptr && times.upper() <= time)
            throw Error(*breakdown);
        return times.upper() > time;
    };
    if (timeline == catalog::kSystemTimeline && !is_complete()) return {time, is_complete};
    return {time};
}

void check_readable(const Coordinator& coordinator, const plan::Plan& plan, Time time) {
    for (const ObjectId input : plan.inputs()) {
        const Time since = coordinator.trace(input)->since();
        if (time >= since) continue;
        const std::string name = name_of(coordinator, input);
        throw Error(sqlstate::kObjectNotInPrerequisiteState,
                    "cannot read {} as of {}: its read frontier is {}", name, time, since)
            .with_detail("Earlier history has been compacted, or is from before the object was created.")
            .with_hint("To keep more history, create it WITH (RETAIN HISTORY FOR '1 hour').");
    }
}

ObjectId cluster_for(const Execution& execution, const std::string& timeline, const plan::Plan& plan) {
    Clusters& clusters = execution.coordinator.clusters;
    const ObjectId built_in = clusters.find(kIntrospectionCluster)->id;
    if (timeline == catalog::kIntrospectionTimeline) return built_in;
    const std::string name = execution.session.settings.cluster();
    const Cluster* cluster = clusters.find(name);
    if (cluster != nullptr && !cluster->replicas.empty()) return cluster->id;
    // Clients check their connection with SELECT 1.
    if (plan.inputs().empty()) return built_in;
    const ObjectId id = clusters.get(name).id;
    execution.emit(
        Notice{fmt::format("cluster \"{}\" has no replica, so this waits until it gets one", name)});
    return id;
}

Started started_for(const Coordinator& coordinator, const sql::Description& query) {
    return {.columns = query.columns,
            .timeline = catalog::timeline_of(coordinator.catalog, query.dependencies),
            .volatility = catalog::inherited_volatility(coordinator.catalog, "", query.dependencies).level,
            .dependencies = query.dependencies};
}

Async run_peek(Execution& execution, Peek& peek) {
    Coordinator& coordinator = execution.coordinator;
    Signal answered(coordinator.executor());
    std::optional<Error> failure;
    const std::string timeline = catalog::timeline_of(coordinator.catalog, peek.dependencies);

    compute::DataflowRequest request;
    request.spec = {.plan = peek.plan, .as_of = peek.time, .until = peek.time + 1, .order = peek.order};
    request.cluster = cluster_for(execution, timeline, *peek.plan);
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
    const QueryLog::Entry listed(execution, peek.dependencies, peek.time, reader.id(), peek.start);
    co_await answered;
    if (failure) throw Error(*failure);
}

Async run_select(Execution& execution, const ast::SelectStatement& select) {
    Coordinator& coordinator = execution.coordinator;
    if (execution.only_describes()) {
        sql::Environment environment = execution.environment();
        const sql::Description query = sql::describe_query(*select.query, environment, {select.as_of});
        execution.announce(started_for(coordinator, query), query.parameters);
        co_return;
    }
    Peek peek;
    sql::PlannedQuery query;
    if (select.as_of) {
        sql::Environment plain = execution.environment();
        peek.time = sql::evaluate_time(*select.as_of, "AS OF", plain);
        sql::Environment environment =
            indexed_environment(execution, execution.session.settings.cluster(), peek.time);
        query = sql::plan_query(*select.query, environment);
        check_readable(coordinator, *query.plan, peek.time);
    } else {
        while (true) {
            sql::Environment environment = transaction_environment(execution);
            query = sql::plan_query(*select.query, environment);
            const ReadTime chosen = transaction_time(execution, *query.plan, query.dependencies);
            peek.time = chosen.time;
            if (!chosen.readiness) break;
            const QueryLog::Entry listed(execution, query.dependencies);
            co_await coordinator.wait_until(chosen.readiness);
        }
        peek.snapshots = execution.session.transaction().read(query, false);
    }
    Started started = started_for(coordinator, query);
    started.as_of = peek.time;
    peek.plan = query.plan;
    peek.dependencies = query.dependencies;
    peek.order = query.order;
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
