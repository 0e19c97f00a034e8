#include "compute/worker.h"

namespace tideline::compute {
namespace {

/// A few milliseconds of work. It is counted in chunks, so that a seeded run repeats exactly.
constexpr std::size_t kChunksPerTurn = 200;
/// What a dataflow may take though there is no room, so that small ones live on beside the culprit.
constexpr std::size_t kGraceBytes = std::size_t{16} << 20;
constexpr std::size_t kBudgetCheckBytes = std::size_t{1} << 20;

}  // namespace

template <class Action>
void Worker::attempt(ObjectId id, Action action) {
    const auto found = running_.find(id);
    if (found == running_.end()) return;
    try {
        action(found->second);
    } catch (const std::exception&) {
        drop(id);
        shared_.report(number_, {.id = id, .failure = current_error()});
    }
}

void Worker::create(const DataflowSpec& spec, std::shared_ptr<Gauges> gauges) {
    // The failure of an index that it reads is on its way to the controller, and stops this one too.
    if (!std::ranges::all_of(spec.plan->indexes(), [&](ObjectId id) { return indexes_.contains(id); }))
        return;
    running_[spec.id].gauges = std::move(gauges);
    attempt(spec.id, [&](Running& running) {
        const auto send = [this, id = spec.id](std::size_t to, ExchangeMessage message) {
            shared_.send(number_, to, id, std::move(message));
        };
        running.dataflow =
            std::make_unique<Dataflow>(spec, indexes_, WorkerGroup{number_, shared_.size, send});
    });
}

void Worker::advance(const Advance& advance) {
    attempt(advance.id, [&](Running& running) {
        for (const auto& [collection, batch] : advance.inputs)
            running.dataflow->feed(collection, batch.deltas);
        running.dataflow->advance(advance.upper);
        if (!running.busy) take_turn(advance.id, running);
    });
}

void Worker::receive(ObjectId id, std::size_t from, ExchangeMessage message) {
    attempt(id, [&](Running& running) {
        running.dataflow->receive(from, std::move(message));
        if (!running.busy) take_turn(id, running);
    });
}

void Worker::compact(ObjectId index, Time since) {
    attempt(index, [&](Running& running) {
        indexes_.at(index)->compact(since);
        check_memory(running);
    });
}

void Worker::drop(ObjectId id) {
    if (const auto dropped = running_.extract(id)) shared_.memory -= dropped.mapped().memory;
    indexes_.erase(id);
}

void Worker::take_turn(ObjectId id, Running& running) {
    const Time before = running.dataflow->upper();
    {
        const GrowthWatch watch(guard_turn());
        running.busy = !running.dataflow->run(kChunksPerTurn);
    }
    check_memory(running);
    if (running.dataflow->upper() > before) shared_.report(number_, running.dataflow->take_report());
    if (running.busy)
        executor_.post([this, id] { attempt(id, [&](Running& again) { take_turn(id, again); }); });
}

/// State is measured only between turns, and one chunk of wide values can take gigabytes.
GrowthWatch::Listener Worker::guard_turn() const {
    return [this, taken = std::size_t{0}, used_before = std::size_t{0}](std::size_t bytes) mutable {
        if (taken == 0) used_before = shared_.budget.used();
        const std::size_t earlier = std::exchange(taken, taken + bytes);
        if (taken <= kGraceBytes) return;
        // Some of `earlier` has been freed again, and the process's growth includes other threads', so each
        // is an upper bound. A buffer doubles, and may use little of its new half.
        const std::size_t used = shared_.budget.used();
        const std::size_t held = std::min(earlier, used - std::min(used, used_before)) + bytes / 2;
        if (held <= kGraceBytes) return;
        if (held > shared_.memory_limit) throw MemoryRefusal(over_limit());
        if (!shared_.budget.has_room(bytes / 2)) throw MemoryRefusal(shared_.budget.exhausted("the query"));
    };
}

void Worker::check_memory(Running& running) const {
    const std::size_t nodes = running.gauges->size() / shared_.size;
    const std::size_t now =
        running.dataflow->measure(std::span(*running.gauges).subspan(number_ * nodes, nodes));
    const std::size_t before = std::exchange(running.memory, now);
    const std::size_t total = shared_.memory += now - before;
    running.memory_within_budget = std::min(running.memory_within_budget, now);
    if (now <= before || running.dataflow->has_ended()) return;
    if (total > shared_.memory_limit) throw over_limit();

    const std::size_t growth = now - running.memory_within_budget;
    if (growth < kBudgetCheckBytes) return;
    if (shared_.budget.has_room()) {
        running.memory_within_budget = now;
    } else if (growth > kGraceBytes) {
        throw shared_.budget.exhausted("the query");
    }
}

Error Worker::over_limit() const {
    return Error(sqlstate::kOutOfMemory, "the query needs more than its replica's {} MiB of memory",
                 shared_.memory_limit >> 20)
        .with_hint(
            "A join with no condition, or on a very common value, is the usual cause. Otherwise, add a "
            "replica with a greater MEMORY LIMIT.");
}

}  // namespace tideline::compute
