#include "connectors/event_time/row_schedule.h"

#include <numeric>

namespace tideline::connectors {

void RowSchedule::add(const BlockPtr& rows, std::span<const Word> times, Diff sign) {
    if (rows->empty()) return;
    Run run{rows, sign, std::vector<std::uint32_t>(times.size()), {times.begin(), times.end()}};
    std::iota(run.order.begin(), run.order.end(), 0);
    if (!std::ranges::is_sorted(times)) {
        std::ranges::stable_sort(run.order, {}, [&](std::uint32_t row) { return times[row]; });
        for (std::size_t i = 0; i < times.size(); ++i) run.times[i] = times[run.order[i]];
    }
    size_ += times.size();
    runs_.push_back(std::move(run));
    std::ranges::push_heap(runs_, std::greater(), &Run::time);
}

Blocks RowSchedule::take_through(Word time, Word& latest) {
    Blocks whole;
    BlockWriter writer(types_);
    while (!runs_.empty() && runs_.front().time() <= time) {
        std::ranges::pop_heap(runs_, std::greater(), &Run::time);
        Run& run = runs_.back();
        const std::size_t end = std::ranges::upper_bound(run.times, time) - run.times.begin();
        const Selection due = Selection(run.order).subspan(run.taken, end - run.taken);
        if (due.size() == run.order.size() && run.sign == 1) {
            whole.push_back(run.rows);
        } else {
            Block& block = writer.next();
            block.append(run.rows->chunk(), due);
            for (std::size_t row = block.size() - due.size(); row < block.size(); ++row)
                block.diffs()[row] *= run.sign;
        }
        latest = std::max(latest, run.times[end - 1]);
        size_ -= due.size();
        run.taken = end;
        if (end == run.order.size()) {
            runs_.pop_back();
        } else {
            std::ranges::push_heap(runs_, std::greater(), &Run::time);
        }
    }
    std::ranges::move(writer.take(), std::back_inserter(whole));
    return whole;
}

void RowSchedule::for_each(const std::function<void(const Block&, std::size_t, Word)>& visit) const {
    for (const Run& run : runs_) {
        for (std::size_t i = run.taken; run.sign > 0 && i < run.order.size(); ++i)
            visit(*run.rows, run.order[i], run.times[i]);
    }
}

}  // namespace tideline::connectors
