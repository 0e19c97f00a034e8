// A numeric in binary: digits in base 10,000, after their count, the first one's weight, a sign and a scale.
#pragma once

#include "core/values/numbers/numeric.h"
#include "wire/messages/message.h"

namespace tideline::wire {

void write_binary_numeric(Writer& out, const Numeric& number);
Numeric read_binary_numeric(Reader& in);

}  // namespace tideline::wire
