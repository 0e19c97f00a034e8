// An MPFR number that frees itself.
#pragma once

#include <mpfr.h>

#include "core/values/numbers/big_int_gmp.h"

namespace tideline::expr {

class BigFloat {
public:
    explicit BigFloat(mpfr_prec_t bits) { mpfr_init2(get(), bits); }
    /// Exactly `value`.
    explicit BigFloat(const BigInt& value) : BigFloat(mpfr_prec_t{value.bit_count() + 2}) {
        mpfr_set_z(get(), to_mpz(value).get_mpz_t(), MPFR_RNDN);
    }
    BigFloat(const BigFloat&) = delete;
    BigFloat& operator=(const BigFloat&) = delete;
    ~BigFloat() { mpfr_clear(get()); }

    mpfr_ptr get() { return &value_; }

private:
    std::remove_pointer_t<mpfr_ptr> value_{};
};

}  // namespace tideline::expr
