// Rows in the text that PostgreSQL sends and takes.
#pragma once

#include <optional>

#include "core/rows/batch.h"

namespace tideline::connectors::postgres {

/// Nothing for NULL.
using Cells = std::vector<std::optional<std::string_view>>;

/// Splits a line of COPY's text format. The cells point into `line` or `scratch`.
void split_copy_line(std::string_view line, std::string& scratch, Cells& cells);
void append_copy_line(const Schema& columns, const Block& block, std::size_t row, std::string& out);

/// Throws if Tideline cannot hold the value.
void push_cell(const Type& type, std::string_view text, Column& column);
/// What stands for a row that Tideline cannot hold, until its removal retracts it.
Error unholdable(std::string_view table, std::string_view column, const Error& cause);

}  // namespace tideline::connectors::postgres
