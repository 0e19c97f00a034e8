// What the controller and a replica's workers tell each other.
#pragma once

#include <atomic>

#include "core/rows/batch.h"
#include "core/trace.h"
#include "plan/plan.h"

namespace tideline::compute {

/// The output at each time in `[as_of, until)` is the plan over the inputs at that time.
struct DataflowSpec {
    ObjectId id{};
    plan::PlanPtr plan;
    Time as_of = 0;
    Time until = kEndOfTime;
    /// Makes it an index: the output stays on the replica, arranged by this key, for others to read.
    std::optional<plan::Columns> index_key;
    /// Otherwise it is sent back, consolidated, and in this order if there is one.
    std::vector<SortKey> order;
    /// False where another replica, or an earlier run, has already sent the output at `as_of`.
    bool sends_snapshot = true;
};

/// New updates for a dataflow, and the promise that all its inputs are complete before `upper`.
struct Advance {
    ObjectId id{};
    std::vector<std::pair<ObjectId, Batch>> inputs;
    Time upper = 0;
};

/// What a dataflow's filters on `mz_now()` have been given.
struct RowAges {
    void add(RowAges other) {
        has_long_past |= other.has_long_past;
        has_other |= other.has_other;
    }
    bool are_all_long_past() const { return has_long_past && !has_other; }

    bool has_long_past = false;
    bool has_other = false;
};

struct Report {
    ObjectId id{};
    /// For an index, only the span and the errors: `changes` tells when it changed within that.
    Batch output;
    std::vector<Trace::Change> changes;
    /// The next time at which it has work even if no input changes.
    Time next_time = kEndOfTime;
    /// It has stopped, and its state is gone. That says nothing about the data: another replica may go on.
    std::optional<Error> failure;
    RowAges ages{};
};

/// One operator on one worker, which updates it after each turn. Anyone may read it meanwhile.
struct OperatorGauge {
    std::atomic<std::uint64_t> rows = 0;  ///< Given out so far.
    std::atomic<std::size_t> bytes = 0;
    std::atomic<std::uint64_t> busy_nanoseconds = 0;  ///< An estimate, from samples.
    std::atomic<bool> is_busy = false;
};

/// By worker, then by node.
using Gauges = std::vector<OperatorGauge>;

}  // namespace tideline::compute
