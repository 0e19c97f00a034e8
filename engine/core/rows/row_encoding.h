// A row as one string, for keeping it in a map. Some sources save these, so they are part of the workspace
// format.
#pragma once

#include "core/value.h"

namespace tideline {

/// Equal exactly when the rows are spelled alike.
std::string encode_row(const Row& row);
Row decode_row(std::string_view encoded);

}  // namespace tideline
