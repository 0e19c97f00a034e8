#pragma once

#include "catalog/catalog.h"
#include "sql/logical/relation.h"

namespace tideline::sql {

/// Columns in which no two of the relation's rows are alike, if it is plain that it has some. With no
/// columns, it has at most one row.
std::optional<ColumnSet> unique_key_of(const Relation& relation, const catalog::Catalog& catalog);

}  // namespace tideline::sql
