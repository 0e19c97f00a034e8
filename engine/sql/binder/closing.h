// EMIT ON WINDOW CLOSE.
#pragma once

#include "sql/logical/builder.h"

namespace tideline::sql {

/// The same columns, with each window's rows held back until it closes. Throws unless each row belongs to one
/// window over a column that has a watermark.
RelationPtr emit_on_close(const RelationPtr& query, Builder& builder);

}  // namespace tideline::sql
