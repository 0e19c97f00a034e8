#include "adapter/session/transaction.h"

#include <absl/cleanup/cleanup.h>

#include "adapter/coordinator/event_tables.h"
#include "adapter/coordinator/sinks/stream_delivery.h"
#include "adapter/ddl/statements.h"
#include "adapter/session/calls/flush.h"
#include "adapter/session/dml/altered_rows.h"
#include "adapter/session/execution.h"

namespace tideline::adapter {
namespace {

/// Once the old definition has gone, a restart cannot work out the difference that its replacement makes.
void warn_about_unwritten_differences(const Coordinator& coordinator, const catalog::Change& change,
                                      const Notify& notify) {
    for (const catalog::Edit<catalog::Object>& edit : change.objects()) {
        const catalog::Object* sink =
            hands_over_history(edit) ? coordinator.catalog().find(edit.after->id) : nullptr;
        try {
            if (sink != nullptr && coordinator.workspace().is_saved())
                check_inputs_can_reach(coordinator, *sink, kEndOfTime - 1);
        } catch (const Error& error) {
            notify(error.message +
                   ". Keep the workspace open until it has worked out the difference, or it will lose its "
                   "place");
        }
    }
}

}  // namespace

const catalog::Catalog& Transaction::catalog() {
    const catalog::Catalog& latest = coordinator_.catalog();
    if (!definitions_) return latest;
    if (!definitions_->base.is_copy_of(latest))
        definitions_ = {latest, catalog::Change(definitions_->base, latest).merged_into(definitions_->own)};
    return definitions_->own;
}

Draft Transaction::draft(Notify notify) {
    static const Settings defaults;
    if (!prepared_for_) prepared_for_ = coordinator_.workspace().path();
    return {.coordinator = coordinator_,
            .catalog = catalog(),
            .prepared = prepared_,
            .environment_on =
                [this](const catalog::Catalog& catalog) {
                    return environment_for(coordinator_, catalog, defaults);
                },
            .notify = std::move(notify),
            .has_rows = [this](const catalog::Object& table) { return !tables_->examine(table).empty(); }};
}

void Transaction::define(const Draft& draft) {
    const catalog::Change change(catalog(), draft.catalog);
    check_links(change);
    if (!change.edits().empty()) definitions_ = {coordinator_.catalog(), draft.catalog};
    bring_rows_along(change, draft, *tables_, checks_);
}

void Transaction::read_at(const std::string& timeline, Time time) {
    tables_->read_at(time);
    hold_ = coordinator_.time().hold(catalog().timeline(timeline), time, "a transaction");
}

void Transaction::use_timeline(const std::string& timeline) {
    if (timeline_.empty()) timeline_ = timeline;
    if (timeline.empty() || timeline == timeline_) return;
    throw Error(sqlstate::kFeatureNotSupported, "multiple timelines within one dataflow are not supported")
        .with_detail(
            fmt::format(R"(This transaction is on timeline "{}"; this statement is on timeline "{}".)",
                        timeline_, timeline))
        .with_hint("A transaction's reads share one time. End it first.");
}

/// Objects are remembered by their committed names, so that the transaction's own renames and replacements
/// are not taken for another's.
void Transaction::use_definition(const catalog::Object& object) {
    const catalog::Object* committed = coordinator_.catalog().find(object.id);
    if (committed == nullptr ||
        definitions_read_.try_emplace(committed->name, object.id).first->second == object.id)
        return;
    throw serialization_failure().with_detail(
        fmt::format("{} was replaced after this transaction read it.", committed->name.to_string()));
}

bool Transaction::affects(const catalog::Object& object) {
    if (!definitions_ && !tables_->has_writes()) return false;
    return std::ranges::any_of(catalog().upstream_of({&object.id, 1}), [&](const catalog::Object* input) {
        return tables_->has_written(input->id) || (definitions_ && input->is_builtin());
    });
}

std::map<ObjectId, Delta> Transaction::read(const sql::OptimizedPlan& plan, bool latest) {
    const catalog::Catalog& own = catalog();
    std::map<ObjectId, Delta> contents;
    std::vector<ObjectId> read_whole = plan.plan->indexes();
    for (const ObjectId id : plan.plan->collections()) {
        const catalog::Object& object = own.get(id);
        if (tables_->has_written(id)) tables_->use(object);
        const auto probes = plan.probes.find(id);
        if (auto rows = probes == plan.probes.end() ? std::nullopt : tables_->probe(object, probes->second)) {
            contents[id] = std::move(*rows);
            continue;
        }
        read_whole.push_back(id);
        if (object.is<catalog::Table>() &&
            (latest || tables_->has_written(id) || coordinator_.table(id) == nullptr)) {
            contents[id] = tables_->contents(object, latest);
        } else if (object.is_builtin() && definitions_) {
            contents[id] = coordinator_.builtin_contents(id, own);
        } else if (const Preview* preview = preview_of(object)) {
            contents[id] = preview->contents(object, read_time().value());
        }
    }
    for (const catalog::Object* input : own.upstream_of(read_whole)) tables_->note_whole_read(input->id);
    return contents;
}

Preview* Transaction::preview_of(const catalog::Object& relation) {
    if (!relation.is<catalog::Source>() && !relation.is<catalog::Subsource>()) return nullptr;
    const ObjectId source = relation.owner.value_or(relation.id);
    if (coordinator_.source(source) != nullptr) return nullptr;
    return &previews_.try_emplace(source, coordinator_, catalog(), catalog().get(source)).first->second;
}

void Transaction::roll_back_to(const Mark& mark) {
    tables_->roll_back_to(mark.writes);
    definitions_ = mark.definitions;
    checks_.roll_back_to(mark.checks);
}

void Transaction::start_over() {
    tables_.emplace(coordinator_, start_);
    definitions_.reset();
    checks_ = {};
    hold_ = {};
    timeline_.clear();
}

Async Transaction::take_turn() {
    if (!turn_) turn_ = coordinator_.queue_for_commit();
    CommitGate::Turn& turn = *turn_;
    co_await turn;
}

Async Transaction::take_turn_alone() {
    co_await take_turn();
    const std::function<bool()> are_saved = [this] { return coordinator_.commits_in_flight().empty(); };
    co_await coordinator_.wait_until(are_saved);
}

bool Transaction::is_stale() {
    try {
        catalog();
    } catch (const Error&) {
        return true;
    }
    return tables_->is_stale();
}

/// A commit that follows a read needs a later millisecond. A fast run of those would push time ever further
/// ahead of the clock, so a commit waits while the lead is too great.
Async Transaction::await_clock() {
    const storage::Clock& clock = coordinator_.clock();
    const storage::TimestampOracle& oracle = std::as_const(coordinator_).time().oracle();
    while (!clock.is_frozen() && oracle.reach() > clock.now() + storage::kGreatestLead) {
        const auto delay = clock.wait_for(oracle.reach() - storage::kGreatestLead);
        co_await sleep_for(coordinator_.executor(), std::min(delay.value_or(kHeartbeat), kHeartbeat));
    }
}

/// Its rows are judged against the watermarks that earlier commits leave.
Async Transaction::await_watermarks() {
    const std::function<bool()> are_settled = [this] {
        return std::ranges::none_of(coordinator_.commits_in_flight(), [&](const Commit& earlier) {
            return std::ranges::any_of(earlier.writes, [&](const auto& written) {
                return tables_->has_written(written.first) &&
                       coordinator_.catalog().get(written.first).event_time.watermark;
            });
        });
    };
    co_await coordinator_.wait_until(are_settled);
}

std::vector<std::string> Transaction::judge(std::map<ObjectId, TableWrites>& writes) {
    std::vector<std::string> notices;
    for (const auto& [id, written] : writes) {
        const catalog::Object& table = catalog().get(id);
        if (const Diff late = table.event_time.watermark ? judge_writes(coordinator_, table, writes) : 0;
            late > 0) {
            notices.push_back(
                fmt::format("{} behind the watermark, and went to {}",
                            late == 1 ? "1 row was" : fmt::format("{} rows were", late),
                            catalog().get(table.event_time.late_rows.value()).name.to_string()));
        }
    }
    return notices;
}

catalog::Change Transaction::final_change(const Notify& notify) {
    Draft last = draft(notify);
    const bool has_connectors = !prepared_.sources.empty() || !prepared_.sinks.empty();
    if (has_connectors && prepared_for_ != coordinator_.workspace().path())
        throw serialization_failure().with_detail(
            "The workspace was saved or moved after this transaction defined a source or sink.");
    check_dependents(last);
    define(last);
    // Another transaction may have added a partition or a key that does not go with these.
    catalog::Change change(coordinator_.catalog(), catalog());
    check_links(change);
    return change;
}

Async Transaction::commit(const Notify& notify, Cleanups::Attempts& attempts) {
    if (!definitions_ && !tables_->has_writes() && !tables_->has_counted()) co_return;
    previews_.clear();
    const Async turn = definitions_ ? take_turn_alone() : take_turn();
    co_await turn;
    co_await await_clock();
    co_await await_watermarks();
    const std::optional<catalog::Change> change =
        definitions_ ? std::optional(final_change(notify)) : std::nullopt;
    // A stale transaction may seem to break a key, so that is the error to give first.
    const auto check_fresh = [this] {
        if (tables_->depends_on_reads() && tables_->is_stale()) throw serialization_failure();
    };
    check_fresh();
    if (checks_.has_deferred()) {
        checks_.run_deferred(catalog(), *tables_);
        check_fresh();
    }
    Commit commit{tables_->take_writes(catalog()), change, std::move(prepared_),
                  change ? std::move(turn_) : nullptr, tables_->take_counters(catalog())};
    const std::vector<std::string> lateness = judge(commit.writes);

    struct Outcome {
        bool is_known = false;
        std::optional<Error> error;
        Cleanups::Attempts attempts;
        Task wake = [] {};
    };
    const auto outcome = std::make_shared<Outcome>();
    coordinator_.commit(std::move(commit), [outcome](const Error* error, Cleanups::Attempts started) {
        outcome->is_known = true;
        if (error != nullptr) outcome->error = *error;
        outcome->attempts = std::move(started);
        outcome->wake();
    });
    turn_.reset();
    if (!outcome->is_known) {
        Signal saved(coordinator_.executor());
        outcome->wake = saved.trigger();
        is_saving_ = true;
        const absl::Cleanup end = [this] { is_saving_ = false; };
        co_await saved;
    }
    if (outcome->error) throw Error(*outcome->error);
    attempts = std::move(outcome->attempts);
    std::ranges::for_each(lateness, notify);
    if (change) warn_about_unwritten_differences(coordinator_, *change, notify);
}

Async await_cleanups(Coordinator& coordinator, const Cleanups::Attempts& attempts, const Notify& notify) {
    for (const auto& attempt : attempts) {
        const std::function<bool()> is_over = [&] { return attempt->is_over; };
        co_await coordinator.wait_until(is_over);
        if (attempt->failure) notify(explain_in_line(*attempt->failure));
    }
}

}  // namespace tideline::adapter
