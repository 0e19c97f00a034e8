#include "core/values/failures.h"

namespace tideline {

Error invalid_input(std::string_view type_name, std::string_view text) {
    return Error(sqlstate::kInvalidTextRepresentation, "invalid input syntax for type {}: \"{}\"", type_name,
                 text);
}

Error nested_array() {
    return unsupported("an array of more than one dimension");
}

void throw_division_by_zero() {
    throw Error(sqlstate::kDivisionByZero, "division by zero");
}

void throw_datetime_overflow(std::string_view what) {
    throw Error(sqlstate::kDatetimeOverflow, "{} out of range", what);
}

void check_value_size(std::size_t bytes) {
    if (bytes <= kMaxValueBytes) return;
    throw Error(sqlstate::kProgramLimitExceeded, "requested length too large")
        .with_detail(fmt::format("A value may take at most {} MiB.", kMaxValueBytes >> 20));
}

}  // namespace tideline
