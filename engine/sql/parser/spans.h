#pragma once

#include "core/sql_span.h"
#include "sql/parser/parser.h"

namespace tideline::sql {

/// Where the span lies in its text.
TextSpan locate(const SqlSpan& span);
/// Empty for a null span.
std::string_view text_of(const SqlSpanPtr& span);

}  // namespace tideline::sql
