// ALTER SOURCE … REFRESH and RELEASE, which act on a running source at once and are no part of a transaction,
// and the redefinitions that such a source asks for.

#include "adapter/coordinator/sources/ingestion.h"
#include "adapter/ddl/names.h"
#include "adapter/ddl/statements.h"
#include "adapter/introspection/introspection.h"
#include "adapter/session/statements.h"
#include "adapter/session/transaction.h"

namespace tideline::adapter {
namespace {

/// Null if its own transaction has yet to commit it.
const Ingestion* started_source(const Execution& execution, const catalog::Object& source) {
    execution.session.check_writable("ALTER SOURCE");
    const Ingestion* running = execution.coordinator.source(source.id);
    if (running != nullptr) running->check_is_not_held();
    return running;
}

/// Why it can commit nothing just now, if that is so.
std::optional<Error> standstill_of(const Coordinator& coordinator, ObjectId source) {
    if (coordinator.source(source)->is_paused())
        return Error(sqlstate::kObjectNotInPrerequisiteState, "the source is paused")
            .with_hint("Resume it first.");
    if (!coordinator.time().is_standing_still()) return {};
    return Error(sqlstate::kObjectNotInPrerequisiteState,
                 "the clock is frozen, so the source can bring nothing in");
}

Async answer_proposal(Coordinator& coordinator, ObjectId source, connectors::Proposal proposal) {
    connectors::Proposal::Answer answer;
    const Notify note = [&](std::string notice) { answer.notices.push_back(std::move(notice)); };
    try {
        Transaction transaction(coordinator);
        co_await transaction.take_turn_alone();
        if (coordinator.source(source) == nullptr) co_return;
        Draft draft = transaction.draft(note);
        answer.refusals = redefine_source(draft, source, proposal);
        transaction.define(draft);
        Cleanups::Attempts attempts;
        co_await transaction.commit(note, attempts);
    } catch (const std::exception&) {
        answer = {{proposal.changes, current_error()}};
    }
    if (coordinator.source(source) != nullptr) proposal.on_answer(std::move(answer));
}

}  // namespace

Async answer_proposals(Coordinator& coordinator) {
    std::map<ObjectId, connectors::Proposal>& proposals = coordinator.proposals();
    const auto next = [&] {
        return std::ranges::find_if(
            proposals, [&](const auto& entry) { return !standstill_of(coordinator, entry.first); });
    };
    const std::function<bool()> has_any = [&] { return next() != proposals.end(); };
    while (true) {
        co_await coordinator.wait_until(has_any);
        if (!has_any()) continue;
        auto taken = proposals.extract(next());
        const Async answering = answer_proposal(coordinator, taken.key(), std::move(taken.mapped()));
        co_await answering;
    }
}

Async await_copies(Coordinator& coordinator, std::vector<ObjectId> tables) {
    const auto is_being_copied = [&](ObjectId id) {
        const catalog::Object* table = coordinator.catalog().find(id);
        return table != nullptr && status_of(coordinator, *table).first == "starting" &&
               !standstill_of(coordinator, table->owner.value_or(id));
    };
    const std::function<bool()> are_over = [&] { return std::ranges::none_of(tables, is_being_copied); };
    co_await coordinator.wait_until(are_over);
}

Async await_source(Coordinator& coordinator, ObjectId id, const std::string& name,
                   const std::function<bool()>& has_answered) {
    const std::function<bool()> is_over = [&] { return has_answered() || coordinator.source(id) == nullptr; };
    co_await coordinator.wait_until(is_over);
    if (!has_answered()) throw Error(sqlstate::kUndefinedTable, "source \"{}\" was dropped", name);
}

Async refresh_source(Execution& execution, const ast::RefreshSource& statement) {
    Coordinator& coordinator = execution.coordinator;
    execution.tag = "ALTER SOURCE";
    const ObjectId id = resolve_source(execution.catalog(), statement.name).id;
    const Ingestion* running = started_source(execution, execution.catalog().get(id));
    if (running == nullptr) co_return;
    if (const std::optional<Error> standstill = standstill_of(coordinator, id)) throw Error(*standstill);

    const auto outcome = std::make_shared<std::optional<connectors::Source::Refreshed>>();
    running->prepared().source->refresh(
        [outcome, &home = coordinator.executor()](connectors::Source::Refreshed refreshed) {
            home.post([outcome, refreshed = std::move(refreshed)] { *outcome = refreshed; });
        });
    const std::function<bool()> has_answered = [&] { return outcome->has_value(); };
    co_await await_source(coordinator, id, statement.name.name, has_answered);
    const connectors::Source::Refreshed& refreshed = outcome->value();
    if (refreshed.error) throw Error(*refreshed.error);
    for (const std::string& notice : refreshed.notices) execution.notify(notice);
}

Async release_source(Execution& execution, const ast::ReleaseSource& statement) {
    execution.tag = "ALTER SOURCE";
    const Ingestion* running = started_source(execution, resolve_source(execution.catalog(), statement.name));
    if (running == nullptr) co_return;
    const BlockingExecutor::Work clear = running->prepared().cleanup;
    if (!clear)
        throw Error(sqlstate::kWrongObjectType, "source \"{}\" has no replication slot", statement.name.name)
            .at(statement.name.position);
    running->prepared().source->release();
    BlockingExecutor blocking(execution.coordinator.runtime(), execution.coordinator.executor(), "release");
    co_await blocking.run(clear);
}

}  // namespace tideline::adapter
