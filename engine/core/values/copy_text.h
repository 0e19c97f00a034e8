// The backslash escapes of COPY's text format.
#pragma once

#include <string>
#include <string_view>

namespace tideline::copy_text {

void append_escaped(std::string_view text, char delimiter, std::string& out);
/// Removes a field, up to its delimiter or the end, and appends what it stands for.
void take_field(std::string_view& rest, char delimiter, std::string& out);

}  // namespace tideline::copy_text
