// WATERMARK and TIMESTAMP BY.
#pragma once

#include "sql/ast/create.h"
#include "sql/environment.h"

namespace tideline::sql {

/// What those clauses say of a relation with these columns. Either may be absent.
catalog::EventTime define_event_time(const std::string& relation, const Schema& columns,
                                     const std::optional<ast::Watermark>& watermark,
                                     const ast::ExprPtr& timestamp_by, Environment environment);

}  // namespace tideline::sql
