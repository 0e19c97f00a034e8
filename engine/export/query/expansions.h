// Functions that few targets have, in terms of those that all do.
#pragma once

#include "export/query/rules.h"

namespace tideline::exporting {

/// A call of `format`, `to_char` or `datediff`, in simpler SQL. Empty for any other, or if that cannot be
/// done.
std::string expanded_call(std::string_view name, std::span<const Written> arguments);

/// The years or the months of `age` of two times, as an integer. Empty for any other field.
std::string field_of_age(std::string_view field, std::span<const Written> times);

}  // namespace tideline::exporting
