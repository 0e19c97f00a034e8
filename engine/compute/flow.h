// A dataflow as the controller knows it: what it reads, and how far each replica has got with it.
#pragma once

#include "compute/replica.h"
#include "compute/report_merger.h"
#include "storage/collection.h"

namespace tideline::compute {

struct DataflowRequest {
    DataflowSpec spec;
    ObjectId cluster{};
    std::string description;  ///< Names it as the holder of its inputs.
    std::map<ObjectId, std::shared_ptr<storage::Collection>> collections;
    /// Contents to use in place of a collection's, by a dataflow that runs for one time.
    std::map<ObjectId, Delta> snapshots;
    Time supplied = 0;    ///< The output before this is in the destination already, from an earlier run.
    Retention retention;  ///< For an index.
    /// For a materialized view: where the output is stored. It has the dataflow's id, and its frontier.
    std::shared_ptr<storage::Collection> destination;
    /// Gets consecutive batches, though none for times that pass idly. It may drop the dataflow.
    std::function<void(Batch)> on_output;
    /// No replica can go on with it. It must not drop the dataflow.
    std::function<void(const Error&)> on_failure;
};

/// A dataflow on one replica.
struct Run {
    Run(Replica& replica, Time as_of) : replica(&replica), as_of(as_of), merger(replica.spec().workers) {}

    bool has_started() const { return probe.plan != nullptr; }
    bool is_working() const { return completed < promised; }
    /// Whether it is in the middle of its first time.
    bool is_hydrating() const { return !failure && is_working() && completed == as_of; }

    Replica* replica;
    Time as_of;
    Time completed = as_of;  ///< Its output is known before this…
    Time promised = as_of;   ///< …and it has been given the inputs before this.
    Time next_time = as_of;  ///< From its last report.
    std::optional<Error> failure;
    ErrorCounts index_errors;  ///< What its arrangement holds, as far as it has got.
    Probe probe;
    ReportMerger merger;
    mutable std::pair<std::uint64_t, Time> remembered_upper{};
};

/// How far a dataflow's output is known, in a form that stays true for as long as only time passes.
struct Progress {
    Time upper = 0;
    /// From `upper` to just before this, the output changes only at or after a change in a stored input.
    Time quiet_until = upper;
};

/// The collections that a dataflow reads, directly or through indexes.
using StoredInputs = std::map<ObjectId, const Trace*>;

struct Flow {
    struct Input {
        ObjectId id;
        std::shared_ptr<Trace> trace;
        const storage::Collection* collection;  ///< Null for an index.
        ReadHold hold;
    };

    DataflowRequest request;
    std::vector<Input> inputs;
    std::shared_ptr<Trace> index;
    std::map<ObjectId, Run> runs;  ///< By replica.
    Time supplied = 0;             ///< Some replica has given all the output before this.
    bool dropped = false;
    RowAges ages{};
    /// Of a materialized view in a workspace file, whose write frontier goes only as far as this shows.
    std::optional<Progress> saved;
    StoredInputs stored_inputs;        ///< Known once it is `saved`.
    Time inherited_upper = 0;          ///< Of an index that is being rebuilt: no earlier run got further.
    std::optional<Error> abandonment;  ///< Its cluster has gone.
    /// Why no replica can go on. A new one may yet.
    std::optional<Error> failure;
};

}  // namespace tideline::compute
