// Roots, powers and logarithms of numerics. Each result has about 16 significant digits, at the scale
// that PostgreSQL 15 picks.
#pragma once

#include "core/values/numbers/numeric.h"

namespace tideline::expr {

/// Of a finite value that is not negative.
Numeric sqrt_to_scale(const Numeric& x, int scale);

Numeric numeric_sqrt(const Numeric& x);
Numeric numeric_exp(const Numeric& x);
Numeric numeric_ln(const Numeric& x);
Numeric numeric_log(const Numeric& base, const Numeric& x);
Numeric numeric_power(const Numeric& base, const Numeric& exponent);

}  // namespace tideline::expr
