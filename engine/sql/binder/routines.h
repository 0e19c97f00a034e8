#pragma once

#include "sql/ast/statement.h"

namespace tideline::sql {

/// Null unless the function's body only computes one value, which can stand in an expression as it is.
const ast::Expr* only_value_of(const ast::CreateFunction& function);

}  // namespace tideline::sql
