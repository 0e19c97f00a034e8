// BigInt to and from GMP, for the few files that need more than arithmetic.
#pragma once

#include <gmpxx.h>

#include "core/values/numbers/big_int.h"

namespace tideline {

struct BigInt::Large {
    mpz_class value;
};

mpz_class to_mpz(const BigInt& value);
BigInt from_mpz(mpz_class value);

}  // namespace tideline
