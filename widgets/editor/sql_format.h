#pragma once

#include <string>
#include <string_view>

namespace tideline::widgets {

/// Lays a statement out with a clause to a line, and its keywords in capitals. Only spaces and the case of
/// bare words change, and comments stay. What cannot be laid out safely comes back as it was.
std::string format_statement(std::string_view statement, std::string_view line_end = "\n");

}  // namespace tideline::widgets
