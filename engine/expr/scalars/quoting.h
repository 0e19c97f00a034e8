// Names as PostgreSQL prints them.
#pragma once

#include <string>
#include <vector>

namespace tideline::expr {

/// That of the one user, and of the one database.
inline constexpr const char* kOnlyName = "tideline";

/// What `quote_ident` gives.
std::string quote_name_if_needed(std::string_view name);
/// `(a, "B")`
std::string quoted_list(const std::vector<std::string>& names);

}  // namespace tideline::expr
