// One aggregate call of a plan, with its FILTER, DISTINCT and ORDER BY, for all of an operator's groups.
#pragma once

#include "plan/plan.h"

namespace tideline::compute {

class Aggregator {
public:
    Aggregator(const plan::Aggregate& call, const std::vector<Type>& input,
               bool gets_only_insertions = false);

    void resize(std::size_t groups) { accumulator_->resize(groups); }
    /// `chunk` has the operator's whole input.
    void update(std::span<const expr::GroupId> groups, Chunk chunk);
    void results(std::span<const expr::GroupId> groups, Column& out, expr::RowErrors& errors) {
        accumulator_->results(groups, out, errors);
    }
    std::size_t memory() const { return accumulator_->memory(); }

private:
    plan::Columns inputs_;  ///< The arguments, then any other columns that order them.
    std::optional<std::uint32_t> filter_;
    std::unique_ptr<expr::Accumulator> accumulator_;
    std::vector<const Column*> columns_;
    Buffer<Diff> filtered_;
};

}  // namespace tideline::compute
