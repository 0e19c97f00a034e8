// Applies a session's search path to the objects that a statement creates, changes or writes to. The binder
// does the same for the names inside queries and expressions.
#pragma once

#include "catalog/catalog.h"
#include "sql/ast/statement.h"

namespace tideline::adapter {

/// Gives the statement itself if the default path would find the same.
sql::ast::StatementPtr qualified(const sql::ast::StatementPtr& statement, const catalog::Catalog& catalog,
                                 const catalog::SearchPath& path);

}  // namespace tideline::adapter
