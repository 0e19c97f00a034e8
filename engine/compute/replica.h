// Runs a cluster's dataflows on executors of its own, holding only state that it could rebuild.
#pragma once

#include "compute/protocol.h"
#include "core/system/memory_budget.h"

namespace tideline::compute {

class Worker;

struct ReplicaSpec {
    ObjectId id{};
    ObjectId cluster{};
    std::string name;
    std::size_t workers = 1;
    std::size_t memory_limit = 0;
};

/// What can be seen of a dataflow from outside while it runs.
struct Probe {
    plan::PlanPtr plan;  ///< With the exchanges, if there are several workers.
    std::shared_ptr<const Gauges> gauges;
};

class Replica {
public:
    /// Each worker reports on its own executor.
    Replica(Runtime& runtime, const MemoryBudget& budget, ReplicaSpec spec,
            const std::function<void(std::size_t worker, Report)>& on_report);
    Replica(const Replica&) = delete;
    Replica& operator=(const Replica&) = delete;
    ~Replica();

    const ReplicaSpec& spec() const { return spec_; }
    std::size_t memory() const { return memory_; }

    // Commands. Each returns at once, and they take effect in order.
    Probe create(DataflowSpec spec);
    void advance(Advance advance);
    void compact(ObjectId index, Time since);
    void drop(ObjectId id);

private:
    template <class Command>
    void tell_all(Command command);

    ReplicaSpec spec_;
    std::atomic<std::size_t> memory_ = 0;
    std::vector<std::unique_ptr<Executor>> executors_;
    std::vector<std::unique_ptr<Worker>> workers_;
};

}  // namespace tideline::compute
