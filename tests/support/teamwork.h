// One dataflow on any number of workers, all on the calling thread.
#pragma once

#include "compute/dataflow.h"
#include "compute/report_merger.h"

namespace tideline::testing {

class Teamwork {
public:
    /// There is a worker for each share of the `indexes`.
    Teamwork(compute::DataflowSpec spec, std::vector<compute::SharedArrangements>& indexes)
        : merger_(indexes.size()) {
        if (indexes.size() > 1) spec = compute::distribute(spec);
        for (std::size_t from = 0; from < indexes.size(); ++from) {
            const auto send = [this, from](std::size_t to, compute::ExchangeMessage message) {
                workers_[to].receive(from, std::move(message));
                has_mail_ = true;
            };
            workers_.emplace_back(spec, indexes[from], compute::WorkerGroup{from, indexes.size(), send});
        }
    }

    void feed(ObjectId collection, std::span<const Delta> deltas) {
        for (compute::Dataflow& worker : workers_) worker.feed(collection, deltas);
    }
    void advance(Time upper) {
        for (compute::Dataflow& worker : workers_) worker.advance(upper);
    }

    /// True once all have caught up. Their budgets differ, so that they get out of step.
    bool run(std::size_t budget) {
        has_mail_ = false;
        bool all_wait = true;
        for (compute::Dataflow& worker : workers_)
            all_wait &= worker.run(std::exchange(budget, budget * 7 % 31 + 1));
        return all_wait && !has_mail_;
    }

    Batch take_output() {
        Batch output;
        for (std::size_t i = 0; i < workers_.size(); ++i)
            std::ranges::move(merger_.add(i, workers_[i].take_report()).output.deltas,
                              std::back_inserter(output.deltas));
        return output;
    }

private:
    std::deque<compute::Dataflow> workers_;
    compute::ReportMerger merger_;
    bool has_mail_ = false;
};

}  // namespace tideline::testing
