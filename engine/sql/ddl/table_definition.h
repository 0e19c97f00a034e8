// CREATE TABLE and CREATE DOMAIN.
#pragma once

#include "sql/ast/statement.h"
#include "sql/environment.h"

namespace tideline::sql {

class Binder;

inline constexpr std::size_t kMaxTableColumns = 1600;

/// A table with its own name, its columns and its constraints. The rest is for the caller to fill in.
catalog::Object define_table(const ast::CreateTable& statement, Environment& environment);
/// Likewise.
catalog::Object define_domain(const ast::CreateDomain& statement, Environment& environment);
Field define_column(const ast::ColumnDefinition& column, Binder& binder);
/// What a DEFAULT gives now, as a value of the column's type. It is NULL for no `value`.
expr::ExprPtr bind_default(const Field& column, const ast::ExprPtr& value, Binder& binder);
/// With no name. `parts` are over the table's columns, by position.
catalog::UniqueKey unique_key_of(expr::Exprs parts);
/// With no name, and none of its own columns.
catalog::ForeignKey define_reference(const ast::Reference& reference, Binder& binder);
/// `key_types` are those of the parent's key. With none, each value must say its own.
catalog::Partition define_partition(const catalog::Name& parent, const ast::PartitionBound& bound,
                                    std::span<const Type> key_types, Binder& binder);

}  // namespace tideline::sql
