#include "compute/index_reader.h"

namespace tideline::compute {

Emissions IndexReader::catch_up(Step& step, bool with_snapshot) {
    if (std::exchange(seen_, step.time) == step.time) co_return;
    step.errors.add(
        arrangement_->errors_between(step.is_first ? 0 : step.time, step.time).met_by_reader_of(used_));
    if (!step.is_first) {
        arrangement_->read_changes(step.time, matches_);
    } else if (with_snapshot) {
        arrangement_->read_all(step.time, matches_);
    }
    for (std::size_t start = 0; start < matches_.size(); start += kBlockRows) {
        block_.clear();
        unpack_matches(arrangement_->rows(),
                       {&matches_[start], std::min(kBlockRows, matches_.size() - start)}, block_, columns_);
        co_yield block_.chunk();
    }
    if (step.is_first) matches_ = {};
}

}  // namespace tideline::compute
