// A plan, running on one worker: its operators, the inputs that wait for them, and what they have produced.
#pragma once

#include <list>
#include <queue>

#include "compute/busy_time.h"
#include "compute/operators/operators.h"
#include "compute/protocol.h"
#include "core/rows/consolidator.h"

namespace tideline::compute {

/// The spec that each of several workers must be given in place of this one.
DataflowSpec distribute(DataflowSpec spec);

class Dataflow {
public:
    /// An index adds its arrangement to `indexes`, where the ones that it reads must be already.
    Dataflow(DataflowSpec spec, SharedArrangements& indexes, WorkerGroup group = {});
    Dataflow(const Dataflow&) = delete;
    Dataflow& operator=(const Dataflow&) = delete;

    /// The first updates for each collection are its snapshot, at `as_of`. Every worker is fed the same.
    void feed(ObjectId collection, std::span<const Delta> deltas);
    /// Promises that every input is complete before `upper`.
    void advance(Time upper) { target_ = std::min(std::max(target_, upper), spec_.until); }
    void receive(std::size_t worker, ExchangeMessage message) {
        lockstep_.receive(worker, std::move(message));
    }

    /// Works through about `budget` chunks. True once it must wait, for input or for other workers.
    /// If this throws, the dataflow can only be reported on and destroyed.
    bool run(std::size_t budget);

    Time upper() const { return upper_; }
    bool has_ended() const { return upper_ == spec_.until; }
    /// The frontier reached, with the output since the last report.
    Report take_report();
    /// Gives the memory in use, and fills in a gauge for each node if there are any.
    std::size_t measure(std::span<OperatorGauge> gauges = {}) const;

private:
    struct Consumer {
        plan::NodeId node;
        std::size_t port;
    };
    struct Vertex {
        OperatorPtr op;
        std::vector<Consumer> consumers;
        const Channel* channel = nullptr;  ///< Of an exchange.
        bool awake = false;
        std::uint64_t rows = 0;
        BusyTime busy{};
    };
    /// An operator at work, and how far its latest chunk has been handed on.
    struct Frame {
        plan::NodeId node;
        Emissions emissions;
        const Chunk* chunk = nullptr;
        std::size_t delivered = 0;
    };
    /// An exchange that filled up, and the depth of the stack that must wait for it.
    struct Congestion {
        plan::NodeId exchange;
        std::size_t depth;
    };

    void render(const SharedArrangements& indexes);
    Time next_time() const;
    bool begin_step(Time time, Time target);
    void wake(plan::NodeId node);
    void complete_next();
    void work();
    void end_frame();
    void collect(Chunk chunk);
    void end_step();
    Blocks drain_output();

    // Among several workers
    bool is_congested() const { return !congestion_.empty() && congestion_.back().depth == stack_.size(); }
    bool is_at_barrier() const;
    Position next_position() const;
    plan::NodeId barrier_from(plan::NodeId node) const;
    bool pass_barrier();

    DataflowSpec spec_;
    std::vector<Type> types_;
    WorkerGroup group_;
    Lockstep lockstep_;
    std::list<std::pair<ObjectId, InputQueue>> inputs_;
    std::vector<Vertex> vertices_;
    std::vector<plan::NodeId> timekeepers_;
    std::shared_ptr<Arrangement> arrangement_;

    Time upper_, target_;
    bool in_step_ = false;
    bool has_met_wide_chunk_ = false;
    Step step_;
    std::vector<Frame> stack_;
    std::priority_queue<plan::NodeId, std::vector<plan::NodeId>, std::greater<>> awake_;
    plan::NodeId barrier_ = 0;  ///< Nodes from this one on are completed only by agreement.
    std::vector<Congestion> congestion_;

    bool is_consolidated_;  ///< Then the output goes straight into blocks.
    Consolidator output_;
    Blocks finished_blocks_;
    std::shared_ptr<Block> finished_;  ///< The last of them.
    Report report_;
};

}  // namespace tideline::compute
