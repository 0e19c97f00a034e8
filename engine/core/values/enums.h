// The values of an enum. Each holds its own rank, so it compares and prints with no help from its type.
#pragma once

#include <string>
#include <string_view>

#include "core/type.h"

namespace tideline {

/// For the label in this place, among `count` that are declared together.
std::string initial_rank(std::size_t place, std::size_t count);
/// One that sorts between the two. Either is empty if there is no label on that side.
std::string rank_between(std::string_view lower, std::string_view upper);

std::string enum_value(const NamedType::Label& label);
/// Throws unless the type has that label.
std::string parse_enum(const Type& type, std::string_view text);
inline std::string_view enum_label(std::string_view value) {
    return value.substr(value.find(' ') + 1);
}

}  // namespace tideline
