// Steps into a JSON value.
#pragma once

#include "core/values/json/json_text.h"

namespace tideline::expr {

/// An array position as a path spells it; nothing if it is not an integer.
std::optional<Word> parse_json_index(std::string_view step);

/// Where an index falls in an array, counting from the end if it is negative. It may lie outside.
template <class J>
Word json_position(const J& array, Word index) {
    return index < 0 ? index + static_cast<Word>(array.size()) : index;
}

}  // namespace tideline::expr
