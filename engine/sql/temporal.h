// The rule for a clock in a maintained query, be it mz_now(), now() or a watermark: it may only be compared,
// in a condition, with something free of it. Then the times at which a row comes and goes can be worked out
// from the row.
#pragma once

#include "plan/plan.h"

namespace tideline::sql {

Error misplaced_time(std::string_view clock = "mz_now()");

/// The Now or Watermark that a condition reads. Throws if it reads two that differ.
expr::ExprPtr clock_in(const expr::ExprPtr& condition);
/// The readings of its clock at which a condition can change. Throws if it uses the clock in any other way.
expr::Exprs time_boundaries(const expr::ExprPtr& condition);

/// Throws if anything but a temporal filter reads a clock.
void check_time_is_only_filtered(const plan::Plan& plan);

}  // namespace tideline::sql
