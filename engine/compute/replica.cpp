#include "compute/replica.h"

#include "compute/worker.h"

namespace tideline::compute {

Replica::Replica(Runtime& runtime, const MemoryBudget& budget, ReplicaSpec spec,
                 const std::function<void(std::size_t, Report)>& on_report)
    : spec_(std::move(spec)) {
    const auto send = [this](std::size_t from, std::size_t to, ObjectId id, ExchangeMessage message) {
        executors_[to]->post([&worker = *workers_[to], id, from, message = std::move(message)]() mutable {
            worker.receive(id, from, std::move(message));
        });
    };
    for (std::size_t number = 0; number < spec_.workers; ++number) {
        executors_.push_back(runtime.start_executor(spec_.name));
        workers_.push_back(std::make_unique<Worker>(
            number, *executors_.back(),
            Worker::Shared{spec_.workers, spec_.memory_limit, memory_, budget, on_report, send}));
    }
}

Replica::~Replica() {
    for (const auto& executor : executors_) executor->stop();
}

template <class Command>
void Replica::tell_all(Command command) {
    for (std::size_t number = 1; number < workers_.size(); ++number)
        executors_[number]->post([&worker = *workers_[number], command] { command(worker); });
    executors_.front()->post(
        [&worker = *workers_.front(), command = std::move(command)] { command(worker); });
}

Probe Replica::create(DataflowSpec spec) {
    if (workers_.size() > 1) spec = distribute(std::move(spec));
    const auto gauges = std::make_shared<Gauges>(workers_.size() * spec.plan->nodes.size());
    Probe probe{spec.plan, gauges};
    tell_all([spec = std::move(spec), gauges](Worker& worker) { worker.create(spec, gauges); });
    return probe;
}

void Replica::advance(Advance advance) {
    tell_all([advance = std::move(advance)](Worker& worker) { worker.advance(advance); });
}

void Replica::compact(ObjectId index, Time since) {
    tell_all([index, since](Worker& worker) { worker.compact(index, since); });
}

void Replica::drop(ObjectId id) {
    tell_all([id](Worker& worker) { worker.drop(id); });
}

}  // namespace tideline::compute
