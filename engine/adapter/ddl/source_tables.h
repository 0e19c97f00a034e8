// CREATE TABLE … FROM SOURCE, which is how Materialize gives a source its relations.
#pragma once

#include "adapter/ddl/connections.h"
#include "adapter/ddl/statements.h"

namespace tideline::adapter {

/// Whether it is one of a source's tables, or the source or view that stands for one.
bool is_source_table(const catalog::Catalog& catalog, const catalog::Object& object);

/// The table of a topic is a source of its own, with the other's settings. Nothing for any other source.
std::optional<Resolved<ast::CreateSource>> source_for_topic(const Draft& draft,
                                                            const ast::CreateSourceTable& statement);

/// The work of asking PostgreSQL about a table that the source does not follow yet. Nothing for any other.
Preparer<connectors::PreparedSource> begin_table(Draft& draft, const ast::CreateSourceTable& statement);
/// Has the source follow the table that was `described`, if any was, and gives that relation. The name is
/// then the relation's own, or else a view's of it.
std::optional<ObjectId> finish_table(Draft& draft, const ast::CreateSourceTable& statement,
                                     const std::optional<connectors::PreparedSource>& described);

}  // namespace tideline::adapter
