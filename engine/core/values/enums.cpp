#include "core/values/enums.h"

#include <algorithm>

#include "core/error.h"

namespace tideline {

// No rank ends in 'a', which leaves room before each of them.
std::string initial_rank(std::size_t place, std::size_t count) {
    constexpr std::size_t kLetters = 'z' - 'a';
    std::string rank;
    for (; count > 0; count /= kLetters, place /= kLetters)
        rank.insert(0, 1, static_cast<char>('b' + place % kLetters));
    return rank;
}

std::string rank_between(std::string_view lower, std::string_view upper) {
    for (std::string rank;;) {
        const int low = rank.size() < lower.size() ? static_cast<unsigned char>(lower[rank.size()]) : 'a';
        const int high =
            rank.size() < upper.size() ? static_cast<unsigned char>(upper[rank.size()]) : 'z' + 1;
        rank += static_cast<char>((low + high) / 2);
        if (high - low > 1) return rank;
        if (high > low) upper = {};
    }
}

std::string enum_value(const NamedType::Label& label) {
    return label.rank + ' ' + label.text;
}

std::string parse_enum(const Type& type, std::string_view text) {
    const auto label = std::ranges::find(type.named->labels, text, &NamedType::Label::text);
    if (label != type.named->labels.end()) return enum_value(*label);
    throw Error(sqlstate::kInvalidTextRepresentation, "invalid input value for enum {}: \"{}\"", type.name(),
                text);
}

}  // namespace tideline
