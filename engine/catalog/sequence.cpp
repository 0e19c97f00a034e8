#include "catalog/sequence.h"

#include <fmt/format.h>

namespace tideline::catalog {

SequenceTerms SequenceTerms::usual(TypeId type, Word increment) {
    Word greatest = type == TypeId::SmallInt ? INT16_MAX : INT32_MAX;
    if (type == TypeId::BigInt) greatest = INT64_MAX;
    return increment > 0 ? SequenceTerms{type, increment, 1, greatest, 1}
                         : SequenceTerms{type, increment, -greatest - 1, -1, -1};
}

std::string SequenceTerms::to_sql() const {
    const SequenceTerms plain = usual(type, increment);
    std::string text;
    if (increment != 1) text += fmt::format(" INCREMENT BY {}", increment);
    if (least != plain.least) text += fmt::format(" MINVALUE {}", least);
    if (greatest != plain.greatest) text += fmt::format(" MAXVALUE {}", greatest);
    if (start != (increment > 0 ? least : greatest)) text += fmt::format(" START WITH {}", start);
    if (cache != 1) text += fmt::format(" CACHE {}", cache);
    return cycles ? text + " CYCLE" : text;
}

}  // namespace tideline::catalog
