// One dataflow's place in the history of a shared arrangement.
#pragma once

#include "compute/arrangement.h"
#include "compute/operator.h"

namespace tideline::compute {

class IndexReader {
public:
    IndexReader(std::shared_ptr<const Arrangement> arrangement, const std::vector<Type>& types,
                plan::Columns columns)
        : arrangement_(std::move(arrangement)),
          columns_(std::move(columns)),
          used_(columns_),
          block_(types) {}

    /// Says that no others are looked at, so that errors in those do not count.
    void use_only(plan::Columns columns) { used_ = std::move(columns); }
    const Arrangement& arrangement() const { return *arrangement_; }
    Time next_time() const { return arrangement_->next_change_after(seen_); }
    /// The time whose contents agree with what this reader has yielded so far.
    Time visible(const Step& step) const {
        return step.is_first || seen_ == step.time ? step.time : step.time - 1;
    }

    /// Yields what changed at this time, once. At the first time that is everything, unless the
    /// caller will look rows up as it needs them.
    Emissions catch_up(Step& step, bool with_snapshot);

private:
    std::shared_ptr<const Arrangement> arrangement_;
    plan::Columns columns_, used_;
    Time seen_ = kEndOfTime;
    Buffer<Match> matches_;
    Block block_;
};

}  // namespace tideline::compute
