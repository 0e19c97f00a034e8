// What a sequence counts by. One may stand alone, or be that of a table's serial or identity column.
#pragma once

#include <limits>

#include "catalog/name.h"
#include "core/time.h"
#include "core/type.h"
#include "core/value.h"

namespace tideline::catalog {

struct SequenceTerms {
    /// Those of one that is given no option but these.
    static SequenceTerms usual(TypeId type, Word increment = 1);
    /// The options that differ from the usual ones for its type, each after a space.
    std::string to_sql() const;
    bool operator==(const SequenceTerms&) const = default;

    TypeId type = TypeId::BigInt;
    Word increment = 1;
    Word least = 1;
    Word greatest = std::numeric_limits<Word>::max();
    Word start = 1;
    Word cache = 1;  ///< It has no effect, and is only shown.
    bool cycles = false;
};

/// A sequence of either kind, and the place of its counter.
struct SequenceUse {
    Name name;
    SequenceTerms terms;
    ObjectId holder{};       ///< The sequence itself, or the table.
    std::uint32_t slot = 0;  ///< Of the table's column.
};

}  // namespace tideline::catalog
