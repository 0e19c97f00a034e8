// Chooses among a name's overloads, as the "Type Conversion" chapter of PostgreSQL's manual describes.
#pragma once

#include "expr/function.h"

namespace tideline::expr {

struct Resolution {
    const Function* function;
    std::vector<Type> parameters;  ///< What each argument must become.
    Schema results;
};

/// Throws 42883 if no overload fits, and 42725 if none fits best.
/// `others` are the user's own of that name, which yield to a built-in one with the same parameters.
Resolution resolve(std::string_view name, std::span<const Type> arguments,
                   std::span<const Function* const> others = {});

}  // namespace tideline::expr
