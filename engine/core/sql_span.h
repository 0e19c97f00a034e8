// The piece of SQL that an operator or a condition comes from.
#pragma once

#include <memory>
#include <string>

#include "core/time.h"

namespace tideline {

/// The parser says only where things start. So a span is a place within a clause, and `sql::locate` finds the
/// clause's ends when they are wanted.
struct SqlSpan {
    enum class Part : std::uint8_t {
        FromItem,
        Join,
        Condition,
        Grouping,
        Having,
        SelectList,
        SetOperation,
        Limit
    };

    std::shared_ptr<const std::string> text;  ///< The whole statement.
    ObjectId view{};  ///< Whose definition that is, unless it is the statement that was planned.
    Part part = Part::SelectList;
    std::size_t anchor = 0;
};

/// Null where no text is known.
using SqlSpanPtr = std::shared_ptr<const SqlSpan>;

}  // namespace tideline
