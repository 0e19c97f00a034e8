// One thread's share of a replica: all of its dataflows, on some of their rows.
// Busy dataflows take short turns, so a runaway one delays the others but never stops them.
#pragma once

#include "compute/dataflow.h"
#include "core/system/memory_budget.h"

namespace tideline::compute {

/// Only its executor may call it.
class Worker {
public:
    /// What the workers of a replica share. Any of them may use it.
    struct Shared {
        std::size_t size;
        std::size_t memory_limit;
        std::atomic<std::size_t>& memory;
        const MemoryBudget& budget;
        std::function<void(std::size_t worker, Report)> report;
        std::function<void(std::size_t from, std::size_t to, ObjectId, ExchangeMessage)> send;
    };

    Worker(std::size_t number, Executor& executor, Shared shared)
        : number_(number), executor_(executor), shared_(std::move(shared)) {}

    // A dataflow may have failed meanwhile, so these ignore one that is not there.
    void create(const DataflowSpec& spec, std::shared_ptr<Gauges> gauges);
    void advance(const Advance& advance);
    void receive(ObjectId id, std::size_t from, ExchangeMessage message);
    void compact(ObjectId index, Time since);
    void drop(ObjectId id);

private:
    struct Running {
        std::unique_ptr<Dataflow> dataflow;
        std::shared_ptr<Gauges> gauges;
        bool busy = false;
        std::size_t memory = 0;
        std::size_t memory_within_budget = 0;  ///< What it held when the process last had room.
    };

    /// Runs `action` on the dataflow, and stops the dataflow if that throws.
    template <class Action>
    void attempt(ObjectId id, Action action);
    void take_turn(ObjectId id, Running& running);
    GrowthWatch::Listener guard_turn() const;
    void check_memory(Running& running) const;
    Error over_limit() const;

    std::size_t number_;
    Executor& executor_;
    Shared shared_;
    SharedArrangements indexes_;
    std::unordered_map<ObjectId, Running> running_;
};

}  // namespace tideline::compute
