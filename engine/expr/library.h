// The parts of the function library. Each is a file under scalars/, aggregates/ or tables/.
#pragma once

#include "expr/registry.h"

namespace tideline::expr {

void add_internals(Registry& r);
void add_comparisons(Registry& r);
void add_arithmetic(Registry& r);
void add_float_math(Registry& r);
void add_numeric_math(Registry& r);
void add_strings(Registry& r);
void add_quoting(Registry& r);
void add_binary_strings(Registry& r);
void add_like(Registry& r);
void add_regex_functions(Registry& r);
void add_time_writing(Registry& r);
void add_time_reading(Registry& r);
void add_number_formatting(Registry& r);
void add_time_arithmetic(Registry& r);
void add_time_fields(Registry& r);
void add_time_construction(Registry& r);
void add_json_access(Registry& r);
void add_json_building(Registry& r);
void add_json_editing(Registry& r);
void add_json_paths(Registry& r);
void add_json_operator_names(Registry& r);
void add_arrays(Registry& r);
void add_enum_functions(Registry& r);
void add_system(Registry& r);
void add_catalog_information(Registry& r);
void add_sums(Registry& r);
void add_statistics(Registry& r);
void add_collections(Registry& r);
void add_ordered_sets(Registry& r);
void add_series(Registry& r);
void add_expansions(Registry& r);

}  // namespace tideline::expr
