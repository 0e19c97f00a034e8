// CREATE TABLE.
#pragma once

#include "sql/ast/statement.h"
#include "sql/environment.h"

namespace tideline::sql {

inline constexpr std::size_t kMaxTableColumns = 1600;

/// A table with its own name, its columns and its constraints. The rest is for the caller to fill in.
catalog::Object define_table(const ast::CreateTable& statement, Environment& environment);
Field define_column(const ast::ColumnDefinition& column);
/// What a DEFAULT gives now, as a value of the column's type. It is NULL for no `value`.
expr::ExprPtr bind_default(const Field& column, const ast::ExprPtr& value, Environment& environment);

}  // namespace tideline::sql
