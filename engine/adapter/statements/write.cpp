// INSERT, UPDATE, DELETE and TRUNCATE: finds their rows, and settles races with other writers.

#include "adapter/statements/reading.h"
#include "adapter/statements/table_writer.h"
#include "core/rows/consolidator.h"

namespace tideline::adapter {
namespace {

/// Plans a write, and finds its rows.
///
/// If it reads only tables, it sees them as they stand. That completes no time, so a run of writes
/// can share one. Otherwise it is a read like any other.
Async find_rows(Execution& execution, const std::function<sql::PlannedWrite(sql::Environment&)>& plan,
                sql::PlannedWrite& write, Peek& peek) {
    Coordinator& coordinator = execution.coordinator;
    Transaction& transaction = execution.session.transaction();
    sql::Environment environment = transaction_environment(execution);
    if (!transaction.read_time()) environment.can_use_index = {};
    write = plan(environment);
    execution.session.check_visible(coordinator.catalog.get(write.table));
    transaction.use_timeline(coordinator.catalog.get(write.table).timeline);
    peek = {write.plan, 0, write.dependencies, write.order};

    const auto* constant = std::get_if<plan::Constant>(&write.plan->nodes.back().op);
    if (constant != nullptr) {
        peek.rows = constant->rows;
        co_return;
    }
    const bool latest = !transaction.read_time() &&
                        std::ranges::all_of(write.plan->collections(),
                                            [&](ObjectId id) { return coordinator.tables.contains(id); });
    const Time present =
        std::max(coordinator.timeline(catalog::kSystemTimeline).times.upper(), coordinator.clock.now());
    const ReadTime chosen =
        latest ? ReadTime{present} : transaction_time(execution, *write.plan, write.dependencies);
    if (chosen.readiness) {
        co_await coordinator.wait_until(chosen.readiness);
        co_await find_rows(execution, plan, write, peek);
        co_return;
    }
    peek.time = chosen.time;
    peek.snapshots = transaction.read(write, latest);
    co_await run_peek(execution, peek);
}

}  // namespace

Async run_write(Execution& execution, std::string command,
                std::function<sql::PlannedWrite(sql::Environment&)> plan) {
    Session& session = execution.session;
    Coordinator& coordinator = execution.coordinator;
    const auto result_of = [](const sql::PlannedWrite& write) {
        return write.columns.empty() ? std::nullopt : std::optional(Started{write.columns});
    };
    if (execution.only_describes()) {
        sql::Environment environment = execution.environment();
        const sql::PlannedWrite write = plan(environment);
        execution.announce(result_of(write), write.parameters);
        co_return;
    }
    session.check_writable(command.substr(0, command.find(' ')));

    sql::PlannedWrite write;
    Peek peek;
    co_await find_rows(execution, plan, write, peek);
    const auto apply = [&] {
        if (command != "DELETE") coordinator.memory_budget.check_write(Delta{.blocks = peek.rows}.memory());
        return write_rows(write, peek.rows, coordinator, session.transaction());
    };
    std::optional<Written> written;
    if (!execution.is_alone) {
        written = apply();
    } else {
        // Nothing else has seen its reads, so if it has lost a race it can simply start again, keeping others
        // out.
        CommitGate::Turn& turn = session.turn.emplace(coordinator.commit_gate, coordinator.executor());
        co_await turn;
        const auto has_lost = [&] {
            return session.transaction().is_stale() || coordinator.catalog.find(write.table) == nullptr;
        };
        try {
            if (!has_lost()) written = apply();
        } catch (const Error&) {
            if (!has_lost()) throw;
        }
        if (!written || has_lost()) {
            co_await coordinator.finish_commits();
            session.restart_transaction();
            co_await find_rows(execution, plan, write, peek);
            written = apply();
        }
        // Its rows must not be shown before they are durable.
        co_await session.commit();
    }
    execution.announce(result_of(write));
    for (BlockPtr& block : written->returned) execution.emit(ResultRows{std::move(block)});
    execution.tag = fmt::format("{} {}", command, written->count);
}

void truncate(Execution& execution, const ast::Truncate& statement) {
    execution.session.check_writable("TRUNCATE");
    Transaction& transaction = execution.session.transaction();
    for (const ast::Name& name : statement.tables) {
        const catalog::Object& table = sql::resolve_table(name, execution.coordinator.catalog);
        execution.session.check_visible(table);
        if (statement.restarts_identity && !table.constraints.identities.empty())
            throw unsupported("RESTART IDENTITY").with_hint("Drop the table, and create it again.");
        transaction.use_timeline(table.timeline);
        for (const BlockPtr& block :
             consolidate(types_of(table.columns), transaction.read_table(table.id).blocks))
            transaction.remove(table, block);
    }
    execution.tag = "TRUNCATE TABLE";
}

}  // namespace tideline::adapter
