#include "compute/aggregator.h"

#include "compute/accumulators/accumulators.h"

namespace tideline::compute {

Aggregator::Aggregator(const plan::Aggregate& call, const std::vector<Type>& input, bool gets_only_insertions)
    : inputs_(call.arguments), filter_(call.filter) {
    const expr::AggregateFunction& function = *call.function;
    const std::vector<Type> arguments = choose_types(input, call.arguments);
    if (function.make_accumulator != nullptr) {
        accumulator_ = function.make_accumulator();
    } else if (function.fold != nullptr) {
        std::vector<SortKey> order = call.order;
        for (SortKey& key : order) {
            const auto place =
                static_cast<std::size_t>(std::ranges::find(inputs_, key.column) - inputs_.begin());
            if (place == inputs_.size()) inputs_.push_back(key.column);
            key.column = static_cast<std::uint32_t>(place);
        }
        accumulator_ = make_ordered_fold(function, choose_types(input, inputs_), arguments.size(), order);
    } else {
        const auto make = gets_only_insertions ? make_extremum_of_insertions : make_extremum;
        accumulator_ = make(arguments.front(), function.name == "max");
        return;
    }
    if (call.distinct) accumulator_ = make_distinct(choose_types(input, inputs_), std::move(accumulator_));
}

void Aggregator::update(std::span<const expr::GroupId> groups, Chunk chunk) {
    columns_.clear();
    for (const auto column : inputs_) columns_.push_back(chunk.columns[column]);
    if (filter_) {
        const Word* passes = chunk.columns[*filter_]->words();
        filtered_.resize(chunk.size());
        for (std::size_t i = 0; i < chunk.size(); ++i) filtered_[i] = passes[i] * chunk.diffs[i];
        chunk.diffs = filtered_;
    }
    accumulator_->update(groups, columns_, chunk.diffs);
}

}  // namespace tideline::compute
