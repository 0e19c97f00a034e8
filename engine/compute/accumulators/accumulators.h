// The accumulators that must remember their inputs in order to undo them.
#pragma once

#include "core/rows/row_order.h"
#include "expr/function.h"

namespace tideline::compute {

using AccumulatorPtr = std::unique_ptr<expr::Accumulator>;

/// min or max. Retracting the current one costs O(log n).
AccumulatorPtr make_extremum(const Type& type, bool greatest);
/// The same where nothing is ever retracted, so that only the extreme need be kept.
AccumulatorPtr make_extremum_of_insertions(const Type& type, bool greatest);

/// Folds each group's rows in order. Only the first `arguments` of the `inputs` reach the function.
AccumulatorPtr make_ordered_fold(const expr::AggregateFunction& function, const std::vector<Type>& inputs,
                                 std::size_t arguments, const std::vector<SortKey>& order);

/// Passes on one copy of each distinct input of a group.
AccumulatorPtr make_distinct(const std::vector<Type>& inputs, AccumulatorPtr inner);

}  // namespace tideline::compute
