// What a source or sink would touch outside the workspace, in words for the user who must agree to it.
#pragma once

#include <functional>

#include "sql/ast/statement.h"

namespace tideline::adapter {

/// Gives the name to show for a path in a definition.
using PathNamer = std::function<std::string(const std::string&)>;

/// A phrase such as `writes the file 'out.json'`. Empty for a statement that reaches nothing outside.
std::string reach_of(const sql::ast::Statement& statement, const PathNamer& name_path = std::identity());

}  // namespace tideline::adapter
