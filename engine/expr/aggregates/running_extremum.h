// min and max over rows that are never retracted, which need remember only the extreme so far.
#pragma once

#include "expr/function.h"

namespace tideline::expr {

/// The stand-in for `function` over a type. Null unless that is min or max, and the type's words are in
/// order.
const AggregateFunction* running_extremum(const AggregateFunction& function, const Type& type);

}  // namespace tideline::expr
