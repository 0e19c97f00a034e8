// Whether two CREATE statements define the same thing in the same way.
#pragma once

#include <string_view>

namespace tideline::sql {

/// Both must parse. Spaces, comments, letter case, needless quotes, OR REPLACE and IF NOT EXISTS do not
/// count. In a view's query, nor does anything else that leaves no mark on the syntax tree.
bool is_same_definition(std::string_view first, std::string_view second);

}  // namespace tideline::sql
