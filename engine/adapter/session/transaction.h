// What a transaction has read, written and defined. Nothing is locked, and nothing shows until it commits. A
// commit checks that all it read still stands, and so it is as if the whole transaction had run at the time
// of its commit.
#pragma once

#include "adapter/coordinator/sources/preview.h"
#include "adapter/ddl/draft.h"
#include "adapter/session/foreign_key_checks.h"
#include "adapter/session/table_access.h"

namespace tideline::adapter {

using Notify = std::function<void(std::string)>;

class Transaction {
    /// The transaction's own catalog, and the committed one that it differs from.
    struct Definitions {
        catalog::Catalog base, own;
    };

public:
    /// For a savepoint. Neither taking one nor going back to it costs more than what has changed.
    struct Mark {
        std::size_t writes;
        std::optional<Definitions> definitions;
        ForeignKeyChecks::Mark checks;
    };

    explicit Transaction(Coordinator& coordinator)
        : coordinator_(coordinator), start_(static_cast<Word>(coordinator.clock().now()) * 1000) {}

    /// What `now()` gives, in microseconds.
    Word start() const { return start_; }

    // Definitions

    /// The last committed catalog, with the transaction's own changes. Throws 40001 if the two have come to
    /// conflict. The reference must not be kept across a wait.
    const catalog::Catalog& catalog();
    bool has_definitions() const { return definitions_.has_value(); }
    /// A copy of that catalog to plan on, with the default settings.
    Draft draft(Notify notify);
    /// Adopts it, and brings the rows of the tables that it alters along. Throws if they break a constraint.
    void define(const Draft& draft);

    // Reading

    /// The time that its reads share, once one has been chosen. Until then, a write's own lookups see
    /// each table as it stands.
    std::optional<Time> read_time() const { return tables_->read_time(); }
    void read_at(const std::string& timeline, Time time);
    /// Throws if it has already used another timeline.
    void use_timeline(const std::string& timeline);
    /// Throws if the name meant another object in an earlier read.
    void use_definition(const catalog::Object& object);

    /// Whether its own changes would alter what this object shows.
    bool affects(const catalog::Object& object);
    /// Notes what a plan reads, and gives the contents to use for the relations that it must see
    /// differently from storage. With `latest`, that is all its inputs, which must be tables.
    std::map<ObjectId, Delta> read(const sql::OptimizedPlan& plan, bool latest);
    /// Of the source that has this relation, if the transaction has created it. It starts when first asked
    /// for.
    Preview* preview_of(const catalog::Object& relation);

    TableAccess& tables() { return *tables_; }
    ForeignKeyChecks& checks() { return checks_; }

    // Ending

    Mark mark() { return {tables_->mark(), definitions_, checks_.mark()}; }
    void roll_back_to(const Mark& mark);
    /// Forgets all but its turn, so that its only statement can be tried again.
    void start_over();

    /// Keeps all other commits out until it ends.
    Async take_turn();
    /// The same, and also waits for those that are being saved.
    Async take_turn_alone();
    /// Whether something that it has used has changed since, or is being changed by a commit in flight.
    bool is_stale();
    /// Once this has begun to save, that goes on even if its caller is destroyed.
    Async commit(const Notify& notify, Cleanups::Attempts& attempts);
    bool is_saving() const { return is_saving_; }

private:
    Async await_clock();
    Async await_watermarks();
    /// Sends late rows to their own tables, and gives a notice for each table that has any.
    std::vector<std::string> judge(std::map<ObjectId, TableWrites>& writes);
    catalog::Change final_change(const Notify& notify);

    Coordinator& coordinator_;
    Word start_;
    std::optional<Definitions> definitions_;
    PreparedObjects prepared_;
    /// The workspace's file when a connector was first prepared, since its paths and its slot depend on that.
    std::optional<std::string> prepared_for_;
    std::map<ObjectId, Preview> previews_;

    std::string timeline_;
    ReadHold hold_;
    std::map<catalog::Name, ObjectId> definitions_read_;
    std::optional<TableAccess> tables_{std::in_place, coordinator_, start_};
    ForeignKeyChecks checks_;

    std::unique_ptr<CommitGate::Turn> turn_;
    bool is_saving_ = false;
};

/// Waits for the first attempts at a commit's clean-ups, and tells of those that failed.
Async await_cleanups(Coordinator& coordinator, const Cleanups::Attempts& attempts, const Notify& notify);

}  // namespace tideline::adapter
