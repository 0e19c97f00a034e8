// What all reads have in common: planning against the right indexes, choosing a time, and waiting.
#pragma once

#include "adapter/session/statements.h"

namespace tideline::adapter {

/// An environment that uses the cluster's indexes: only those readable at `time`, if that is fixed.
sql::Environment indexed_environment(const Execution& execution, const std::string& cluster,
                                     std::optional<Time> time);
/// Likewise, for a read that is part of the session's transaction, and so must see its writes.
sql::Environment transaction_environment(const Execution& execution);

/// The time for a read that was given none.
///
/// On the system timeline a strict read takes the present, and waits for its inputs to reach it. Elsewhere it
/// takes the latest time that is complete in its sources. A read that is not strict waits for nothing.
Time choose_time(const Execution& execution, const plan::Plan& plan, const std::string& timeline,
                 std::span<const ObjectId> dependencies);

/// Whether a strict read must wait, so as not to miss what files gained while the workspace was closed. Any
/// on the timeline counts, since a transaction may go on to read it.
bool awaits_files(const Execution& execution, const std::string& timeline);

struct ReadTime {
    Time time = 0;
    /// If there is one, the read must wait until this holds, and then be planned again.
    std::function<bool()> readiness{};
};

/// The time that the transaction's reads share, chosen now if this is the first.
ReadTime transaction_time(const Execution& execution, const plan::Plan& plan,
                          std::span<const ObjectId> dependencies);
/// For a read of what is stored, which sees nothing of its transaction's own. Throws unless all its inputs
/// have been committed as it knows them, and have not been compacted past `time`.
void check_readable(const Execution& execution, const plan::Plan& plan, Time time);

/// What a stored relation held at a time, in its columns. Throws unless that time is readable now.
Blocks rows_as_of(const Execution& execution, const catalog::Object& relation, Time time);

/// Where a read is to run. It tells the client if that has no replica.
ObjectId cluster_for(const Execution& execution, const std::string& timeline, const plan::Plan& plan);
/// Gives a notice if the read's filter on time, or that of a view which it reads, has seen only rows long
/// past.
void advise_if_long_past(const Execution& execution, ObjectId dataflow, const std::string& timeline);

Started started_for(const catalog::Catalog& catalog, const sql::Description& query);

/// A plan, to be run for one time.
struct Peek {
    plan::PlanPtr plan;
    Time time = 0;
    std::vector<ObjectId> dependencies;
    std::vector<SortKey> order{};
    std::map<ObjectId, Delta> snapshots{};
    Blocks rows{};  ///< The result.
    std::chrono::steady_clock::time_point start = std::chrono::steady_clock::now();
    std::function<void(const compute::Flow&)> on_answer{};  ///< Sees its dataflow before that goes.
};

/// Throws the result's error, if it has one.
Async run_peek(Execution& execution, Peek& peek);
/// Plans the query, and waits until a time can be chosen for it.
Async prepare_peek(Execution& execution, const ast::SelectStatement& select, sql::PlannedQuery& query,
                   Peek& peek);

}  // namespace tideline::adapter
