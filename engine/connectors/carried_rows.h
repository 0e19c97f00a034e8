// Carries a relation's rows over to one that replaces it, with other columns.
#pragma once

#include "core/rows/batch.h"

namespace tideline::connectors {

/// Columns are matched by name, and a value is converted through its text. A column that is new, or has a
/// value which does not convert, is NULL and has the error `missing`.
Delta carry_rows(const Delta& rows, const Schema& from, const Schema& to, const Error& missing);

}  // namespace tideline::connectors
