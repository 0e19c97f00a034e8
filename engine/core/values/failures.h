// Errors that several types share. They are thrown out of line, which keeps hot loops small.
#pragma once

#include <string_view>

#include "core/error.h"

namespace tideline {

/// No function makes a value longer than this.
inline constexpr std::size_t kMaxValueBytes = std::size_t{256} << 20;

Error invalid_input(std::string_view type_name, std::string_view text);
Error nested_array();
[[noreturn]] void throw_division_by_zero();
/// "`what` out of range", for dates, times and intervals.
[[noreturn]] void throw_datetime_overflow(std::string_view what);
void check_value_size(std::size_t bytes);

}  // namespace tideline
